#include "tenon/transform_ops/loops/common/CountedLoop.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

using namespace mlir;

namespace tenon {

AffineMap AffineBounds::getMap(ArrayRef<AffineExpr> results) const {
  return simplifyAffineMap(AffineMap::get(dimCount, operands.size() - dimCount,
                                          results, results[0].getContext()));
}

std::optional<int64_t> AffineBounds::getDistance(AffineExpr a,
                                                 AffineExpr b) const {
  if (auto distance = dyn_cast<AffineConstantExpr>(getMap(a - b).getResult(0)))
    return distance.getValue();
  return std::nullopt;
}

/// Whether sums of a few of the constants in `map` could overflow.
static bool hasHugeConstant(AffineMap map) {
  constexpr int64_t limit = int64_t(1) << 60;
  bool found = false;
  for (AffineExpr result : map.getResults())
    result.walk([&](AffineExpr part) {
      if (auto constant = dyn_cast<AffineConstantExpr>(part))
        found |= constant.getValue() > limit || constant.getValue() < -limit;
    });
  return found;
}

/// The lower bounds and then the upper ones, with their operands folded in.
static AffineMap composeBounds(affine::AffineForOp loop,
                               SmallVectorImpl<Value> &operands) {
  AffineMap lower = loop.getLowerBoundMap(), upper = loop.getUpperBoundMap();
  ValueRange first = loop.getLowerBoundOperands();
  ValueRange second = loop.getUpperBoundOperands();
  llvm::append_range(operands, first.take_front(lower.getNumDims()));
  llvm::append_range(operands, second.take_front(upper.getNumDims()));
  llvm::append_range(operands, first.drop_front(lower.getNumDims()));
  llvm::append_range(operands, second.drop_front(upper.getNumDims()));
  upper =
      upper.shiftDims(lower.getNumDims()).shiftSymbols(lower.getNumSymbols());
  SmallVector<AffineExpr> results(lower.getResults());
  llvm::append_range(results, upper.getResults());
  AffineMap map = AffineMap::get(upper.getNumDims(), upper.getNumSymbols(),
                                 results, loop.getContext());
  affine::fullyComposeAffineMapAndOperands(&map, &operands);
  affine::canonicalizeMapAndOperands(&map, &operands);
  return map;
}

bool CountedLoop::is(Operation *op) {
  return isa<scf::ForOp, affine::AffineForOp>(op);
}

Verdict<CountedLoop> CountedLoop::get(Operation *op) {
  if (!is(op))
    return refuse("the target is not an 'scf.for' or an 'affine.for'");
  CountedLoop loop(op);
  if (loop.getIndexWidth() < 2 || loop.getIndexWidth() > 64)
    return refuse("the induction variable must have 2 to 64 bits")
        .note(op, "this is the loop");
  std::optional<APInt> step = loop.getConstantStep();
  if (step && (step->isZero() || (!loop.isUnsigned() && step->isNegative())))
    return refuse("the step is not positive").note(op, "this is the loop");
  SmallVector<Value> operands;
  if (auto affineLoop = dyn_cast<affine::AffineForOp>(op))
    if (hasHugeConstant(composeBounds(affineLoop, operands)))
      return refuse("a constant in the bounds is beyond 2^60")
          .note(op, "this is the loop");
  return loop;
}

unsigned CountedLoop::getHeight(Operation *op, unsigned limit) {
  unsigned own = isa<LoopLikeOpInterface>(op), height = own;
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

bool CountedLoop::isUnsigned() const {
  return !isAffine() && cast<scf::ForOp>(op).getUnsignedCmp();
}

unsigned CountedLoop::getIndexWidth() const {
  return ConstantIntRanges::getStorageBitwidth(getIndex().getType());
}

std::optional<APInt> CountedLoop::getConstantStep() const {
  if (auto loop = dyn_cast<affine::AffineForOp>(op))
    return loop.getStep();
  APInt step;
  if (matchPattern(cast<scf::ForOp>(op).getStep(), m_ConstantInt(&step)))
    return step;
  return std::nullopt;
}

AffineBounds CountedLoop::getAffineBounds() const {
  auto loop = cast<affine::AffineForOp>(op);
  AffineBounds bounds;
  AffineMap map = composeBounds(loop, bounds.operands);
  bounds.dimCount = map.getNumDims();
  size_t lowerCount = loop.getLowerBoundMap().getNumResults();
  for (auto [position, bound] : llvm::enumerate(map.getResults())) {
    bool isLower = position < lowerCount;
    SmallVector<AffineExpr> &kept = isLower ? bounds.lower : bounds.upper;
    bool isNew = true;
    for (AffineExpr &rival : kept) {
      if (std::optional<int64_t> distance = bounds.getDistance(bound, rival)) {
        isNew = false;
        if ((*distance > 0) == isLower)
          rival = bound;
      }
    }
    if (isNew)
      kept.push_back(bound);
  }
  return bounds;
}

/// How far the upper bound is above the lower, or 0 if it is below.
static std::optional<uint64_t> getSpan(scf::ForOp loop) {
  Value lower = loop.getLowerBound(), upper = loop.getUpperBound();
  APInt from, to;
  if (lower == upper)
    return 0;
  if (matchPattern(lower, m_ConstantInt(&from)) &&
      matchPattern(upper, m_ConstantInt(&to))) {
    bool runs = loop.getUnsignedCmp() ? from.ult(to) : from.slt(to);
    return runs ? (to - from).getZExtValue() : 0;
  }
  // Only arithmetic on signed indices is taken not to wrap.
  if (loop.getUnsignedCmp() || !lower.getType().isIndex())
    return std::nullopt;
  if (auto sum = upper.getDefiningOp<arith::AddIOp>())
    for (unsigned side : {0, 1})
      if (sum->getOperand(side) == lower &&
          matchPattern(sum->getOperand(1 - side), m_ConstantInt(&to)))
        return std::max<int64_t>(to.getSExtValue(), 0);
  if (!upper.getDefiningOp<affine::AffineApplyOp>())
    return std::nullopt;
  MLIRContext *context = loop.getContext();
  AffineMap map = AffineMap::get(
      0, 2, getAffineSymbolExpr(1, context) - getAffineSymbolExpr(0, context));
  SmallVector<Value> operands{lower, upper};
  affine::fullyComposeAffineMapAndOperands(&map, &operands);
  affine::canonicalizeMapAndOperands(&map, &operands);
  map = simplifyAffineMap(map);
  if (!map.isSingleConstant())
    return std::nullopt;
  return std::max<int64_t>(map.getSingleConstantResult(), 0);
}

TripCount CountedLoop::getTripCount() const {
  std::optional<uint64_t> span;
  bool isExact = true;
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    span = getSpan(loop);
  } else {
    AffineBounds bounds = getAffineBounds();
    isExact = bounds.lower.size() == 1 && bounds.upper.size() == 1;
    for (AffineExpr lower : bounds.lower)
      for (AffineExpr upper : bounds.upper)
        if (std::optional<int64_t> distance = bounds.getDistance(upper, lower))
          span = std::min<uint64_t>(span.value_or(UINT64_MAX),
                                    std::max<int64_t>(*distance, 0));
  }
  if (!span)
    return {};
  if (*span == 0 || (*span == 1 && isExact))
    return {span, span};
  std::optional<APInt> step = getConstantStep();
  if (!step)
    return {std::nullopt, span};
  uint64_t trips = llvm::divideCeil(*span, step->getZExtValue());
  return {isExact ? std::optional(trips) : std::nullopt, trips};
}

CountedLoop CountedLoop::createEmptyTwin(OpBuilder &builder,
                                         const IRMapping &mapping,
                                         ValueRange inits) const {
  SmallVector<Value> controls;
  for (Value control : getControls())
    controls.push_back(mapping.lookupOrDefault(control));
  Operation *twin;
  if (auto loop = dyn_cast<affine::AffineForOp>(op)) {
    size_t lowerCount = loop.getLowerBoundOperands().size();
    twin = affine::AffineForOp::create(
        builder, op->getLoc(), ValueRange(controls).take_front(lowerCount),
        loop.getLowerBoundMap(), ValueRange(controls).drop_front(lowerCount),
        loop.getUpperBoundMap(), loop.getStepAsInt(), inits, buildEmptyBody);
  } else {
    twin = scf::ForOp::create(builder, op->getLoc(), controls[0], controls[1],
                              controls[2], inits, buildEmptyBody, isUnsigned());
  }
  twin->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  return CountedLoop(twin);
}

void CountedLoop::createYield(OpBuilder &builder, ValueRange values) const {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(getBody());
  if (isAffine())
    affine::AffineYieldOp::create(builder, op->getLoc(), values);
  else
    scf::YieldOp::create(builder, op->getLoc(), values);
}

} // namespace tenon
