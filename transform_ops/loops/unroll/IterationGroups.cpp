#include "tenon/transform_ops/loops/unroll/IterationGroups.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IntegerSet.h"

using namespace mlir;

namespace tenon {

void GroupOptions::read(OptionReader &reader) {
  reader.read("factor", factor);
  reader.read("fully", fully);
  reader.read("budget", budget);
  if (factor && fully)
    reader.reject("factor", "cannot be given with 'fully'");
}

/// Whether a group's step is a positive value of the induction variable's type.
/// A step that is not constant is checked again at run time.
bool IterationGroups::isGroupStepValid() const {
  std::optional<APInt> step = loop.getConstantStep();
  uint64_t limit = llvm::maxIntN(loop.getIndexWidth());
  return (step ? step->getZExtValue() : 1) <= limit / size;
}

Verdict<IterationGroups> IterationGroups::plan(Operation *target,
                                               const GroupOptions &options,
                                               int64_t defaultFactor) {
  Verdict<CountedLoop> loop = CountedLoop::get(target);
  if (loop.isRefused())
    return loop.takeRefusal();
  int64_t factor = options.factor.value_or(defaultFactor);
  if (factor < 1)
    return refuse("the factor is {0}, and must be at least 1", factor);

  IterationGroups groups(*loop);
  TripCount trips = groups.trips;
  if (options.fully && !trips.exact)
    return refuse("'fully' needs a trip count that is a constant");
  groups.size = std::min<uint64_t>(options.fully ? INT64_MAX : factor,
                                   trips.max.value_or(INT64_MAX));
  groups.isOnlyGroup = trips.exact == uint64_t(groups.size);
  if (!groups.isOnlyGroup && groups.size > 1 && !groups.isGroupStepValid()) {
    if (!trips.exact)
      return refuse("{0} times the step does not fit the loop's type {1}",
                    groups.size, loop->getIndex().getType());
    // The range of the type has no room for more than two such groups.
    groups.size = std::min<uint64_t>(*trips.exact, INT64_MAX);
    groups.isOnlyGroup = true;
  }

  int64_t opCount = 0;
  loop->getBody()->walk([&](Operation *) { ++opCount; });
  if (groups.size > 1 && groups.size > options.budget / opCount)
    return refuse("{0} copies of a body of {1} ops are past the budget of {2} "
                  "ops; 'budget' raises it",
                  groups.size, opCount, options.budget);
  return groups;
}

Value IterationGroups::createInteger(OpBuilder &builder, uint64_t value) const {
  APInt wrapped = APInt(64, value).trunc(loop.getIndexWidth());
  return arith::ConstantOp::create(
      builder, loop->getLoc(),
      builder.getIntegerAttr(loop.getIndex().getType(), wrapped));
}

Value IterationGroups::createFirstIndex(OpBuilder &builder) const {
  if (!loop.isAffine())
    return cast<scf::ForOp>(loop.getOperation()).getLowerBound();
  AffineBounds bounds = loop.getAffineBounds();
  return getValueOrCreateConstantIndexOp(
      builder, loop->getLoc(),
      affine::makeComposedFoldedAffineApply(
          builder, loop->getLoc(), bounds.getMap(bounds.lower.front()),
          getAsOpFoldResult(bounds.operands)));
}

IterationGroups::Values IterationGroups::createIndices(OpBuilder &builder,
                                                       Value first) const {
  Values indices(size, first);
  if (loop.getIndex().use_empty())
    return indices;
  Location loc = loop->getLoc();
  std::optional<APInt> step = loop.getConstantStep();
  std::optional<int64_t> start = getConstantIntValue(first);
  for (int64_t copy = 1; copy < size; ++copy) {
    uint64_t offset = step ? copy * step->getZExtValue() : 0;
    if (!step)
      indices[copy] = arith::AddIOp::create(builder, loc, indices[copy - 1],
                                            loop.getControls().back());
    else if (start)
      indices[copy] = createInteger(builder, *start + offset);
    else if (loop.isAffine())
      indices[copy] = affine::AffineApplyOp::create(
          builder, loc,
          AffineMap::get(1, 0, builder.getAffineDimExpr(0) + offset), first);
    else
      indices[copy] = arith::AddIOp::create(builder, loc, first,
                                            createInteger(builder, offset));
  }
  return indices;
}

CountedLoop IterationGroups::createScfMain(OpBuilder &builder,
                                           ValueRange inits) {
  ImplicitLocOpBuilder b(loop->getLoc(), builder);
  ValueRange controls = loop.getControls();
  Value lower = controls[0], upper = controls[1], step = controls[2];
  std::optional<APInt> knownStep = loop.getConstantStep();
  Value groupStep;
  if (knownStep) {
    groupStep = createInteger(b, size * knownStep->getZExtValue());
  } else {
    // Where the product overflows, the remainder runs every iteration.
    Value factor = createInteger(b, size);
    Value product = arith::MulIOp::create(b, step, factor);
    Value isExact =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                              arith::DivSIOp::create(b, product, factor), step);
    Value isPositive = arith::CmpIOp::create(b, arith::CmpIPredicate::sgt, step,
                                             createInteger(b, 0));
    Value fits = arith::AndIOp::create(b, isExact, isPositive);
    groupStep = arith::SelectOp::create(b, fits, product, factor);
    upper = arith::SelectOp::create(b, fits, upper, lower);
  }

