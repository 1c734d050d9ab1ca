#include "tenon/transform_ops/control_flow/Unswitch.h"

using namespace mlir;

namespace tenon {

// These keep the facts of all the loops in a nest to linear time.
constexpr int64_t maxDepth = 16;
constexpr size_t maxTracedValues = 64;

/// The ops in whose regions the condition gets a value that can't be computed
/// further out.
static DenseSet<Operation *> findOrigins(Operation *conditional) {
  llvm::SmallSetVector<Value, 8> values(llvm::from_range,
                                        conditional->getOperands());
  DenseSet<Operation *> origins;
  for (size_t next = 0; next < values.size(); ++next) {
    Value value = values[next];
    Operation *source = value.getDefiningOp();
    if (source && next < maxTracedValues && !source->getNumRegions() &&
        !findOwnHazard(source))
      values.insert_range(source->getOperands());
    else
      origins.insert(value.getParentBlock()->getParentOp());
  }
  return origins;
}

void Unswitch::describe(const Plan &plan, Produced &produced) {
  DenseSet<Operation *> origins = findOrigins(plan.conditional);
  int64_t depth = 0;
  for (Operation *op = plan.conditional->getParentOp();
       op && depth < maxDepth && !origins.contains(op) &&
       (isPlainLoop(op) || isConditional(op));
       op = op->getParentOp())
    depth += isPlainLoop(op);
  // The plan has shown that even a condition that is loaded leaves its loop.
  Builder builder(plan.loop);
  produced.add(0, builder.getI64IntegerAttr(std::max<int64_t>(depth, 1)));
  produced.add(1, builder.getI64IntegerAttr(plan.addedOps));
}

} // namespace tenon
