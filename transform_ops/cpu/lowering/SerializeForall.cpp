#include "tenon/transform_ops/cpu/lowering/SerializeForall.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "tenon/analysis/index/TripCount.h"

using namespace mlir;

namespace tenon {

constexpr int maxNesting = 16;

void SerializeForall::Options::read(OptionReader &reader) {
  reader.read("max_ops", maxOps);
  if (maxOps < 0)
    reader.reject("max_ops", "must not be negative");
}

/// The most times that `op` runs one of its regions, or else repeats its work.
static std::optional<double> countRepeats(Operation *op) {
  auto multiply = [](ArrayRef<int64_t> sizes) -> std::optional<double> {
    if (ShapedType::isDynamicShape(sizes))
      return std::nullopt;
    return llvm::product_of(sizes, 1.0);
  };
  if (isa<LoopLikeOpInterface>(op))
    return inferTripCount(op).max;
  if (auto nest = dyn_cast<linalg::LinalgOp>(op))
    return multiply(nest.getStaticLoopRanges());
  if (auto copy = dyn_cast<memref::CopyOp>(op))
    return multiply(copy.getSource().getType().hasRank()
                        ? copy.getSource().getType().getShape()
                        : ArrayRef(ShapedType::kDynamic));
  if (isa<scf::IfOp, scf::IndexSwitchOp, scf::InParallelOp>(op) ||
      (op->isRegistered() && !op->getNumRegions() && !isa<CallOpInterface>(op)))
    return 1;
  return std::nullopt;
}

/// A branch counts as its longest side.
static Verdict<double> countOps(Operation *op, int nesting) {
  // A forall frees each iteration's stack memory, and a for does not.
  if (isa<memref::AllocaOp>(op))
    return refuse("the stack would grow with each iteration")
        .note(op, "this op takes stack memory");
  std::optional<double> repeats = countRepeats(op);
  if (!repeats || nesting > maxNesting)
    return refuse("the loop's work has no known bound")
        .note(op, repeats ? "this op is nested too deeply"
                          : "the work of this op is not known");
  double longest = 1;
  for (Region &region : op->getRegions()) {
    double count = 0;
    for (Operation &inner : region.getOps()) {
      Verdict<double> part = countOps(&inner, nesting + 1);
      if (part.isRefused())
        return part;
      count += *part;
    }
    longest = std::max(longest, count);
  }
  return *repeats * longest;
}

Verdict<SerializeForall::Plan>
SerializeForall::analyze(Operation *target, const Options &options) {
  auto loop = dyn_cast<scf::ForallOp>(target);
  if (!loop || loop.getNumResults() || !loop.getRank())
    return refuse("the target is not an scf.forall on buffers");
  if (loop.getMapping() && !loop.getMapping()->empty())
    return refuse("the loop is mapped to a device");
  if (!mayChange(target->getParentOp()))
    return refuse("the op around the loop is outside the interpreter's root");
  Verdict<double> count = countOps(target, 0);
  if (count.isRefused())
    return count.takeRefusal();
  if (*count > static_cast<double>(options.maxOps))
    return refuse("the loop may run {0:F0} ops, and 'max_ops' is {1}", *count,
                  options.maxOps);
  return Plan{loop};
}

void SerializeForall::commit(Plan &plan, RewriterBase &rewriter,
                             Produced &produced) {
  SmallVector<Operation *> loops;
  (void)scf::forallToForLoop(rewriter, plan.loop, &loops);
  produced.add(0, loops.front());
}

} // namespace tenon
