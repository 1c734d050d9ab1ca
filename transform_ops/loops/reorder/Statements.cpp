#include "tenon/transform_ops/loops/reorder/Statements.h"

#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tenon {

Statements::Statements(Operation *nest, DependenceAnalysis &dependences,
                       Effects &effects)
    : nest(nest), dependences(dependences), effects(effects),
      accesses(collectAccesses(nest, effects)) {
  nest->walk<WalkOrder::PreOrder>(
      [&](Operation *op) { positions.try_emplace(op, positions.size()); });
}

bool Statements::isRepeatable(Operation *op) {
  if (op->getNumRegions() || op->hasTrait<OpTrait::IsTerminator>())
    return false;
  std::optional<Subscripts> subscripts = Subscripts::of(op);
  if (!subscripts || subscripts->writes)
    return isMemoryEffectFree(op) && !isSynchronization(op);
  auto [entry, isNew] = repeatableLoads.try_emplace(op);
  if (!isNew)
    return entry->second;
  SmallVector<Access, 1> own;
  collectOwnAccesses(op, effects, own);
  auto anyTime = [](Scenario &, Scenario::Execution, Scenario::Execution) {};
  return entry->second = llvm::none_of(own, [&](const Access &load) {
           return accesses.anyConflict(
               load, effects.getAliasing(), nest, [&](const Access &other) {
                 return dependences.test({load, nest}, {other, nest}, anyTime)
                     .has_value();
               });
         });
}

Statements::Slice Statements::findSlice(ArrayRef<Operation *> ops,
                                        ValueRange values) {
  llvm::SetVector<Operation *> found(ops.begin(), ops.end());
  llvm::SetVector<Value> inputs;
  auto use = [&](Value value) {
    Operation *definition = value.getDefiningOp();
    if (!isDefinedInside(value, nest) || found.contains(definition))
      return;
    if (definition && isRepeatable(definition))
      found.insert(definition);
    else
      inputs.insert(value);
  };
  llvm::for_each(values, use);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t next = 0; next < found.size(); ++next) {
    Operation *op = found[next];
    llvm::for_each(op->getOperands(), use);
    visitUsedValuesDefinedAbove(
        op->getRegions(), [&](OpOperand *operand) { use(operand->get()); });
  }
  Slice slice{SmallVector<Operation *>(found.getArrayRef()),
              SmallVector<Value>(inputs.getArrayRef())};
  llvm::sort(slice.ops, [&](Operation *a, Operation *b) {
    return positions.lookup(a) < positions.lookup(b);
  });
  return slice;
}

std::optional<Refusal> Statements::checkReorderable() {
  if (Operation *stop = effects.summarize(nest).mayNotReturn)
    return refuse("later iterations would start before an op that may stop the "
                  "loop")
        .note(stop, "this may not return");
  return std::nullopt;
}

} // namespace tenon
