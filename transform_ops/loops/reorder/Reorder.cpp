#include "tenon/transform_ops/loops/reorder/Reorder.h"

#include "tenon/analysis/safety/Poison.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tenon {

using Plan = Reorder::Plan;
using Schedule = Reorder::Schedule;

constexpr int64_t maxTileSize = int64_t(1) << 30;
/// How many dependences the search for a skew mends before it gives up.
constexpr unsigned maxSkewRounds = 8;

/// The levels of `schedule.order` that `part` has.
static SmallVector<size_t> getOrder(const Schedule &schedule,
                                    const Band::Part &part) {
  SmallVector<size_t> order;
  for (size_t level : schedule.order)
    if (level < part.loops.size())
      order.push_back(level);
  return order;
}

/// Whether the iterations run in the order that they did.
static bool keepsOrder(const Band &band, const Schedule &schedule) {
  return band.parts.size() == 1 && llvm::is_sorted(schedule.order) &&
         llvm::all_of(llvm::drop_begin(schedule.sizes),
                      [](int64_t size) { return size == 0; });
}

/// Whether the loops can trade places as they are, whatever their types and
/// steps: their bounds are at hand ahead of the nest, and safe to branch on.
static bool keepsBounds(const Band &band, const Schedule &schedule,
                        IndexAlgebra &algebra) {
  if (llvm::any_of(schedule.sizes, [](int64_t size) { return size > 0; }))
    return false;
  for (const Band::Part &part : band.parts) {
    bool isReached = true;
    for (const CountedLoop &loop : part.loops) {
      if ((!isReached && !loop.getConstantStep()) ||
          !algebra.getRange(loop.getIndex()))
        return false;
      for (Value control : loop.getControls())
        if (!isAvailableAhead(control, band.root) ||
            (!isReached && mayBePoison(control)))
          return false;
      isReached &= isSureToIterate(loop);
    }
  }
  return true;
}

static Verdict<Scan> planScan(IterationSpace &space, const Band::Part &part,
                              const Schedule &schedule) {
  SmallVector<Dimension> dimensions;
  Forms constraints = space.getConstraints(), indices;
  for (size_t level : llvm::seq(part.loops.size())) {
    indices.push_back(space.getLevels()[level].getIndex());
    int64_t size = schedule.sizes[level];
    if (size == 0)
      continue;
    Dimension point = getDimension(space, level);
    unsigned tile = space.addVariable();
    LinearForm offset = LinearForm::ofUnknown(point.variable) -
                        LinearForm::ofUnknown(tile) * size;
    constraints.append({offset, LinearForm(size - 1) - offset});
    dimensions.push_back(
        {tile, point.origin, point.step * size, level, /*isHeir=*/false});
  }
  for (size_t level : getOrder(schedule, part))
    dimensions.push_back(getDimension(space, level));
  return Scan::plan(space, dimensions, constraints, indices);
}

namespace {

/// The one question of both rewrites: does the new order reverse a dependence?
class OrderCheck {
public:
  /// `counters` numbers the iterations of each loop of each part.
  OrderCheck(const Plan &plan, SmallVector<Forms> counters,
             DependenceAnalysis &dependences);

  std::optional<Refusal> run();

private:
  /// The factors, by outer and inner level.
  using Skews = std::map<std::pair<size_t, size_t>, int64_t>;

  std::optional<Dependence> findReversed();
  Skews findSkews(Dependence found);

  const Plan &plan;
  SmallVector<Forms> counters;
  DependenceAnalysis &dependences;
  DenseMap<Operation *, unsigned> parts;
};

} // namespace

OrderCheck::OrderCheck(const Plan &plan, SmallVector<Forms> counters,
                       DependenceAnalysis &dependences)
    : plan(plan), counters(std::move(counters)), dependences(dependences) {
  // Only ops that conflict with nothing are in several parts.
  for (auto [position, part] : llvm::enumerate(plan.band.parts))
    for (Operation *op : part.ops)
      op->walk([&, number = position](Operation *nested) {
        parts[nested] = number;
      });
}

std::optional<Dependence> OrderCheck::findReversed() {
  SmallVector<Moment, 0> moments;
  for (auto [position, part, own] :
       llvm::enumerate(plan.band.parts, counters)) {
    Moment &moment = moments.emplace_back(Moment{int64_t(position)});
    for (auto [counter, size] : llvm::zip(own, plan.schedule.sizes))
      if (size > 0)
        moment.push_back(dependences.getAlgebra().floorDiv(counter, size));
    for (size_t level : getOrder(plan.schedule, part))
      moment.push_back(own[level]);
  }
  return dependences.findReversed(plan.band.root, [&](Operation *op) {
    auto part = parts.find(op);
    return part == parts.end() ? nullptr : &moments[part->second];
  });
}

