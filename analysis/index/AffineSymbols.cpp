#include "tenon/analysis/index/AffineSymbols.h"

using namespace mlir;
using namespace mlir::affine;

namespace tenon {

bool isAffineTopLevel(Block *block) {
  Operation *owner = block ? block->getParentOp() : nullptr;
  return owner && owner->hasTrait<OpTrait::AffineScope>();
}

bool needsAffineOperands(Operation *op) {
  return isa<AffineForOp, AffineIfOp, AffineParallelOp, AffineReadOpInterface,
             AffineWriteOpInterface, AffinePrefetchOp, AffineDmaStartOp,
             AffineDmaWaitOp>(op);
}

SmallVector<Value> getAffineOperands(Operation *op) {
  if (!needsAffineOperands(op))
    return {};
  OperandRange operands = op->getOperands();
  if (auto loop = dyn_cast<AffineForOp>(op))
    operands = loop.getControlOperands();
  else if (auto write = dyn_cast<AffineWriteOpInterface>(op))
    operands = write.getMapOperands();
  return llvm::filter_to_vector(
      operands, [](Value operand) { return operand.getType().isIndex(); });
}

} // namespace tenon
