#include "tenon/transform_ops/loops/vectorize/SplitVector.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/transform_ops/loops/vectorize/VectorAccess.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tenon {

void SplitVector::Options::read(OptionReader &reader) {
  reader.read("lanes", lanes);
  if (lanes < 1)
    reader.reject("lanes", "must be at least 1");
}

static bool isAccess(Operation *op) {
  return isa<vector::LoadOp, vector::StoreOp, vector::MaskedLoadOp,
             vector::MaskedStoreOp>(op);
}

/// The vector that `op` computes or stores; null if it is of another kind.
static VectorType getSplitType(Operation *op) {
  if (auto store = dyn_cast<vector::StoreOp>(op))
    return store.getVectorType();
  if (auto store = dyn_cast<vector::MaskedStoreOp>(op))
    return store.getVectorType();
  bool isElementwise = op->hasTrait<OpTrait::Elementwise>() &&
                       op->hasTrait<OpTrait::Vectorizable>() &&
                       op->getNumResults() == 1 && !op->getNumRegions() &&
                       isMemoryEffectFree(op);
  if (!isElementwise && !isAccess(op))
    return nullptr;
  return dyn_cast<VectorType>(op->getResult(0).getType());
}

static bool isVirtual(VectorType type, int64_t lanes) {
  return type.getRank() > 1 || type.getNumElements() > lanes;
}

/// The access that a load or a store makes.
template <typename OpT>
static VectorAccess describeAccess(OpT op, Value mask, int64_t lanes) {
  VectorAccess access;
  access.buffer = op.getBase();
  access.shape.assign(op.getVectorType().getShape());
  access.mask = mask;
  access.hints = AccessHints::of(op);
  access.maxPieceLength = lanes;
  int64_t dim = int64_t(access.shape.size()) - op.getIndices().size();
  for (Value index : op.getIndices()) {
    access.subscripts.push_back(dim < 0 ? Lanes::uniform(index)
                                        : Lanes::along(index, dim, 1));
    ++dim;
  }
  return access;
}

static Value splitElementwise(ImplicitLocOpBuilder &b, Operation *op,
                              int64_t lanes) {
  VectorType type = getSplitType(op);
  return joinPieces(b, type, lanes, [&](const Piece &piece) {
    IRMapping mapping;
    for (Value operand : op->getOperands())
      if (isa<VectorType>(operand.getType()) && !mapping.contains(operand))
        mapping.map(operand, piece.extract(b, operand));
    Value result = b.clone(*op, mapping)->getResult(0);
    result.setType(withShape(type, piece.length));
    return result;
  });
}

bool SplitVector::isCandidate(Operation *op, const Options &options) {
  VectorType type = getSplitType(op);
  return type && isVirtual(type, options.lanes);
}

Verdict<SplitVector::Plan> SplitVector::analyze(Operation *target,
                                                const Options &options) {
  VectorType type = getSplitType(target);
  if (!type)
    return refuse("the target is not a vector load, a vector store or an "
                  "elementwise op with one vector result")
        .neverApplies();
  if (type.isScalable())
    return refuse("the vector is scalable");
  if (!type.getElementType().isSignlessIntOrIndexOrFloat())
    return refuse("the element type {0} has no 'arith' constants",
                  type.getElementType());
  if (isa_and_nonnull<vector::MaskOp>(target->getParentOp()))
    return refuse("the op is inside a 'vector.mask'");
  if (type.getRank() &&
      Piece::count(type.getShape(), options.lanes) > maxPieceCount)
    return refuse("the vector is past the limit of {0} pieces", maxPieceCount);
  if (isAccess(target)) {
    auto memref = cast<MemRefType>(
        target->getOperand(isa<vector::StoreOp>(target)).getType());
    if (!isPackedElementType(memref.getElementType()) ||
        memref.getRank() < type.getRank() || !memref.isLastDimUnitStride())
      return refuse("the lanes are not whole, adjacent elements of {0}",
                    memref);
  }
  return Plan{target, options.lanes};
}

void SplitVector::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  if (!isVirtual(getSplitType(plan.op), plan.lanes))
    return;
  rewriter.setInsertionPoint(plan.op);
  ImplicitLocOpBuilder b(plan.op->getLoc(), rewriter);
  Value result =
      llvm::TypeSwitch<Operation *, Value>(plan.op)
          .Case([&](vector::LoadOp op) {
            return describeAccess(op, {}, plan.lanes).createLoads(b, {});
          })
          .Case([&](vector::MaskedLoadOp op) {
            return describeAccess(op, op.getMask(), plan.lanes)
                .createLoads(b, op.getPassThru());
          })
          .Case([&](vector::StoreOp op) {
            return describeAccess(op, {}, plan.lanes)
                .createStores(b, op.getValueToStore());
          })
          .Case([&](vector::MaskedStoreOp op) {
            return describeAccess(op, op.getMask(), plan.lanes)
                .createStores(b, op.getValueToStore());
          })
          .Default([&](Operation *op) {
            return splitElementwise(b, op, plan.lanes);
          });
  if (plan.op->getNumResults())
    rewriter.replaceOp(plan.op, result);
  else
    rewriter.eraseOp(plan.op);
}

} // namespace tenon
