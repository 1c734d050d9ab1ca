#include "tenon/transform_ops/cpu/kernels/ReductionBuilder.h"

#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/transform_ops/cpu/kernels/DotStep.h"
#include "tenon/transform_ops/cpu/nest/Combiner.h"
#include "tenon/transform_ops/cpu/nest/DotProduct.h"

using namespace mlir;

namespace tenon::cpu {

/// Independent sums that keep the adders busy, and the most for one result.
constexpr int64_t sumsInFlight = 8;
constexpr int64_t maxWays = 4;
/// The steps of inner loops that are written out.
constexpr int64_t maxUnrolledSteps = 4;
/// The same for the parts of a stored element, such as the nibbles of a word.
constexpr int64_t maxUnrolledParts = 8;
constexpr int maxLoopSplits = 3;

namespace {

class ReductionBuilder {
public:
  ReductionBuilder(ElementBuilder &elements, const KernelPlan &plan,
                   const Member &member, ArrayRef<Register> registers,
                   RegisterSelector select);
  Carried build();

  LoopBuilder loopBuilder;
  /// Whether a script should unroll the innermost loops.
  bool repaysUnrolling = true;

private:
  /// A sum in the making: a register, or one lane of one.
  struct Slot {
    size_t index;
    std::optional<int64_t> lane;
    Indices loops;
  };

  int64_t findPeriod(AffineExpr variable, const Substitution &splits) const;
  void splitLoops();
  void chooseOrder();
  void findGroupFactor();
  Carried buildLevel(size_t level, Carried sums);
  Carried buildGroup(size_t level, Carried sums);
  Carried addDots(Carried sums);
  Carried buildInnermost(AffineExpr start, AffineExpr count, Carried sums);
  void addTerms(const Lanes *terms, int64_t way, Carried &sums);
  Value combine(Value sum, Value term);
  SmallVector<Value> foldLanes(SmallVector<Value> vectors);
  Carried finish(const Carried &starts, Carried sums);

