#include "tenon/analysis/index/ConstantRanges.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/Utils/InferIntRangeCommon.h"
#include "tenon/interfaces/ConditionalOpInterface.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"

using namespace mlir;

namespace tenon {

namespace {

/// One query.
class RangeFinder {
public:
  ConstantIntRanges find(Value value);
  ConstantIntRanges find(AffineExpr expr, const AppliedMap &applied);
  ConstantIntRanges findExtreme(const AppliedMap &applied, bool greatest);

private:
  std::optional<ConstantIntRanges> findForResult(OpResult result);
  std::optional<ConstantIntRanges> findForArgument(BlockArgument argument);

  unsigned definitionsLeft = 64;
};

} // namespace

static ConstantIntRanges between(int64_t least, int64_t greatest) {
  return ConstantIntRanges::fromSigned(APInt(64, least, /*isSigned=*/true),
                                       APInt(64, greatest, /*isSigned=*/true));
}

static ConstantIntRanges divide(const ConstantIntRanges &lhs,
                                const ConstantIntRanges &rhs,
                                APInt::Rounding rounding) {
  if (!rhs.smin().isStrictlyPositive())
    return ConstantIntRanges::maxRange(lhs.smin().getBitWidth());
  return ConstantIntRanges::fromSigned(
      llvm::APIntOps::RoundingSDiv(
          lhs.smin(), lhs.smin().isNegative() ? rhs.smin() : rhs.smax(),
          rounding),
      llvm::APIntOps::RoundingSDiv(
          lhs.smax(), lhs.smax().isNegative() ? rhs.smax() : rhs.smin(),
          rounding));
}

ConstantIntRanges RangeFinder::find(AffineExpr expr,
                                    const AppliedMap &applied) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return between(constant.getValue(), constant.getValue());
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return find(applied.operands[dim.getPosition()]);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return find(
        applied.operands[applied.map.getNumDims() + symbol.getPosition()]);

  auto binary = cast<AffineBinaryOpExpr>(expr);
  ConstantIntRanges lhs = find(binary.getLHS(), applied);
  ConstantIntRanges rhs = find(binary.getRHS(), applied);
  if (expr.getKind() == AffineExprKind::Add)
    return intrange::inferAdd({lhs, rhs});
  if (expr.getKind() == AffineExprKind::Mul)
    return intrange::inferMul({lhs, rhs});
  if (!rhs.smin().isStrictlyPositive())
    return ConstantIntRanges::maxRange(64);
  if (expr.getKind() == AffineExprKind::Mod)
    return between(0, rhs.smax().getSExtValue() - 1);

  return divide(lhs, rhs,
                expr.getKind() == AffineExprKind::CeilDiv
                    ? APInt::Rounding::UP
                    : APInt::Rounding::DOWN);
}

ConstantIntRanges RangeFinder::findExtreme(const AppliedMap &applied,
                                           bool greatest) {
  if (applied.map.getNumResults() == 0)
    return ConstantIntRanges::maxRange(64);
  ConstantIntRanges range = find(applied.map.getResult(0), applied);
  for (AffineExpr result : applied.map.getResults().drop_front())
    range = (greatest ? intrange::inferMaxS
                      : intrange::inferMinS)({range, find(result, applied)});
  return range;
}

std::optional<ConstantIntRanges>
RangeFinder::findForArgument(BlockArgument argument) {
  std::optional<CountedRange> range = getCountedRange(argument);
  if (!range)
    return std::nullopt;
  const CountedRange &counted = *range;
  ConstantIntRanges lower = findExtreme(counted.lower, /*greatest=*/true);
  ConstantIntRanges upper = findExtreme(counted.upper, /*greatest=*/false);
  bool isSigned = !counted.isUnsigned;
  APInt first = isSigned ? lower.smin() : lower.umin();
  APInt end = isSigned ? upper.smax() : upper.umax();
  if (isSigned ? first.sge(end) : first.uge(end))
    return std::nullopt;
  APInt last = end - 1;
  std::optional<APInt> step =
      findExtreme(counted.step, /*greatest=*/true).getConstantValue();
  if (!step || !step->isStrictlyPositive())
    return ConstantIntRanges::range(first, last, isSigned);
  // A loop whose counter overflows has no meaning.
  if (isSigned && last.getBitWidth() == 64 && !upper.getConstantValue())
    last = llvm::APIntOps::smax(
        first,
        llvm::APIntOps::smin(last, APInt::getSignedMaxValue(64) - *step));
  if (lower.getConstantValue())
    last -= (last - first).urem(*step);
  return ConstantIntRanges::range(first, last, isSigned);
}