/// Skews loops by the carriers of the reversed dependences, until none is left.
/// Returns none if that leads nowhere.
OrderCheck::Skews OrderCheck::findSkews(Dependence found) {
  Skews factors;
  SmallVector<Forms> unskewed = counters;
  for (unsigned round = 0; round < maxSkewRounds && found.carrier; ++round) {
    ArrayRef<Dependence::Distance> distances =
        ArrayRef(found.distances).take_front(plan.schedule.order.size());
    size_t outer = llvm::find_if(distances,
                                 [&](const auto &distance) {
                                   return distance.loop == found.carrier;
                                 }) -
                   distances.begin();
    bool hasChanged = false;
    for (size_t inner = outer + 1; inner < distances.size(); ++inner) {
      int64_t lead = std::max<int64_t>(distances[outer].least.value_or(1), 1);
      int64_t lag = -distances[inner].least.value_or(0);
      int64_t more = llvm::divideCeilSigned(lag, lead);
      if (auto known = factors.find({outer, inner}); known != factors.end())
        more -= known->second;
      // A lag as long as the loop is no stencil's.
      if (more <= 0 || more > int64_t(maxSkewRounds))
        continue;
      factors[{outer, inner}] += more;
      hasChanged = true;
    }
    counters = unskewed;
    for (Forms &own : counters)
      for (auto [levels, factor] : factors)
        if (levels.second < own.size())
          own[levels.second] = own[levels.second] + own[levels.first] * factor;
    std::optional<Dependence> next = findReversed();
    if (!next)
      return factors;
    if (!hasChanged)
      break;
    found = std::move(*next);
  }
  return {};
}

std::optional<Refusal> OrderCheck::run() {
  std::optional<Dependence> found = findReversed();
  if (!found)
    return std::nullopt;
  if (parts.lookup(found->source.op) != parts.lookup(found->sink.op))
    return found->refuse("the nest is not perfect, and its parts cannot run "
                         "one after the other" +
                         Twine(found->cause == Dependence::Cause::SameElement
                                   ? "; 'fuse' them first"
                                   : ""));
  std::string reason = "the new order would reverse a dependence";
  Skews skews = findSkews(*found);
  if (skews.empty())
    return found->refuse(reason);
  // In this order, each skew is by a loop that has had all of its own.
  SmallVector<std::string> steps;
  for (auto [levels, factor] : skews)
    steps.push_back(plan.schedule.order.size() == 2
                        ? llvm::formatv("by {0}", factor).str()
                        : llvm::formatv("loop {0} by {1} times loop {2}",
                                        levels.second, factor, levels.first)
                              .str());
  auto [outer, inner] = skews.begin()->first;
  Builder b(plan.band.root->getContext());
  return found
      ->refuse(reason + "; skew " + llvm::join(steps, ", then ") + " first")
      .remedy(
          "skew",
          b.getDictionaryAttr(
              {b.getNamedAttr("factor",
                              b.getI64IntegerAttr(skews.begin()->second)),
               b.getNamedAttr("level", b.getI64IntegerAttr(inner - outer))}),
          plan.band.parts[parts.lookup(found->source.op)].loops[outer]);
}

Verdict<Plan> Reorder::plan(Operation *target, const Schedule &schedule) {
  Verdict<CountedLoop> root = CountedLoop::get(target);
  if (root.isRefused())
    return root.takeRefusal();
  DependenceAnalysis dependences(effects);
  IndexAlgebra &algebra = dependences.getAlgebra();
  Statements statements(target, dependences, effects);
  Verdict<Band> band = Band::find(target, schedule.order.size(), statements);
  if (band.isRefused())
    return band.takeRefusal();
  Plan plan{std::move(*band), {}, {}, schedule};

  bool needsScans = !keepsBounds(plan.band, schedule, algebra);
  SmallVector<Forms> counters;
  for (const Band::Part &part : plan.band.parts) {
    Forms &own = counters.emplace_back();
    if (!needsScans) {
      for (const CountedLoop &loop : part.loops)
        own.push_back(algebra.of(loop.getIndex()));
      continue;
    }
    Verdict<IterationSpace> space = IterationSpace::of(part.loops, algebra);
    if (space.isRefused())
      return space.takeRefusal();
    for (const IterationSpace::Level &level : space->getLevels())
      own.push_back(space->toAlgebra(LinearForm::ofUnknown(level.variable)));
    Verdict<Scan> scan = planScan(*space, part, schedule);
    if (scan.isRefused())
      return scan.takeRefusal();
    plan.scans.push_back(std::move(*scan));
    plan.parameters.append(space->getParameters());
  }
  if (keepsOrder(plan.band, schedule))
    return plan;

  for (unsigned position : llvm::seq(target->getNumResults())) {
    Verdict<Reduction> reduction =
        Reduction::find(*root, position, schedule.reassociate);
    if (reduction.isRefused())
      return reduction.takeRefusal();
    plan.band.reductions.push_back(std::move(*reduction));
  }
  if (std::optional<Refusal> refusal = statements.checkReorderable())
    return std::move(*refusal);
  if (std::optional<Refusal> refusal =
          OrderCheck(plan, std::move(counters), dependences).run())
    return std::move(*refusal);
  return plan;
}

