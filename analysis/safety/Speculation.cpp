#include "tenon/analysis/safety/Speculation.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "tenon/analysis/index/Bounds.h"
#include "tenon/analysis/safety/Poison.h"
#include "tenon/analysis/safety/ShapeHazards.h"
#include "tenon/interfaces/ConditionalOpInterface.h"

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

/// Whether no body in `op` runs more than `limit` times.
static bool endsWithin(Operation *op, uint64_t limit) {
  if (isa<LoopLikeOpInterface>(op)) {
    std::optional<uint64_t> iterations = inferMaxIterations(op);
    if (!iterations || *iterations > limit)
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

/// Integer divisions that dialects below ours declare to be pure.
static bool isForeignDivision(Operation *op) {
  static constexpr StringLiteral names[] = {
      "llvm.sdiv",  "llvm.udiv",  "llvm.srem",  "llvm.urem",
      "spirv.SDiv", "spirv.UDiv", "spirv.SRem", "spirv.SMod",
      "spirv.UMod", "shape.div",  "emitc.div",  "emitc.rem"};
  return llvm::is_contained(names, op->getName().getStringRef());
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
  if (isa<LoopLikeOpInterface>(op))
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
