// The groups of an `affine.for`, whose bounds must stay affine and not
// overflow.

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/IntegerSet.h"
#include "tenon/transform_ops/loops/unroll/IterationGroups.h"

using namespace mlir;

namespace tenon {

using Values = IterationGroups::Values;

/// The first index from `lower` on that starts no whole group below `upper`.
AffineExpr IterationGroups::getGroupsEnd(AffineExpr lower,
                                         AffineExpr upper) const {
  int64_t step = loop.getConstantStep()->getSExtValue();
  return lower +
         (upper - lower + step - 1).floorDiv(step * size) * (step * size);
}

/// The remainder starts at the least of the groups' ends, which no affine lower
/// bound can say. So each upper bound gets a loop, and at most one of them
/// runs.
Values IterationGroups::buildAffineRemainder(Output &out,
                                             const AffineBounds &bounds,
                                             AffineExpr lower,
                                             ValueRange inits) const {
  Values carried = inits;
  SmallVector<AffineExpr> uppers = bounds.upper;
  for (AffineExpr upper : bounds.upper) {
    AffineExpr start = getGroupsEnd(lower, upper);
    if (bounds.getDistance(upper, start).value_or(1) <= 0)
      continue;
    SmallVector<AffineExpr> lowers{start};
    if (bounds.getDistance(start, lower).value_or(-1) < 0)
      lowers.push_back(lower);
    CountedLoop rest = cloneLoop(out, carried);
    rest.setBounds(bounds.apply(lowers), bounds.apply(uppers));
    uppers.push_back(start);
    carried = ValueRange(rest->getResults());
  }
  return carried;
}

/// Where lower bound number `chosen` is the first of the greatest.
static IntegerSet getGreatestSet(const AffineBounds &bounds, size_t chosen) {
  SmallVector<AffineExpr> margins;
  for (auto [position, rival] : llvm::enumerate(bounds.lower))
    if (position != chosen)
      margins.push_back(bounds.lower[chosen] - rival - (position < chosen));
  return IntegerSet::get(bounds.dimCount,
                         bounds.operands.size() - bounds.dimCount, margins,
                         SmallVector<bool>(margins.size(), false));
}

/// Where every bound is from -2^61 to below 2^61. Nothing in it can overflow.
static IntegerSet getModestSet(const AffineBounds &bounds) {
  SmallVector<AffineExpr> margins;
  for (AffineExpr bound :
       llvm::concat<const AffineExpr>(bounds.lower, bounds.upper)) {
    AffineExpr top = bound.floorDiv(int64_t(1) << 61);
    if (!isa<AffineConstantExpr>(bound))
      margins.append({top + 1, -top});
  }
  return IntegerSet::get(bounds.dimCount,
                         bounds.operands.size() - bounds.dimCount, margins,
                         SmallVector<bool>(margins.size(), false));
}

/// Without `buildElse`, the results are `otherwise` where `set` does not hold.
static Values createAffineIf(OpBuilder &builder, Location loc, IntegerSet set,
                             ValueRange operands, ValueRange otherwise,
                             function_ref<Values()> buildThen,
                             function_ref<Values()> buildElse = nullptr) {
  auto branch =
      affine::AffineIfOp::create(builder, loc, otherwise.getTypes(), set,
                                 operands, buildElse || !otherwise.empty());
  OpBuilder::InsertionGuard guard(builder);
  auto fill = [&](Block *block, function_ref<Values()> build) {
    builder.setInsertionPointToStart(block);
    Values results = build ? build() : Values(otherwise);
    if (!results.empty())
      affine::AffineYieldOp::create(builder, loc, results);
  };
  fill(branch.getThenBlock(), buildThen);
  if (branch.hasElse())
    fill(branch.getElseBlock(), buildElse);
  return ValueRange(branch.getResults());
}

Values IterationGroups::buildAffineLoops(Output &out,
                                         const AffineBounds &bounds) const {
  int64_t step = loop.getConstantStep()->getSExtValue();
  SmallVector<AffineExpr> ends = bounds.upper;
  if (trips.exact && bounds.lower.size() == 1)
    for (AffineExpr &end : ends)
      end = getGroupsEnd(bounds.lower.front(), end);
  else if (hasRemainder())
    for (AffineExpr &end : ends)
      end = end - (size - 1) * step;
  Values carried =
      buildMain(out, {bounds.apply(bounds.lower),
                      bounds.apply(ends),
                      {out.builder.getConstantAffineMap(step * size), {}}});
  if (!hasRemainder())
    return carried;
  if (bounds.lower.size() == 1)
    return buildAffineRemainder(out, bounds, bounds.lower.front(), carried);
  for (size_t chosen : llvm::seq(bounds.lower.size()))
    carried = createAffineIf(out.builder, loop->getLoc(),
                             getGreatestSet(bounds, chosen), bounds.operands,
                             carried, [&] {
                               return buildAffineRemainder(
                                   out, bounds, bounds.lower[chosen], carried);
                             });
  return carried;
}

Values IterationGroups::buildAffine(Output &out) const {
  AffineBounds bounds = AffineBounds::of(loop);
  int64_t step = loop.getConstantStep()->getSExtValue();
  // What `arith` computes from symbols is a symbol.
  Region *scope = affine::getAffineScope(loop);
  bool canCompute = llvm::all_of(loop.getControls(), [&](Value control) {
    return affine::isValidSymbol(control, scope);
  });
  if (trips.exact || !hasRemainder() ||
      bounds.haveRoom(step * size, step - 1, /*isQuick=*/canCompute))
    return buildAffineLoops(out, bounds);
  if (canCompute)
    return buildComputed(out);
  return createAffineIf(
      out.builder, loop->getLoc(), getModestSet(bounds), bounds.operands,
      loop.getInits(), [&] { return buildAffineLoops(out, bounds); },
      [&]() -> Values {
        return ValueRange(cloneLoop(out, loop.getInits())->getResults());
      });
}

} // namespace tenon
