#include "tenon/analysis/safety/Speculation.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/analysis/index/Bounds.h"
#include "tenon/analysis/index/TripCount.h"
#include "tenon/analysis/safety/Poison.h"
#include "tenon/analysis/safety/ShapeHazards.h"
#include "tenon/interfaces/ConditionalOpInterface.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"

using namespace mlir;

namespace tenon {

using MaybeHazard = std::optional<Hazard>;

Refusal Hazard::toRefusal() const {
  return refuse("'{0}' {1}", op->getName().getStringRef(), risk)
      .note(culprit ? culprit : op, detail);
}

/// Whether no element of `value` is `excluded`.
static bool isNever(Value value, const APInt &excluded) {
  DenseIntElementsAttr elements;
  if (matchPattern(value, m_Constant(&elements)) && !elements.isSplat())
    return !llvm::is_contained(elements.getValues<APInt>(), excluded);
  ConstantIntRanges range = inferRange(value);
  return excluded.slt(range.smin()) || excluded.sgt(range.smax()) ||
         excluded.ult(range.umin()) || excluded.ugt(range.umax());
}

static unsigned getWidth(Value value) {
  return ConstantIntRanges::getStorageBitwidth(value.getType());
}

static Hazard divisionByZero(Operation *op, StringRef detail) {
  return {op, "could divide by zero", detail};
}

static MaybeHazard checkDivision(Operation *op, bool isSigned) {
  Value dividend = op->getOperand(0), divisor = op->getOperand(1);
  unsigned width = getWidth(divisor);
  if (width == 0 || !isNever(divisor, APInt::getZero(width)))
    return divisionByZero(op, "the divisor is not known to be non-zero here");
  if (mayBePoison(divisor))
    return divisionByZero(op, "the divisor may be poison here");
  if (isSigned && !isNever(divisor, APInt::getAllOnes(width)) &&
      (!isNever(dividend, APInt::getSignedMinValue(width)) ||
       mayBePoison(dividend)))
    return Hazard{op, "could overflow",
                  "this may divide the least integer by -1"};
  return std::nullopt;
}

/// A negative power is a division, and the lowering branches on both operands.
static MaybeHazard checkPower(math::IPowIOp op) {
  unsigned width = getWidth(op.getLhs());
  if (width == 0 || (inferRange(op.getRhs()).smin().isNegative() &&
                     !isNever(op.getLhs(), APInt::getZero(width))))
    return divisionByZero(op, "this may raise zero to a negative power");
  if (llvm::any_of(op->getOperands(), mayBePoison))
    return divisionByZero(op, "an operand may be poison here");
  return std::nullopt;
}

static MaybeHazard checkDivisors(Operation *op, const AppliedMap &applied) {
  auto checkDivisor = [&](AffineExpr expr) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
    if (!binary || expr.getKind() == AffineExprKind::Add ||
        expr.getKind() == AffineExprKind::Mul)
      return WalkResult::advance();
    AffineExpr divisor = binary.getRHS();
    bool isSafe = isAtLeast(applied.with(divisor), 1);
    for (auto [symbol, value] : llvm::enumerate(
             ArrayRef(applied.operands).drop_front(applied.map.getNumDims())))
      isSafe &= !divisor.isFunctionOfSymbol(symbol) || !mayBePoison(value);
    return isSafe ? WalkResult::advance() : WalkResult::interrupt();
  };
  for (AffineExpr result : applied.map.getResults())
    if (result.walk(checkDivisor).wasInterrupted())
      return divisionByZero(op, "a divisor is not known to be positive here");
  return std::nullopt;
}

/// It divides by products of its basis, which must not wrap to zero.
static MaybeHazard checkBasis(affine::AffineDelinearizeIndexOp op) {
  uint64_t product = 1;
  for (OpFoldResult size : op.getEffectiveBasis()) {
    ConstantIntRanges range = inferRange(AppliedMap(size));
    product = llvm::SaturatingMultiply(product, range.umax().getZExtValue());
    auto value = dyn_cast<Value>(size);
    if (!range.smin().isStrictlyPositive() || product > INT64_MAX ||
        (value && mayBePoison(value)))
      return divisionByZero(op, "the basis is not known to be positive here");
  }
  return std::nullopt;
}

MaybeHazard findConditionHazard(Operation *conditional) {
  std::optional<AppliedMap> constraints = AppliedMap::of(conditional);
  return constraints ? checkDivisors(conditional, *constraints) : std::nullopt;
}

static MaybeHazard checkBranch(Operation *op, ValueRange deciding) {
  if (llvm::any_of(deciding, mayBePoison))
    return Hazard{op, "could branch on poison",
                  "what decides this branch is not known to be well defined"};
  return std::nullopt;
}

/// Whether a loop that was not meant to run could step past its end.
static bool mayMissEnd(const CountedRange &range) {
  ConstantIntRanges upper = inferRange(range.upper),
                    step = inferRange(range.step);
  bool wraps = false;
  (void)upper.smax().sadd_ov(step.smax(), wraps);
  return wraps || !step.smin().isStrictlyPositive() ||
         (range.isUnsigned && upper.smin().isNegative());
}