  ElementBuilder &elements;
  RewriterBase &rewriter;
  IndexSpace &space;
  const KernelPlan &plan;
  const Member &member;
  ArrayRef<Register> registers;
  RegisterSelector select;
  /// The member's loops in terms of `levels`, which run from outer to inner.
  Indices loops, levels;
  Substitution steps;
  /// Only where the order of the terms changes.
  std::optional<Combiner> combiner;
  bool isAcross = false;
  /// The lanes of a vector of terms, and how many sums each slot has.
  int64_t termLanes = 1, ways = 1;
  SmallVector<Slot> slots;
  /// The product, if the last level is the terms of one dot instruction.
  Operation *dot = nullptr;
  /// The input that scales the sum of the levels from `groupLevel` on.
  OpOperand *groupFactor = nullptr;
  size_t groupLevel = 0;
  bool isInGroup = false;
};

} // namespace

ReductionBuilder::ReductionBuilder(ElementBuilder &elements,
                                   const KernelPlan &plan, const Member &member,
                                   ArrayRef<Register> registers,
                                   RegisterSelector select)
    : loopBuilder(elements.rewriter, member.op->getLoc(), elements.space),
      elements(elements), rewriter(elements.rewriter), space(elements.space),
      plan(plan), member(member), registers(registers), select(select) {}

/// The least number that a load divides the variable by, and that divides the
/// loop too; or 0.
int64_t ReductionBuilder::findPeriod(AffineExpr variable,
                                     const Substitution &splits) const {
  int64_t least = 0;
  for (const Reads::Load *load : plan.reads.getLoads(member.op))
    for (AffineExpr index : space.substitute(load->access.indices, splits))
      index.walk([&](AffineExpr part) {
        if (part.getKind() != AffineExprKind::FloorDiv &&
            part.getKind() != AffineExprKind::Mod)
          return;
        AffineExpr dividend = cast<AffineBinaryOpExpr>(part).getLHS();
        int64_t period = getStatic(cast<AffineBinaryOpExpr>(part).getRHS());
        if (period > 1 && (!least || period < least) &&
            space.getSlope(dividend, variable) == 1 &&
            space.getDivisor(space.simplify(dividend - variable)) % period ==
                0 &&
            space.getDivisor(space.getCount(variable)) % period == 0)
          least = period;
      });
  return least;
}

/// A loop over a reshaped or blocked operand becomes one for each of the
/// operand's dimensions, so that no step divides.
void ReductionBuilder::splitLoops() {
  Substitution splits;
  for (AffineExpr variable : member.getReductionLoops()) {
    size_t outer = levels.size();
    levels.push_back(variable);
    splits[variable] = variable;
    for (int split = 0; split < maxLoopSplits; ++split) {
      AffineExpr whole = levels[outer];
      int64_t period = findPeriod(whole, splits);
      if (!period)
        break;
      AffineExpr part = space.addVariable(space.constant(period));
      levels[outer] = space.addVariable(space.getCount(whole).floorDiv(period));
      levels.insert(levels.begin() + outer + 1, part);
      splits[variable] =
          splits[variable].replace(whole, levels[outer] * period + part);
    }
  }
  loops = space.substitute(member.loops, splits);
}

void ReductionBuilder::chooseOrder() {
  bool reassociate = plan.liberties.reassociate;
  isAcross = sumsAcrossLanes(plan.nest, plan.reads, member, reassociate);
  for (auto [index, at] : llvm::enumerate(registers)) {
    Indices placed = space.substitute(loops, at.position);
    int64_t active = getStatic(at.lanes.active);
    if (!isAcross)
      slots.push_back({index, std::nullopt, placed});
    else
      for (int64_t lane : llvm::seq(active > 0 ? active : at.lanes.width))
        slots.push_back({index, lane, at.lanes.pick(placed, lane, space)});
  }
  Verdict<Combiner> found = findCombiner(member.op, reassociate);
  if (llvm::all_of(registers,
                   [](const Register &at) { return at.lanes.width > 1; }) &&
      !isAcross && !levels.empty() && levels.back() == member.loops.back())
    dot = findDotProduct(member.op);
  if (levels.empty() || found.isRefused() || dot)
    return;
  if (found->term.getDefiningOp<arith::MulFOp>() &&
      found->term.getDefiningOp()->hasAttr(groupFactorName) && !isAcross) {
    combiner = *found;
    return findGroupFactor();
  }
  int64_t terms = space.getRange(space.getCount(levels.back())).max;
  if (isAcross)
    termLanes = std::min<int64_t>(countLanes(plan.nest, plan.vectorBytes),
                                  llvm::bit_floor<uint64_t>(terms | 1));
  // The whole tile decides, so that a row's sum does not depend on its place.
  int64_t sums =
      plan.tile.rows * plan.tile.columns / (isAcross ? 1 : plan.tile.lanes);
  while (ways < maxWays && 2 * ways * sums <= sumsInFlight &&
         8 * ways * termLanes <= terms)
    ways *= 2;
  if (isAcross || ways > 1 ||
      isa<arith::MaxNumFOp, arith::MinNumFOp>(found->op))
    combiner = *found;
}

void ReductionBuilder::findGroupFactor() {
  auto product = combiner->term.getDefiningOp<arith::MulFOp>();
  auto factor = dyn_cast<BlockArgument>(product.getRhs());
  if (!factor || factor.getOwner() != member.op.getBlock())
    return;
  OpOperand &input = member.op->getOpOperand(factor.getArgNumber());
  Indices indices = accessOperand(input, loops, space).indices;
  groupLevel = levels.size();
  while (groupLevel && !dependsOn(indices, levels[groupLevel - 1]))
    --groupLevel;
  if (groupLevel == levels.size())
    return;
  groupFactor = &input;
  combiner->term = product.getLhs();
}

Carried ReductionBuilder::buildGroup(size_t level, Carried sums) {
  return elements.inScope([&] {
    Value neutral = arith::ConstantOp::create(rewriter, elements.location,
                                              combiner->neutral);
    Carried partial;
    for (const Slot &slot : slots)
      partial.push_back(elements.widen(neutral, registers[slot.index].lanes));
    isInGroup = true;
    partial = buildLevel(level, partial);
    isInGroup = false;
    for (auto [slot, sum, part] : llvm::zip(slots, sums, partial)) {
      select(slot.index, slot.lane);
      const Lanes &lanes = registers[slot.index].lanes;
      Value factor = elements.read(
          accessOperand(*groupFactor, space.substitute(slot.loops, steps),
                        space),
          lanes);
      auto scaled = arith::MulFOp::create(rewriter, elements.location, part,
                                          elements.widen(factor, lanes));
      elements.allowFusing(scaled);
      sum = combine(sum, scaled);
    }
    return sums;
  });
}

Carried ReductionBuilder::addDots(Carried sums) {
  steps.erase(levels.back());
  // LLVM would add the products of several rounds to each other first, and
  // spill.
  repaysUnrolling &=
      !member.op.getBlock()->getArgument(0).getType().isInteger(16);
  return elements.inScope([&] {
    DotStep step(elements, member.op, dot, levels.back());
    for (auto [slot, sum] : llvm::zip(slots, sums)) {
      select(slot.index, slot.lane);
      sum = step.add(sum, space.substitute(slot.loops, steps),
                     registers[slot.index].lanes);
    }
    return sums;
  });
}

Value ReductionBuilder::combine(Value sum, Value term) {
  Value combined = combiner->combine(rewriter, sum, term);
  elements.allowFusing(combined.getDefiningOp());
  return combined;
}

/// One step for each slot. `terms` are the lanes of a step across lanes.
void ReductionBuilder::addTerms(const Lanes *terms, int64_t way,
                                Carried &sums) {
  size_t results = member.op->getNumResults();
  for (auto [position, slot] : llvm::enumerate(slots)) {
    select(slot.index, slot.lane);
    const Lanes &lanes = terms ? *terms : registers[slot.index].lanes;
    Indices point = space.substitute(slot.loops, steps);
    MutableArrayRef<Value> own = MutableArrayRef(sums).slice(
        (way * slots.size() + position) * results, results);
    if (!combiner) {
      for (auto [sum, next] :
           llvm::zip(own, elements.applyBody(member.op, point, lanes,
                                             ArrayRef<Value>(own))))
        sum = elements.widen(next, lanes);
      continue;
    }
    Value term = elements.widen(
        elements.applyBody(member.op, point, lanes, {}, combiner->term)[0],
        lanes);
    Location location = elements.location;
    if (term.getType() != own[0].getType()) {
      // A last, lone term goes to the first lane.
      Value first = vector::ExtractOp::create(rewriter, location, own[0], 0);
      own[0] = vector::InsertOp::create(rewriter, location,
                                        combine(first, term), own[0], 0);
    } else if (terms && lanes.mask) {
      own[0] = arith::SelectOp::create(rewriter, location, lanes.mask,
                                       combine(own[0], term), own[0]);
    } else {
      own[0] = combine(own[0], term);
    }
  }
}

Carried ReductionBuilder::buildInnermost(AffineExpr start, AffineExpr count,
                                         Carried sums) {
  AffineExpr variable = levels.back();
  // Four steps of a load that runs along the terms can be transposed.
  bool transposes =
      !isAcross &&
      llvm::any_of(plan.reads.getLoads(member.op), [&](auto *load) {
        return findMotion(load->access, plan.columnAxis, 2, space) ==
                   Motion::Strided &&
               findMotion(load->access, variable, 2, space) ==
                   Motion::Contiguous;
      });
  int64_t unrolled = transposes ? maxWays : ways;
  if (unrolled * termLanes == 1)
    return loopBuilder.repeat(count, sums,
                              [&](AffineExpr step, Carried current) {
                                steps[variable] = start + step;
                                return elements.inScope([&] {
                                  return buildLevel(levels.size(), current);
                                });
                              });
  auto buildTile = [&](LoopBuilder::Span span, Carried current) {
    return elements.inScope([&] {
      for (int64_t done = 0; done < span.size; done += termLanes) {
        Lanes terms(rewriter, elements.location, space, termLanes,
                    span.actualSize ? span.actualSize
                                    : space.constant(std::min(
                                          termLanes, span.size - done)));
        steps[variable] = start + span.offset + done + terms.variable;
        addTerms(isAcross ? &terms : nullptr, done / termLanes % ways, current);
      }
      return current;
    });
  };
  return loopBuilder.coverInVectors(count, unrolled * termLanes, termLanes,
                                    sums, buildTile);
}

Carried ReductionBuilder::buildLevel(size_t level, Carried sums) {
  if (level == levels.size()) {
    Lanes one(space);
    addTerms(isAcross ? &one : nullptr, 0, sums);
    return sums;
  }
  if (groupFactor && level == groupLevel && !isInGroup)
    return buildGroup(level, sums);
  if (dot && level + 1 == levels.size())
    return addDots(sums);
  AffineExpr variable = levels[level];
  bool isPart =
      level + 1 == levels.size() && !llvm::is_contained(member.loops, variable);
  int64_t most = isPart ? maxUnrolledParts : maxUnrolledSteps, inner = 1;
  for (AffineExpr loop : ArrayRef(levels).drop_front(level))
    inner *= std::clamp<uint64_t>(plan.nest.getStaticSize(loop), 1, most + 1);
  if (level > 0 && inner <= most && !isAcross) {
    repaysUnrolling &= inner <= maxUnrolledSteps;
    for (int64_t step : llvm::seq(plan.nest.getStaticSize(variable))) {
      steps[variable] = space.constant(step);
      sums = buildLevel(level + 1, sums);
    }
    return sums;
  }
  return elements.forEachPiece(
      variable, sums, [&](AffineExpr start, AffineExpr count, Carried before) {
        if (level + 1 == levels.size())
          return buildInnermost(start, count, before);
        return loopBuilder.repeat(count, before,
                                  [&](AffineExpr step, Carried current) {
                                    steps[variable] = start + step;
                                    return elements.inScope([&] {
                                      return buildLevel(level + 1, current);
                                    });
                                  });
      });
}

/// Combines the lanes of each vector, always half with half. Two vectors at a
/// time share the shuffles.
SmallVector<Value> ReductionBuilder::foldLanes(SmallVector<Value> vectors) {
  if (termLanes == 1)
    return vectors;
  // For each of the original vectors, the vector and the lane that it is in.
  SmallVector<std::pair<size_t, int64_t>> places;
  for (size_t position : llvm::seq(vectors.size()))
    places.emplace_back(position, 0);
  for (int64_t half = termLanes / 2; half; half /= 2) {
    SmallVector<int64_t> low, high;
    for (int64_t lane : llvm::seq(termLanes)) {
      low.push_back(lane & half ? termLanes + lane - half : lane);
      high.push_back(low.back() + half);
    }
    size_t count = llvm::divideCeil(vectors.size(), 2);
    for (size_t first : llvm::seq(count)) {
      Value a = vectors[first];
      Value b = first + count < vectors.size() ? vectors[first + count] : a;
      Value sum =
          vector::ShuffleOp::create(rewriter, elements.location, a, b, low);
      vectors[first] =
          combine(sum, vector::ShuffleOp::create(rewriter, elements.location, a,
                                                 b, high));
    }
    vectors.truncate(count);
    for (auto &place : places)
      if (place.first >= count)
        place = {place.first - count, place.second + half};
  }
  return llvm::map_to_vector(places, [&](auto place) -> Value {
    return vector::ExtractOp::create(rewriter, elements.location,
                                     vectors[place.first], place.second);
  });
}

Carried ReductionBuilder::finish(const Carried &starts, Carried sums) {
  for (size_t half = sums.size() / 2; half >= slots.size(); half /= 2) {
    for (size_t position : llvm::seq(half))
      sums[position] = combine(sums[position], sums[position + half]);
    sums.truncate(half);
  }
  if (!isAcross)
    return sums;
  SmallVector<Value> totals = foldLanes(sums);
  Carried results;
  for (auto [index, at] : llvm::enumerate(registers)) {
    size_t first =
        llvm::find_if(slots, [index = index](
                                 auto &slot) { return slot.index == index; }) -
        slots.begin();
    Value total = at.lanes.width == 1
                      ? totals[first]
                      : elements.mover.assemble(at.lanes, [&](int64_t lane) {
                          return totals[first + lane];
                        });
    results.push_back(combine(starts[index], total));
  }
  return results;
}

Carried ReductionBuilder::build() {
  splitLoops();
  chooseOrder();
  Carried starts;
  for (auto [index, at] : llvm::enumerate(registers)) {
    select(index, std::nullopt);
    Indices point = space.substitute(member.loops, at.position);
    for (OpOperand &init : member.op.getDpsInitsMutable())
      starts.push_back(elements.widen(
          elements.read(accessOperand(init, point, space), at.lanes),
          at.lanes));
  }
  if (!combiner)
    return elements.inScope([&] { return buildLevel(0, starts); });

  Carried sums = isAcross ? Carried() : starts;
  Value neutral =
      arith::ConstantOp::create(rewriter, elements.location, combiner->neutral);
  Lanes terms(rewriter, elements.location, space, termLanes,
              space.constant(termLanes));
  while (sums.size() < ways * slots.size())
    sums.push_back(elements.widen(
        neutral,
        isAcross ? terms : registers[sums.size() % slots.size()].lanes));
  return finish(starts, buildLevel(0, sums));
}

static Attribute forbidUnrolling(MLIRContext *context) {
  auto unroll = LLVM::LoopUnrollAttr::get(context, BoolAttr::get(context, true),
                                          {}, {}, {}, {}, {}, {});
  return LLVM::LoopAnnotationAttr::get(context, {}, {}, {}, unroll, {}, {}, {},
                                       {}, {}, {}, {}, {}, {}, {}, {});
}

Carried buildReduction(ElementBuilder &elements, const KernelPlan &plan,
                       const Member &member, ArrayRef<Register> registers,
                       RegisterSelector select,
                       SmallVectorImpl<Operation *> &innermostLoops) {
  ReductionBuilder builder(elements, plan, member, registers, select);
  Carried results = builder.build();
  MLIRContext *context = member.op.getContext();
  for (Operation *loop : builder.loopBuilder.innermost) {
    if (builder.repaysUnrolling)
      innermostLoops.push_back(loop);
    else
      loop->setAttr("loop_annotation", forbidUnrolling(context));
  }
  return results;
}

} // namespace tenon::cpu