  if (trips.exact && *trips.exact % size == 0) {
    scfGroupsEnd = upper;
  } else if (trips.exact) {
    uint64_t span = *trips.exact / size * size * knownStep->getZExtValue();
    std::optional<int64_t> start = getConstantIntValue(lower);
    scfGroupsEnd =
        start ? createInteger(b, *start + span)
              : arith::AddIOp::create(b, lower, createInteger(b, span));
  } else {
    // The span may not fit as a signed value, but it does as an unsigned one.
    Value end = loop.isUnsigned()
                    ? b.createOrFold<arith::MaxUIOp>(upper, lower)
                    : b.createOrFold<arith::MaxSIOp>(upper, lower);
    Value span = b.createOrFold<arith::SubIOp>(end, lower);
    scfGroupsEnd = arith::SubIOp::create(
        b, end, arith::RemUIOp::create(b, span, groupStep));
  }
  return CountedLoop(scf::ForOp::create(b, lower, scfGroupsEnd, groupStep,
                                        inits, buildEmptyBody,
                                        loop.isUnsigned()));
}

/// The first index from `lower` on that starts no whole group below `upper`.
AffineExpr IterationGroups::getGroupsEnd(AffineExpr lower,
                                         AffineExpr upper) const {
  int64_t step = loop.getConstantStep()->getSExtValue();
  return lower +
         (upper - lower + step - 1).floorDiv(step * size) * (step * size);
}

CountedLoop IterationGroups::createAffineMain(OpBuilder &builder,
                                              ValueRange inits) const {
  AffineBounds bounds = loop.getAffineBounds();
  int64_t step = loop.getConstantStep()->getSExtValue();
  for (AffineExpr &upper : bounds.upper)
    upper = trips.exact ? getGroupsEnd(bounds.lower.front(), upper)
                        : upper - (size - 1) * step;
  Values lowerOperands = bounds.operands, upperOperands = bounds.operands;
  AffineMap lower = bounds.getMap(bounds.lower);
  AffineMap upper = bounds.getMap(bounds.upper);
  affine::canonicalizeMapAndOperands(&lower, &lowerOperands);
  affine::canonicalizeMapAndOperands(&upper, &upperOperands);
  return CountedLoop(affine::AffineForOp::create(
      builder, loop->getLoc(), lowerOperands, lower, upperOperands, upper,
      step * size, inits, buildEmptyBody));
}

IterationGroups::Values IterationGroups::buildMain(OpBuilder &builder,
                                                   ValueRange inits,
                                                   GroupBuilder buildGroup,
                                                   Produced &produced) {
  if (size == 0)
    return inits;
  if (isOnlyGroup)
    return buildGroup(createIndices(builder, createFirstIndex(builder)), inits);
  CountedLoop main = loop.isAffine() ? createAffineMain(builder, inits)
                                     : createScfMain(builder, inits);
  main->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  produced.add(0, main);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(main.getBody());
  main.createYield(builder, buildGroup(createIndices(builder, main.getIndex()),
                                       main.getCarried()));
  return ValueRange(main->getResults());
}

Operation *IterationGroups::cloneLoop(OpBuilder &builder, ValueRange inits,
                                      Produced &produced) const {
  Operation *copy = builder.clone(*loop.getOperation());
  copy->setOperands(loop.getControls().size(), inits.size(), inits);
  produced.add(1, copy);
  return copy;
}

/// The remainder starts at the least of the groups' ends, which no affine lower
/// bound can say. So each upper bound gets a loop, and at most one of them
/// runs.
IterationGroups::Values IterationGroups::buildAffineRemainder(
    OpBuilder &builder, const AffineBounds &bounds, AffineExpr lower,
    ValueRange inits, Produced &produced) const {
  Values carried = inits;
  SmallVector<AffineExpr> uppers = bounds.upper;
  for (AffineExpr upper : bounds.upper) {
    AffineExpr start = getGroupsEnd(lower, upper);
    if (bounds.getDistance(upper, start).value_or(1) <= 0)
      continue;
    SmallVector<AffineExpr> lowers{start};
    if (bounds.getDistance(start, lower).value_or(-1) < 0)
      lowers.push_back(lower);
    auto rest =
        cast<affine::AffineForOp>(cloneLoop(builder, carried, produced));
    Values operands = bounds.operands;
    AffineMap map = bounds.getMap(lowers);
    affine::canonicalizeMapAndOperands(&map, &operands);
    rest.setLowerBound(operands, map);
    operands = bounds.operands;
    map = bounds.getMap(uppers);
    affine::canonicalizeMapAndOperands(&map, &operands);
    rest.setUpperBound(operands, map);
    uppers.push_back(start);
    carried = ValueRange(rest.getResults());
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

IterationGroups::Values IterationGroups::buildRemainder(OpBuilder &builder,
                                                        ValueRange inits,
                                                        Produced &produced) {
  if (isOnlyGroup || (trips.exact && *trips.exact % size == 0))
    return inits;
  if (!loop.isAffine()) {
    auto rest = cast<scf::ForOp>(cloneLoop(builder, inits, produced));
    rest.setLowerBound(scfGroupsEnd);
    return ValueRange(rest.getResults());
  }
  AffineBounds bounds = loop.getAffineBounds();
  if (bounds.lower.size() == 1)
    return buildAffineRemainder(builder, bounds, bounds.lower.front(), inits,
                                produced);

  Location loc = loop->getLoc();
  Values carried = inits;
  for (auto [position, lower] : llvm::enumerate(bounds.lower)) {
    auto branch = affine::AffineIfOp::create(
        builder, loc, inits.getTypes(), getGreatestSet(bounds, position),
        bounds.operands, /*withElseRegion=*/!inits.empty());
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(branch.getThenBlock());
    Values results =
        buildAffineRemainder(builder, bounds, lower, carried, produced);
    if (inits.empty())
      continue;
    affine::AffineYieldOp::create(builder, loc, results);
    builder.setInsertionPointToStart(branch.getElseBlock());
    affine::AffineYieldOp::create(builder, loc, carried);
    carried = ValueRange(branch.getResults());
  }
  return carried;
}

} // namespace tenon