/// Whether no body in `op` runs more than `limit` times.
static bool endsWithin(Operation *op, uint64_t limit) {
  if (isLoop(op)) {
    std::optional<uint64_t> iterations = inferTripCount(op).max;
    if (!iterations || *iterations > limit ||
        llvm::any_of(getCountedRanges(op), mayMissEnd))
      return false;
    limit /= std::max<uint64_t>(*iterations, 1);
  }
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      if (nested.getNumRegions() && !endsWithin(&nested, limit))
        return false;
  return true;
}

static MaybeHazard checkLoop(Operation *loop) {
  if (!endsWithin(loop, maxSpeculatedIterations))
    return Hazard{loop, "could run for long",
                  "this loop is not known to end within 4096 iterations"};
  for (const CountedRange &counted : getCountedRanges(loop))
    for (const AppliedMap *bound :
         {&counted.lower, &counted.upper, &counted.step}) {
      if (MaybeHazard hazard = checkBranch(loop, bound->operands))
        return hazard;
      if (MaybeHazard hazard = checkDivisors(loop, *bound))
        return hazard;
    }
  return std::nullopt;
}

/// Whether `op` is named like an integer division. Many dialects declare theirs
/// to be pure, as in `llvm.intr.vp.sdiv`, `spirv.UMod` and `tosa.intdiv`.
static bool isForeignDivision(Operation *op) {
  if (op->getNumResults() == 0 ||
      isa<FloatType, ComplexType>(getElementTypeOrSelf(op->getResult(0))))
    return false;
  std::string name = op->getName().getStringRef().rsplit('.').second.lower();
  StringRef word = name;
  if (word.contains("div") || word.contains("remainder"))
    return true;
  return llvm::any_of(ArrayRef<StringRef>{"rem", "mod"}, [&](StringRef stem) {
    return word.ends_with(stem) || (word.starts_with(stem) && word.size() <= 5);
  });
}

static MaybeHazard checkEffects(Operation *op) {
  auto declared = dyn_cast<MemoryEffectOpInterface>(op);
  if (declared ? declared.hasNoEffect()
               : op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
    return std::nullopt;
  if (!declared)
    return Hazard{op, "has unknown effects", "this op does not declare them"};
  if (declared.onlyHasEffect<MemoryEffects::Read>())
    return Hazard{op, "could read invalid memory",
                  "this read is not sure to run"};
  return Hazard{op, "has side effects", "this op does more than compute"};
}

MaybeHazard findOwnHazard(Operation *op) {
  if (isa<ConditionalOpInterface>(op)) {
    MaybeHazard hazard = findConditionHazard(op);
    return hazard ? hazard : checkBranch(op, op->getOperands());
  }
  if (isArmTerminator(op))
    return std::nullopt;
  if (MaybeHazard hazard = checkEffects(op))
    return hazard;
  if (isLoop(op))
    return checkLoop(op);
  if (MaybeHazard hazard = findShapeHazard(op))
    return hazard;

  if (isa<arith::DivSIOp, arith::RemSIOp, arith::CeilDivSIOp,
          arith::FloorDivSIOp, index::DivSOp, index::RemSOp, index::CeilDivSOp,
          index::FloorDivSOp>(op))
    return checkDivision(op, /*isSigned=*/true);
  if (isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp, index::DivUOp,
          index::RemUOp, index::CeilDivUOp>(op))
    return checkDivision(op, /*isSigned=*/false);
  if (auto power = dyn_cast<math::IPowIOp>(op))
    return checkPower(power);
  if (isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op))
    return checkDivisors(op, *AppliedMap::of(op));
  if (auto delinearize = dyn_cast<affine::AffineDelinearizeIndexOp>(op))
    return checkBasis(delinearize);
  if (isForeignDivision(op))
    return divisionByZero(op, "the divisor is not known to be non-zero here");
  if (op->getName().getStringRef().starts_with("llvm.intr.vp."))
    return Hazard{op, "could go out of bounds",
                  "the number of lanes is not known to be valid here"};
  if (isa<memref::AssumeAlignmentOp>(op) ||
      op->hasTrait<OpTrait::DistinctObjectsTrait>())
    return Hazard{op, "makes a promise", "it may hold only here"};
  if (isa<scf::ReduceOp>(op))
    return std::nullopt;

  auto declared = dyn_cast<ConditionallySpeculatable>(op);
  if (!declared ||
      declared.getSpeculatability() == Speculation::NotSpeculatable ||
      isa<bufferization::ToBufferOp>(op))
    return Hazard{op, "could trap", "this op is not known to be speculatable"};
  return std::nullopt;
}

MaybeHazard findHazard(Operation *op) {
  MaybeHazard hazard;
  op->walk<WalkOrder::PreOrder>([&](Operation *nested) {
    hazard = findOwnHazard(nested);
    return hazard ? WalkResult::interrupt() : WalkResult::advance();
  });
  return hazard;
}

} // namespace tenon
