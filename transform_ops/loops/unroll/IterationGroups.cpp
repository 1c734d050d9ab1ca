#include "tenon/transform_ops/loops/unroll/IterationGroups.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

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
  uint64_t limit = llvm::maxIntN(loop.isAffine() ? 61 : loop.getIndexWidth());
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
  if (options.fully && !trips.ifEntered)
    return refuse("'fully' needs a trip count that is a constant");
  groups.size = std::min<uint64_t>(options.fully ? INT64_MAX : factor,
                                   trips.max.value_or(INT64_MAX));
  groups.isOnlyGroup = trips.ifEntered == uint64_t(groups.size);
  bool isTooLong =
      !groups.isOnlyGroup && groups.size > 1 && !groups.isGroupStepValid();
  if (isTooLong && trips.ifEntered) {
    // The range of the type has room for only a few such groups.
    groups.size = std::min<uint64_t>(*trips.ifEntered, INT64_MAX);
    groups.isOnlyGroup = true;
  }

  int64_t opCount = 0;
  loop->getBody()->walk([&](Operation *) { ++opCount; });
  if (groups.size > 1 && groups.size > options.budget / opCount)
    return refuse("{0} copies of a body of {1} ops are past the budget of {2} "
                  "ops; 'budget' raises it",
                  groups.size, opCount, options.budget);
  if (isTooLong && !trips.ifEntered)
    return refuse("{0} times the step does not fit the loop's type {1}",
                  groups.size, loop->getIndex().getType());
  return groups;
}

Value IterationGroups::createInteger(OpBuilder &builder, uint64_t value) const {
  APInt wrapped = APInt(64, value).trunc(loop.getIndexWidth());
  return arith::ConstantOp::create(
      builder, loop->getLoc(),
      builder.getIntegerAttr(loop.getIndex().getType(), wrapped));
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
                                            loop.createStep(builder));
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

IterationGroups::Values IterationGroups::buildOnlyGroup(Output &out) const {
  OpBuilder &builder = out.builder;
  Value lower = loop.createLower(builder);
  auto buildAll = [&] {
    return out.buildGroup(createIndices(builder, lower), loop.getInits());
  };
  if (trips.exact)
    return buildAll();
  // The upper bound may have wrapped to below the lower one.
  Location loc = loop->getLoc();
  Value upper = loop.createUpper(builder);
  Value isEntered = arith::CmpIOp::create(
      builder, loc,
      loop.isUnsigned() ? arith::CmpIPredicate::ult : arith::CmpIPredicate::slt,
      lower, upper);
  bool hasResults = loop->getNumResults() > 0;
  auto branch =
      scf::IfOp::create(builder, loc, loop->getResultTypes(), isEntered,
                        /*addThenBlock=*/true, hasResults);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(builder, loc, buildAll());
  if (hasResults) {
    builder.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(builder, loc, loop.getInits());
  }
  return ValueRange(branch.getResults());
}

IterationGroups::Values
IterationGroups::buildMain(Output &out, const CountedRange &range) const {
  OpBuilder &builder = out.builder;
  CountedLoop main = loop.createEmpty(builder, range, loop.getInits());
  out.produced.add(0, main);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(main.getBody());
  main.createYield(builder,
                   out.buildGroup(createIndices(builder, main.getIndex()),
                                  main.getCarried()));
  return ValueRange(main->getResults());
}

CountedLoop IterationGroups::cloneLoop(Output &out, ValueRange inits) const {
  Operation *copy = out.builder.clone(*loop.getOperation());
  copy->setOperands(loop.getControls().size(), inits.size(), inits);
  out.produced.add(1, copy);
  return CountedLoop(copy);
}

IterationGroups::Values IterationGroups::buildComputed(Output &out) const {
  ImplicitLocOpBuilder b(loop->getLoc(), out.builder);
  Value lower = loop.createLower(b), upper = loop.createUpper(b), end = upper;
  std::optional<APInt> knownStep = loop.getConstantStep();
  Value groupStep;
  if (knownStep) {
    groupStep = createInteger(b, size * knownStep->getZExtValue());
  } else {
    // Where the product overflows, the remainder runs every iteration.
    Value step = loop.createStep(b), factor = createInteger(b, size);
    Value product = arith::MulIOp::create(b, step, factor);
    Value isExact =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                              arith::DivSIOp::create(b, product, factor), step);
    Value isPositive = arith::CmpIOp::create(b, arith::CmpIPredicate::sgt, step,
                                             createInteger(b, 0));
    Value fits = arith::AndIOp::create(b, isExact, isPositive);
    groupStep = arith::SelectOp::create(b, fits, product, factor);
    end = arith::SelectOp::create(b, fits, upper, lower);
  }

  if (hasRemainder() && trips.exact) {
    uint64_t span = *trips.exact / size * size * knownStep->getZExtValue();
    std::optional<int64_t> start = getConstantIntValue(lower);
    end = start ? createInteger(b, *start + span)
                : arith::AddIOp::create(b, lower, createInteger(b, span));
  } else if (hasRemainder()) {
    // The span may not fit as a signed value, but it does as an unsigned one.
    end = loop.isUnsigned() ? b.createOrFold<arith::MaxUIOp>(end, lower)
                            : b.createOrFold<arith::MaxSIOp>(end, lower);
    Value span = b.createOrFold<arith::SubIOp>(end, lower);
    // The flag lets the analyses see that whole groups end within the bounds.
    end = arith::SubIOp::create(
        b, end, arith::RemUIOp::create(b, span, groupStep),
        loop.isUnsigned() ? arith::IntegerOverflowFlags::none
                          : arith::IntegerOverflowFlags::nsw);
  }
  CountedRange range{lower, end, groupStep, loop.isUnsigned()};
  if (loop.isAffine()) {
    range.lower = loop.getRange().lower;
    range.step = getAsOpFoldResult(groupStep);
  }
  Values results = buildMain(out, range);
  if (!hasRemainder())
    return results;
  CountedLoop rest = cloneLoop(out, results);
  rest.setBounds(end, upper);
  return ValueRange(rest->getResults());
}

IterationGroups::Values IterationGroups::build(OpBuilder &builder,
                                               GroupBuilder buildGroup,
                                               Produced &produced) const {
  Output out{builder, buildGroup, produced};
  if (size == 0)
    return loop.getInits();
  if (isOnlyGroup)
    return buildOnlyGroup(out);
  return loop.isAffine() ? buildAffine(out) : buildComputed(out);
}

} // namespace tenon