/// Builds a part in loops that have the bounds of its own.
static SmallVector<Operation *>
buildInTwins(OpBuilder &builder, const Plan &plan, const Band::Part &part) {
  IRMapping ahead;
  for (const CountedLoop &loop : part.loops)
    for (Value control : loop.getControls())
      computeAhead(builder, control, plan.band.root, ahead);
  SmallVector<Operation *> made;
  SmallVector<Value> indices(part.loops.size());
  ValueRange carried = plan.band.root.getInits();
  for (size_t level : getOrder(plan.schedule, part)) {
    CountedLoop twin =
        part.loops[level].createEmptyTwin(builder, ahead, carried);
    indices[level] = twin.getIndex();
    carried = twin.getCarried();
    builder.setInsertionPointToStart(twin.getBody());
    made.push_back(twin);
  }
  closeLoops(builder, made,
             plan.band.buildPart(builder, part, indices, carried));
  return made;
}

SmallVector<SmallVector<Operation *>> Reorder::rebuild(Plan &plan,
                                                       RewriterBase &rewriter) {
  const Band &band = plan.band;
  SmallVector<SmallVector<Operation *>> deepest;
  replaceNest(rewriter, band.root, plan.parameters,
              [&](const IRMapping &values) {
                SmallVector<Value> results;
                for (size_t position : llvm::seq(band.parts.size())) {
                  const Band::Part &part = band.parts[position];
                  SmallVector<Operation *> made =
                      plan.scans.empty()
                          ? buildInTwins(rewriter, plan, part)
                          : plan.scans[position].build(
                                rewriter, values, band.root.getInits(),
                                [&](ValueRange indices, ValueRange carried) {
                                  return band.buildPart(rewriter, part, indices,
                                                        carried);
                                });
                  results = ValueRange(made.front()->getResults());
                  if (part.loops.size() == plan.schedule.order.size())
                    deepest.push_back(std::move(made));
                }
                return results;
              });
  return deepest;
}

/// Whether `op` is a nest of exactly `depth` levels.
static bool hasDepth(Operation *op, size_t depth) {
  return CountedLoop::is(op) && CountedLoop::getHeight(op, depth + 1) == depth;
}

void TileLoopNest::Options::read(OptionReader &reader) {
  reader.read("sizes", sizes);
  reader.read("reassociate", reassociate);
  if (sizes.empty() || sizes.size() > Band::maxDepth)
    return reader.reject("sizes", "must have 1 to " + Twine(Band::maxDepth) +
                                      " entries");
  auto [least, greatest] = std::minmax_element(sizes.begin(), sizes.end());
  if (*least < 0 || *greatest < 1 || *greatest > maxTileSize)
    reader.reject("sizes", "must be from 0 to 2^30, and not all 0");
  order = llvm::to_vector(llvm::seq<int64_t>(sizes.size()));
}

bool TileLoopNest::isCandidate(Operation *op, const Options &options) {
  return hasDepth(op, options.sizes.size());
}

void TileLoopNest::commit(Plan &plan, RewriterBase &rewriter,
                          Produced &produced) {
  size_t depth = plan.schedule.order.size();
  for (ArrayRef<Operation *> loops : rebuild(plan, rewriter))
    for (auto [position, loop] : llvm::enumerate(loops))
      produced.add(position + depth >= loops.size(), loop);
}

void Interchange::Options::read(OptionReader &reader) {
  order = {1, 0};
  reader.read("order", order);
  reader.read("reassociate", reassociate);
  SmallVector<int64_t> sorted = order;
  llvm::sort(sorted);
  if (order.empty() || order.size() > Band::maxDepth ||
      !llvm::equal(sorted, llvm::seq<int64_t>(order.size())))
    reader.reject("order", "must have each of 0, 1, ... once, for at most " +
                               Twine(Band::maxDepth) + " loops");
  sizes.assign(order.size(), 0);
}

bool Interchange::isCandidate(Operation *op, const Options &options) {
  return hasDepth(op, options.order.size());
}

void Interchange::commit(Plan &plan, RewriterBase &rewriter,
                         Produced &produced) {
  for (ArrayRef<Operation *> loops : rebuild(plan, rewriter))
    for (Operation *loop : loops)
      produced.add(0, loop);
}

} // namespace tenon
