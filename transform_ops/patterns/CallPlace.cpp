#include "tenon/transform_ops/patterns/CallPlace.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/Interfaces/MaskingOpInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tenon/analysis/safety/FixedBody.h"

using namespace mlir;

namespace tenon {

/// Whether `use`, of an index, must be a valid affine dimension or symbol.
static bool needsAffineIndex(OpOperand &use) {
  Operation *user = use.getOwner();
  if (auto loop = dyn_cast<affine::AffineForOp>(user))
    return use.getOperandNumber() < loop.getNumControlOperands();
  if (auto store = dyn_cast<affine::AffineStoreOp>(user))
    return &use != &store.getValueMutable();
  // Those that only compute, such as `affine.apply`, take any index.
  return isa_and_present<affine::AffineDialect>(user->getDialect()) &&
         (user->getNumRegions() > 0 || !isMemoryEffectFree(user));
}

/// Whether affine ops may take `result`, or its sizes, only because of the op
/// that defines it.
static bool isAffineByDefinition(Value result) {
  if (affine::isTopLevelValue(result))
    return false;
  if (result.getType().isIndex())
    return affine::isValidDim(result);
  return isa<memref::AllocOp, memref::CastOp, memref::SubViewOp,
             memref::ViewOp>(result.getDefiningOp());
}

/// An affine op that takes an index from `root`, as it could not from a call.
static Operation *findAffineUser(Operation *root) {
  SetVector<Value> values;
  auto follow = [&](Operation *op) {
    for (Value result : op->getResults())
      if (isAffineByDefinition(result))
        values.insert(result);
  };
  follow(root);
  size_t next = 0;
  while (next < values.size())
    for (OpOperand &use : values[next++].getUses()) {
      bool isIndex = use.get().getType().isIndex();
      if (isIndex && needsAffineIndex(use))
        return use.getOwner();
      if (isIndex || isa<memref::DimOp, memref::CastOp>(use.getOwner()))
        follow(use.getOwner());
    }
  return nullptr;
}

std::optional<Refusal> checkCallPlace(Operation *root) {
  if (root->hasTrait<OpTrait::IsTerminator>() || isa<SymbolOpInterface>(root))
    return refuse("a call cannot stand for a terminator or a symbol");
  for (Operation *parent = root->getParentOp();
       parent && !isa<FunctionOpInterface>(parent);
       parent = parent->getParentOp()) {
    bool takesAnyOp =
        parent != root->getParentOp() ||
        (root->getBlock()->mightHaveTerminator() &&
         !isa<vector::MaskingOpInterface>(parent) && !hasFixedBody(parent));
    if (!takesAnyOp || isa<memref::GenericAtomicRMWOp>(parent) ||
        parent->hasTrait<OpTrait::SymbolTable>())
      return refuse("'{0}' cannot hold a call", parent->getName())
          .note(parent, "the target is in this op");
  }
  if (Operation *user = findAffineUser(root))
    return refuse("a call's result is not a valid affine index here")
        .note(user, "this op needs one");
  return std::nullopt;
}

} // namespace tenon
