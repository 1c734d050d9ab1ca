#include "tenon/analysis/index/Bounds.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/Utils/InferIntRangeCommon.h"

using namespace mlir;

namespace tenon {

SmallVector<CountedRange, 1> getCountedRanges(Operation *loop) {
  auto constant = [&](int64_t value) {
    return AppliedMap(getAsIndexOpFoldResult(loop->getContext(), value));
  };
  SmallVector<CountedRange, 1> ranges;
  if (auto forOp = dyn_cast<affine::AffineForOp>(loop)) {
    ranges.push_back({{forOp.getLowerBoundMap(), forOp.getLowerBoundOperands()},
                      {forOp.getUpperBoundMap(), forOp.getUpperBoundOperands()},
                      constant(forOp.getStepAsInt())});
  } else if (auto parallel = dyn_cast<affine::AffineParallelOp>(loop)) {
    for (auto [dim, step] : llvm::enumerate(parallel.getSteps()))
      ranges.push_back(
          {{parallel.getLowerBoundMap(dim), parallel.getLowerBoundsOperands()},
           {parallel.getUpperBoundMap(dim), parallel.getUpperBoundsOperands()},
           constant(step)});
  } else if (isa<scf::ForOp, scf::ParallelOp, scf::ForallOp>(loop)) {
    auto like = cast<LoopLikeOpInterface>(loop);
    auto forOp = dyn_cast<scf::ForOp>(loop);
    SmallVector<OpFoldResult> lowers = *like.getLoopLowerBounds(),
                              uppers = *like.getLoopUpperBounds(),
                              steps = *like.getLoopSteps();
    for (auto [lower, upper, step] : llvm::zip(lowers, uppers, steps))
      ranges.push_back({lower, upper, step, forOp && forOp.getUnsignedCmp()});
  }
  return ranges;
}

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

  auto rounding = expr.getKind() == AffineExprKind::CeilDiv
                      ? APInt::Rounding::UP
                      : APInt::Rounding::DOWN;
  return ConstantIntRanges::fromSigned(
      llvm::APIntOps::RoundingSDiv(
          lhs.smin(), lhs.smin().isNegative() ? rhs.smin() : rhs.smax(),
          rounding),
      llvm::APIntOps::RoundingSDiv(
          lhs.smax(), lhs.smax().isNegative() ? rhs.smax() : rhs.smin(),
          rounding));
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
  // In each of these loops, the induction variables are the first arguments.
  SmallVector<CountedRange, 1> ranges =
      getCountedRanges(argument.getOwner()->getParentOp());
  if (argument.getArgNumber() >= ranges.size())
    return std::nullopt;
  const CountedRange &counted = ranges[argument.getArgNumber()];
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
  if (step && step->isStrictlyPositive() && lower.getConstantValue())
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

ConstantIntRanges inferRange(const AppliedMap &applied) {
  return RangeFinder().find(applied.map.getResult(0), applied);
}

std::optional<uint64_t> inferMaxIterations(Operation *loop) {
  SmallVector<CountedRange, 1> ranges = getCountedRanges(loop);
  if (ranges.empty())
    return std::nullopt;
  uint64_t product = 1;
  for (const CountedRange &counted : ranges) {
    ConstantIntRanges lower = RangeFinder().findExtreme(counted.lower, true);
    ConstantIntRanges upper = RangeFinder().findExtreme(counted.upper, false);
    ConstantIntRanges step = inferRange(counted.step);
    bool wraps = false;
    (void)upper.smax().sadd_ov(step.smax(), wraps);
    if (wraps || !step.smin().isStrictlyPositive() ||
        (counted.isUnsigned &&
         (lower.smin().isNegative() || upper.smin().isNegative())))
      return std::nullopt;
    if (upper.smax().sle(lower.smin()))
      return 0;
    APInt count = llvm::APIntOps::RoundingUDiv(
        upper.smax() - lower.smin(), step.smin(), APInt::Rounding::UP);
    product = llvm::SaturatingMultiply(product, count.getLimitedValue());
  }
  return product;
}

} // namespace tenon