std::optional<ConstantIntRanges> RangeFinder::findForResult(OpResult result) {
  Operation *op = result.getOwner();
  if (isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op))
    return findExtreme(*AppliedMap::of(op), isa<affine::AffineMaxOp>(op));
  if (isa<tensor::DimOp, memref::DimOp>(op)) {
    auto type = cast<ShapedType>(op->getOperand(0).getType());
    std::optional<int64_t> dim = getConstantIntValue(op->getOperand(1));
    if (dim && type.hasRank() && *dim >= 0 && *dim < type.getRank() &&
        !type.isDynamicDim(*dim))
      return between(type.getDimSize(*dim), type.getDimSize(*dim));
    return between(0, INT64_MAX);
  }

  if (auto conditional = dyn_cast<ConditionalOpInterface>(op)) {
    std::optional<ConstantIntRanges> all;
    for (Region *arm : conditional.getArms()) {
      if (arm->empty() || !arm->front().mightHaveTerminator())
        return std::nullopt;
      ConstantIntRanges one =
          find(arm->front().back().getOperand(result.getResultNumber()));
      all = all ? all->rangeUnion(one) : one;
    }
    return all;
  }
  // MLIR negates the quotient of the least integer.
  if (isa<arith::CeilDivSIOp, index::CeilDivSOp>(op))
    return divide(find(op->getOperand(0)), find(op->getOperand(1)),
                  APInt::Rounding::UP);

  auto inferable = dyn_cast<InferIntRangeInterface>(op);
  if (!inferable ||
      !(isa<arith::ArithDialect, index::IndexDialect>(op->getDialect()) ||
        isa<vector::BroadcastOp>(op)))
    return std::nullopt;
  SmallVector<IntegerValueRange, 3> operands;
  for (Value operand : op->getOperands())
    operands.emplace_back(find(operand));
  std::optional<ConstantIntRanges> range;
  inferable.inferResultRangesFromOptional(
      operands, [&](Value value, const IntegerValueRange &inferred) {
        if (value == result && !inferred.isUninitialized())
          range = inferred.getValue();
      });
  return range;
}

ConstantIntRanges RangeFinder::find(Value value) {
  unsigned width = ConstantIntRanges::getStorageBitwidth(value.getType());
  std::optional<ConstantIntRanges> range;
  if (definitionsLeft > 0 && width > 0) {
    --definitionsLeft;
    auto result = dyn_cast<OpResult>(value);
    range = result ? findForResult(result)
                   : findForArgument(cast<BlockArgument>(value));
  }
  return range ? *range : ConstantIntRanges::maxRange(width);
}

ConstantIntRanges inferRange(Value value) { return RangeFinder().find(value); }

ConstantIntRanges inferRange(const AppliedMap &applied, Extreme extreme) {
  return RangeFinder().findExtreme(applied, extreme == Extreme::Greatest);
}

bool cannotWrap(Operation *op) {
  if (cast<arith::ArithIntegerOverflowFlagsInterface>(op).hasNoSignedWrap())
    return true;
  ConstantIntRanges lhs = inferRange(op->getOperand(0));
  ConstantIntRanges rhs = inferRange(op->getOperand(1));
  if (isa<arith::ShLIOp>(op))
    return rhs.umax().ult(
        std::min(lhs.smin().getNumSignBits(), lhs.smax().getNumSignBits()));
  auto compute = isa<arith::AddIOp>(op)   ? &APInt::sadd_ov
                 : isa<arith::SubIOp>(op) ? &APInt::ssub_ov
                                          : &APInt::smul_ov;
  for (const APInt &a : {lhs.smin(), lhs.smax()})
    for (const APInt &b : {rhs.smin(), rhs.smax()}) {
      bool wraps = false;
      (void)(a.*compute)(b, wraps);
      if (wraps)
        return false;
    }
  return true;
}

} // namespace tenon
