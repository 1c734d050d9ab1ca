// Comparisons: by constant ranges first, then by MLIR's value bounds.

#include "tenon/analysis/index/Bounds.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

using namespace mlir;

namespace tenon {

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

/// Value bounds take `arith` to be exact, which it is only where it cannot
/// wrap.
static bool hasExactBounds(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    SmallVector<CountedRange, 1> ranges =
        getCountedRanges(argument.getOwner()->getParentOp());
    return argument.getArgNumber() < ranges.size() && !ranges[0].isUnsigned;
  }
  Operation *op = value.getDefiningOp();
  if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return value.getType().isIndex() && cannotWrap(op);
  return isa<arith::ConstantOp, affine::AffineApplyOp, affine::AffineMinOp,
             affine::AffineMaxOp, tensor::DimOp, memref::DimOp>(op) ||
         (isa<ShapedType>(value.getType()) && !isa<LoopLikeOpInterface>(op) &&
          !isa<scf::IfOp, arith::SelectOp>(op));
}

namespace {

/// Unlike `ValueBoundsConstraintSet::compare`, gives up after a few
/// definitions.
class Prover : public ValueBoundsConstraintSet {
public:
  explicit Prover(MLIRContext *context)
      : ValueBoundsConstraintSet(context, [this](Value value,
                                                 std::optional<int64_t>,
                                                 ValueBoundsConstraintSet &) {
          if (++definitions > maxDefinitions || !hasExactBounds(value))
            return true;
          addAffineLoopBounds(value);
          return false;
        }) {}

private:
  static constexpr unsigned maxDefinitions = 24;

  /// MLIR bounds the induction variables of `scf` loops only.
  void addAffineLoopBounds(Value value) {
    auto argument = dyn_cast<BlockArgument>(value);
    Operation *loop = argument ? argument.getOwner()->getParentOp() : nullptr;
    if (!isa_and_present<affine::AffineForOp, affine::AffineParallelOp>(loop))
      return;
    CountedRange range = getCountedRanges(loop)[argument.getArgNumber()];
    for (AffineExpr lower : translate(range.lower))
      bound(value) >= lower;
    for (AffineExpr upper : translate(range.upper))
      bound(value) < upper;
  }

  SmallVector<AffineExpr> translate(const AppliedMap &applied) {
    SmallVector<AffineExpr> operands = llvm::map_to_vector(
        applied.operands, [&](Value operand) { return getExpr(operand); });
    unsigned dimCount = applied.map.getNumDims();
    return llvm::map_to_vector(applied.map.getResults(), [&](AffineExpr expr) {
      return expr.replaceDimsAndSymbols(
          ArrayRef(operands).take_front(dimCount),
          ArrayRef(operands).drop_front(dimCount));
    });
  }

  unsigned definitions = 0;
};

} // namespace

using Variable = ValueBoundsConstraintSet::Variable;

static bool isOverIndices(const AppliedMap &applied) {
  return llvm::all_of(applied.operands,
                      [](Value value) { return value.getType().isIndex(); });
}

static Variable toVariable(const AppliedMap &applied) {
  return {applied.map, ValueRange(applied.operands)};
}

static bool isLess(const AppliedMap &a, const AppliedMap &b, bool isUnsigned) {
  ConstantIntRanges low = inferRange(a), high = inferRange(b);
  if (isUnsigned)
    return low.umax().ult(high.umin());
  if (low.smax().slt(high.smin()))
    return true;
  return isOverIndices(a) && isOverIndices(b) && low.smin().slt(high.smax()) &&
         Prover(a.map.getContext())
             .populateAndCompare(toVariable(a), Prover::LT, toVariable(b));
}

static AppliedMap constantLike(const AppliedMap &other, int64_t value) {
  return getAsIndexOpFoldResult(other.map.getContext(), value);
}

bool isAtLeast(const AppliedMap &value, int64_t least) {
  return isLess(constantLike(value, least - 1), value, /*isUnsigned=*/false);
}

bool isBelowSize(const AppliedMap &index, Value shaped, unsigned dim) {
  int64_t size = cast<ShapedType>(shaped.getType()).getDimSize(dim);
  if (ShapedType::isStatic(size))
    return isLess(index, constantLike(index, size), /*isUnsigned=*/false);
  return Prover(shaped.getContext())
      .populateAndCompare(toVariable(index), Prover::LT, Variable(shaped, dim));
}

bool haveEqualSizes(Value a, Value b) {
  if (a == b)
    return true;
  auto aType = cast<ShapedType>(a.getType());
  auto bType = cast<ShapedType>(b.getType());
  if (!aType.hasRank() || !bType.hasRank() ||
      aType.getRank() != bType.getRank())
    return false;
  return llvm::all_of(llvm::seq(aType.getRank()), [&](int64_t dim) {
    if (!aType.isDynamicDim(dim) && !bType.isDynamicDim(dim))
      return aType.getDimSize(dim) == bType.getDimSize(dim);
    return Prover(a.getContext())
        .populateAndCompare(Variable(a, dim), Prover::EQ, Variable(b, dim));
  });
}

bool isSureToIterate(Operation *loop) {
  SmallVector<CountedRange, 1> ranges = getCountedRanges(loop);
  if (ranges.empty()) {
    auto like = dyn_cast<LoopLikeOpInterface>(loop);
    std::optional<APInt> count =
        like ? like.getStaticTripCount() : std::nullopt;
    return count && !count->isZero();
  }
  for (const CountedRange &counted : ranges)
    for (AffineExpr lower : counted.lower.map.getResults())
      for (AffineExpr upper : counted.upper.map.getResults())
        if (!isLess(counted.lower.with(lower), counted.upper.with(upper),
                    counted.isUnsigned))
          return false;
  return true;
}

} // namespace tenon
