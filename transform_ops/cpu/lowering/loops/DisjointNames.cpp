#include "tenon/transform_ops/cpu/lowering/loops/DisjointNames.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "tenon/analysis/memory/OverlapTest.h"

using namespace mlir;

namespace tenon {

/// Whether `user` may lead to an element that its memref operand lacks, and
/// that the test therefore did not cover.
static bool mayReachOutside(Operation *user) {
  SmallVector<Operation *> work{user};
  while (!work.empty()) {
    Operation *op = work.pop_back_val();
    if (staysInsideSource(op)) {
      llvm::append_range(work, op->getUsers());
      continue;
    }
    for (Value result : op->getResults())
      if (!result.use_empty() && !result.getType().isIntOrIndexOrFloat() &&
          !isa<VectorType, ComplexType>(result.getType()))
        return true;
  }
  return false;
}

static void nameTested(scf::IfOp guard) {
  SmallVector<Operation *> names;
  SmallVector<Value> memrefs;
  SmallVector<int32_t> groups;
  DenseMap<Attribute, int32_t> groupOfTag;
  for (Operation &op : *guard.thenBlock()) {
    if (!isTestedMemref(&op) ||
        op.getOperand(0).getParentBlock() == guard.thenBlock())
      continue;
    names.push_back(&op);
    memrefs.push_back(op.getOperand(0));
    Attribute tag = op.getDiscardableAttr(disjointAttrName);
    groups.push_back(
        groupOfTag.try_emplace(tag, groupOfTag.size()).first->second);
  }
  if (groupOfTag.size() < 2)
    return;
  auto builder = OpBuilder::atBlockBegin(guard.thenBlock());
  auto cast = UnrealizedConversionCastOp::create(
      builder, guard.getLoc(), ValueRange(memrefs).getTypes(), memrefs);
  cast->setAttr(disjointGroupsName, builder.getDenseI32ArrayAttr(groups));
  for (auto [name, result] : llvm::zip(names, cast.getResults()))
    name->getResult(0).replaceUsesWithIf(result, [](OpOperand &use) {
      return !mayReachOutside(use.getOwner());
    });
}

void nameDisjointMemrefs(Operation *function) {
  // Outer tests go first, while the names of inner ones are still views.
  function->walk<WalkOrder::PreOrder>([](scf::IfOp guard) {
    if (guard->hasAttr(disjointAttrName))
      nameTested(guard);
  });
}

} // namespace tenon
