#include "tenon/transform_ops/loops/common/CountedLoop.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include "mlir/Interfaces/InferIntRangeInterface.h"

using namespace mlir;

namespace tenon {

/// Whether sums of a few of the constants in `bound` could overflow.
static bool hasHugeConstant(const AppliedMap &bound) {
  constexpr int64_t limit = int64_t(1) << 60;
  bool found = llvm::any_of(bound.operands, [&](Value operand) {
    return operand.getDefiningOp() &&
           abs(IndexAlgebra().of(operand).constant) > limit;
  });
  for (AffineExpr result : bound.map.getResults())
    result.walk([&](AffineExpr part) {
      if (auto constant = dyn_cast<AffineConstantExpr>(part))
        found |= constant.getValue() > limit || constant.getValue() < -limit;
    });
  return found;
}

Verdict<CountedLoop> CountedLoop::get(Operation *op) {
  if (!is(op))
    return refuse("the target is not an 'scf.for' or an 'affine.for'")
        .neverApplies();
  CountedLoop loop(op);
  if (loop.getIndexWidth() < 2 || loop.getIndexWidth() > 64)
    return refuse("the induction variable must have 2 to 64 bits")
        .note(op, "this is the loop");
  CountedRange range = loop.getRange();
  loop.counting = readCounting(range);
  std::optional<APInt> step = loop.getConstantStep();
  if (step && (step->isZero() || (!loop.isUnsigned() && step->isNegative())))
    return refuse("the step is not positive").note(op, "this is the loop");
  if (loop.isAffine() &&
      (hasHugeConstant(range.lower) || hasHugeConstant(range.upper)))
    return refuse("a constant in the bounds is beyond 2^60")
        .note(op, "this is the loop");
  return loop;
}

unsigned CountedLoop::getHeight(Operation *op, unsigned limit) {
  unsigned own = isLoop(op), height = own;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps()) {
      if (height >= limit)
        return limit;
      if (nested.getNumRegions())
        height = std::max(height, own + getHeight(&nested, limit - own));
    }
  return height;
}

bool CountedLoop::isAffine() const { return isa<affine::AffineForOp>(op); }

unsigned CountedLoop::getIndexWidth() const {
  return ConstantIntRanges::getStorageBitwidth(getIndex().getType());
}

CountedLoop::Counting CountedLoop::readCounting(const CountedRange &range) {
  std::optional<APInt> step;
  if (range.step.map.isSingleConstant())
    step =
        APInt(64, range.step.map.getSingleConstantResult(), /*isSigned=*/true);
  else if (Value value = range.step.getValue())
    // The trip count sees through casts too, and the two must agree.
    if (std::optional<int64_t> known = IndexAlgebra().of(value).getConstant())
      step = APInt(ConstantIntRanges::getStorageBitwidth(value.getType()),
                   *known, /*isSigned=*/true);
  return {step, range.isUnsigned};
}

template <typename ExtremeOp>
static Value createBound(OpBuilder &builder, Location loc,
                         const AppliedMap &bound) {
  if (Value value = bound.getValue())
    return value;
  if (bound.map.isSingleConstant())
    return arith::ConstantIndexOp::create(builder, loc,
                                          bound.map.getSingleConstantResult());
  if (bound.map.getNumResults() == 1)
    return affine::AffineApplyOp::create(builder, loc, bound.map,
                                         bound.operands);
  return ExtremeOp::create(builder, loc, bound.map, bound.operands);
}

Value createLeast(OpBuilder &builder, Location location,
                  const AppliedMap &applied) {
  return createBound<affine::AffineMinOp>(builder, location, applied);
}

Value createGreatest(OpBuilder &builder, Location location,
                     const AppliedMap &applied) {
  return createBound<affine::AffineMaxOp>(builder, location, applied);
}

Value CountedLoop::createLower(OpBuilder &builder) const {
  return createGreatest(builder, op->getLoc(), getRange().lower);
}

Value CountedLoop::createUpper(OpBuilder &builder) const {
  return createLeast(builder, op->getLoc(), getRange().upper);
}

Value CountedLoop::createStep(OpBuilder &builder) const {
  return createLeast(builder, op->getLoc(), getRange().step);
}

CountedLoop CountedLoop::createEmpty(OpBuilder &builder,
                                     const CountedRange &range,
                                     ValueRange inits) const {
  Operation *made =
      cast<ForLoopOpInterface>(op).createEmptyLoop(builder, range, inits);
  made->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  return CountedLoop(made);
}

CountedLoop CountedLoop::createEmptyTwin(OpBuilder &builder,
                                         const IRMapping &mapping,
                                         ValueRange inits) const {
  CountedRange range = getRange();
  for (AppliedMap *part : {&range.lower, &range.upper, &range.step}) {
    for (Value &operand : part->operands)
      operand = mapping.lookupOrDefault(operand);
    if (!isAffine())
      *part = createLeast(builder, op->getLoc(), *part);
  }
  return createEmpty(builder, range, inits);
}

void CountedLoop::createYield(OpBuilder &builder, ValueRange values) const {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(getBody());
  cast<ForLoopOpInterface>(op).createYield(builder, values);
}

} // namespace tenon
