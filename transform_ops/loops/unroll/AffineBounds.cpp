#include "tenon/transform_ops/loops/unroll/AffineBounds.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "tenon/analysis/index/Bounds.h"

using namespace mlir;

namespace tenon {

constexpr int maxComposedTerms = 64;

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

AppliedMap AffineBounds::apply(ArrayRef<AffineExpr> results) const {
  AppliedMap bound(getMap(results), operands);
  affine::canonicalizeMapAndOperands(&bound.map, &bound.operands);
  return bound;
}

bool AffineBounds::haveRoom(int64_t below, int64_t above, bool isQuick) const {
  IndexAlgebra algebra;
  std::optional<Bounds> bounds;
  if (!isQuick)
    bounds.emplace();
  auto read = [&](ArrayRef<AffineExpr> results) {
    AppliedMap bound(AffineMap::get(dimCount, operands.size() - dimCount,
                                    results, results[0].getContext()),
                     operands);
    return bounds ? bounds->of(bound) : algebra.of(bound);
  };
  auto fits = [&](const LinearForm &form, int64_t least, int64_t greatest) {
    if (!bounds)
      return Interval{LinearForm::Number(least), LinearForm::Number(greatest)}
          .contains(algebra.getInterval(form));
    return bounds->isNonNegative(form - least) &&
           bounds->isNonNegative(LinearForm(greatest) - form);
  };
  SmallVector<LinearForm, 2> lowers = read(lower), uppers = read(upper);
  for (const LinearForm &start : lowers)
    for (const LinearForm &rival : lowers)
      if (!fits(rival - start, INT64_MIN, INT64_MAX))
        return false;
  lowers.push_back(0);
  for (const LinearForm &end : uppers)
    for (const LinearForm &start : lowers)
      if (!fits(end - start, INT64_MIN + below, INT64_MAX - above))
        return false;
  return true;
}

/// Counts down `budget` for each term that composing `applied` would give. A
/// chain of maps that each use their operand twice doubles them at every step.
static bool isShort(const AppliedMap &applied, int &budget) {
  auto visit = [&](AffineExpr part) {
    Value operand;
    if (auto dim = dyn_cast<AffineDimExpr>(part))
      operand = applied.operands[dim.getPosition()];
    else if (auto symbol = dyn_cast<AffineSymbolExpr>(part))
      operand =
          applied.operands[applied.map.getNumDims() + symbol.getPosition()];
    auto apply =
        operand ? operand.getDefiningOp<affine::AffineApplyOp>() : nullptr;
    return --budget >= 0 && (!apply || isShort(*AppliedMap::of(apply), budget))
               ? WalkResult::advance()
               : WalkResult::interrupt();
  };
  return llvm::none_of(applied.map.getResults(), [&](AffineExpr result) {
    return result.walk(visit).wasInterrupted();
  });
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
  // An operand that no result uses would be composed too.
  affine::canonicalizeMapAndOperands(&map, &operands);
  if (int budget = maxComposedTerms; isShort({map, operands}, budget))
    affine::fullyComposeAffineMapAndOperands(&map, &operands);
  affine::canonicalizeMapAndOperands(&map, &operands);
  return map;
}

AffineBounds AffineBounds::of(CountedLoop affineLoop) {
  auto loop = cast<affine::AffineForOp>(affineLoop.getOperation());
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

} // namespace tenon
