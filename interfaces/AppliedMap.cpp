#include "tenon/interfaces/AppliedMap.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/IntegerSet.h"

using namespace mlir;

namespace tenon {

AppliedMap::AppliedMap(OpFoldResult value) {
  MLIRContext *context = value.getContext();
  if (auto operand = dyn_cast<Value>(value)) {
    map = AffineMap::get(0, 1, getAffineSymbolExpr(0, context));
    operands.push_back(operand);
  } else {
    map = AffineMap::getConstantMap(*getConstantIntValue(value), context);
  }
}

Value AppliedMap::getValue() const {
  return operands.size() == 1 && map.getNumResults() == 1 &&
                 isa<AffineDimExpr, AffineSymbolExpr>(map.getResult(0))
             ? operands.front()
             : nullptr;
}

/// The sizes of all dimensions but the outermost. Dynamic ones become symbols,
/// and join `operands`.
static SmallVector<AffineExpr> readBasis(ArrayRef<OpFoldResult> basis,
                                         SmallVectorImpl<Value> &operands) {
  SmallVector<AffineExpr> sizes;
  unsigned symbol = 0;
  for (OpFoldResult size : basis) {
    if (std::optional<int64_t> constant = getConstantIntValue(size)) {
      sizes.push_back(getAffineConstantExpr(*constant, size.getContext()));
    } else {
      sizes.push_back(getAffineSymbolExpr(symbol++, size.getContext()));
      operands.push_back(cast<Value>(size));
    }
  }
  return sizes;
}

static AppliedMap readLinearize(affine::AffineLinearizeIndexOp op) {
  SmallVector<Value> operands(op.getMultiIndex());
  unsigned rank = operands.size();
  AffineExpr sum = getAffineDimExpr(0, op.getContext());
  unsigned dim = 1;
  for (AffineExpr size : readBasis(op.getEffectiveBasis(), operands))
    sum = sum * size + getAffineDimExpr(dim++, op.getContext());
  return {AffineMap::get(rank, operands.size() - rank, sum), operands};
}

static AppliedMap readDelinearize(affine::AffineDelinearizeIndexOp op) {
  SmallVector<Value> operands{op.getLinearIndex()};
  SmallVector<AffineExpr> results = readBasis(op.getEffectiveBasis(), operands);
  AffineExpr rest = getAffineDimExpr(0, op.getContext());
  for (AffineExpr &result : llvm::reverse(results)) {
    AffineExpr size = result;
    result = rest % size;
    rest = rest.floorDiv(size);
  }
  results.insert(results.begin(), rest);
  return {AffineMap::get(1, operands.size() - 1, results, op.getContext()),
          operands};
}

std::optional<AppliedMap> AppliedMap::of(Operation *op) {
  if (isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op))
    return AppliedMap(op->getAttrOfType<AffineMapAttr>("map").getValue(),
                      op->getOperands());
  if (auto linearize = dyn_cast<affine::AffineLinearizeIndexOp>(op))
    return readLinearize(linearize);
  if (auto delinearize = dyn_cast<affine::AffineDelinearizeIndexOp>(op))
    return readDelinearize(delinearize);
  auto branch = dyn_cast<affine::AffineIfOp>(op);
  if (!branch)
    return std::nullopt;
  IntegerSet set = branch.getIntegerSet();
  return AppliedMap(AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                                   set.getConstraints(), op->getContext()),
                    op->getOperands());
}

} // namespace tenon
