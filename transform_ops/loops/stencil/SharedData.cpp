#include "tenon/transform_ops/loops/stencil/SharedData.h"

#include "tenon/target/Processor.h"
#include "tenon/transform_ops/loops/schedule/Choice.h"
#include "tenon/transform_ops/loops/stencil/Traffic.h"

#include <set>

using namespace mlir;

namespace tenon {

/// The earlier loop is looked for among this many.
constexpr unsigned maxLoopsBack = 8;
/// Past this shift, rows would not stay in a cache until they are used again.
constexpr int64_t maxUsefulShift = 16;
/// An innermost loop with more rows runs out of registers for their addresses.
constexpr size_t maxRows = 12;

static bool isNest(Operation *op) {
  return CountedLoop::is(op) && CountedLoop::getHeight(op, 2) == 2;
}

namespace {

/// A loop and the nearest earlier one of its kind.
struct Neighbors {
  Fuse::Options getFusion() const {
    Fuse::Options options;
    options.producer = first;
    options.shift = options.guards = true;
    return options;
  }

  CountedLoop first, second;
  Traffic ofFirst, ofSecond;
};

} // namespace

static Verdict<Neighbors> findNeighbors(Operation *target,
                                        bool (*isOfKind)(Operation *),
                                        Effects &effects,
                                        IndexAlgebra &algebra) {
  if (std::optional<Refusal> refusal = checkWorthScheduling(target))
    return std::move(*refusal);
  Operation *earlier = target->getPrevNode();
  for (unsigned passed = 0; earlier && !isOfKind(earlier);)
    earlier = (passed += CountedLoop::is(earlier)) < maxLoopsBack
                  ? earlier->getPrevNode()
                  : nullptr;
  if (!earlier)
    return refuse("no loop of its kind precedes the target").neverApplies();
  CountedLoop first(earlier), second(target);
  Verdict<Traffic> ofFirst = Traffic::of(first, effects, algebra);
  Verdict<Traffic> ofSecond = Traffic::of(second, effects, algebra);
  if (ofFirst.isRefused() || ofSecond.isRefused())
    return (ofFirst.isRefused() ? ofFirst : ofSecond).takeRefusal();
  return Neighbors{first, second, std::move(*ofFirst), std::move(*ofSecond)};
}

bool SharedRows::isCandidate(Operation *op, const Options &) {
  return isNest(op);
}

Verdict<Fuse::Plan> SharedRows::analyze(Operation *target,
                                        const Options &options) {
  if (!isNest(target))
    return refuse("the target is not a nest of 'for' loops").neverApplies();
  Verdict<Processor> processor = findProcessor(target);
  if (processor.isRefused())
    return processor.takeRefusal();
  IndexAlgebra algebra;
  Verdict<Neighbors> pair = findNeighbors(target, isNest, effects, algebra);
  if (pair.isRefused())
    return pair.takeRefusal();
  for (const Traffic *traffic : {&pair->ofFirst, &pair->ofSecond})
    if (const Stream *stream = traffic->findMatrixPass())
      return refuse("a nest goes through a whole matrix for each row")
          .note(stream->access.op, "this accesses the matrix");

  double shared =
      std::min(pair->ofFirst.trips, pair->ofSecond.trips) *
      pair->ofSecond.getBytesPerIteration([&](const Stream &stream) {
        return llvm::any_of(pair->ofFirst.streams, [&](const Stream &other) {
          return stream.runsAlong(other) &&
                 *stream.dim + 1 < stream.subscripts.size();
        });
      });
  int64_t least = options.minBytes.value_or(processor->l2Bytes / 4);
  if (shared == 0 || shared < static_cast<double>(least))
    return refuse("the nests share {0:f0} bytes row by row, and 'min_bytes' is "
                  "{1}",
                  shared, least);

  Verdict<Plan> plan =
      chooseProducer(target, pair->getFusion(), /*assumeDisjoint=*/false);
  if (!plan.isRefused())
    if (int64_t distance = std::get<Shift>(plan->placement).distance;
        std::abs(distance) > maxUsefulShift)
      return refuse("the nests would be {0} rows apart", std::abs(distance));
  return plan;
}

/// The elements that move with `loop`, where its induction variable is `index`.
static std::set<Place> findPlaces(CountedLoop loop, const Traffic &traffic,
                                  int64_t index, IndexAlgebra &algebra) {
  std::set<Place> places;
  for (const Stream &stream : traffic.streams) {
    if (stream.repeats)
      continue;
    Place place = stream.getPlace();
    place.second.back() =
        place.second.back() - algebra.of(loop.getIndex()) + index;
    places.insert(std::move(place));
  }
  return places;
}

/// Whether all that depends on the first loop is in the same fused iteration.
static bool staysParallel(const Neighbors &pair, int64_t distance,
                          Effects &effects) {
  DependenceAnalysis analysis(effects);
  AccessSet sinks(collectAccesses(pair.second, effects));
  auto isEarlier = [&](Scenario &scenario, Scenario::Execution source,
                       Scenario::Execution sink) {
    scenario.requireNonNegative(scenario.at(sink, pair.second.getIndex()) +
                                distance - 1 -
                                scenario.at(source, pair.first.getIndex()));
  };
  return llvm::none_of(pair.ofFirst.streams, [&](const Stream &source) {
    return sinks.anyConflict(
        source.access, effects.getAliasing(), nullptr, [&](const Access &sink) {
          return analysis
              .test({source.access, pair.first}, {sink, pair.second}, isEarlier)
              .has_value();
        });
  });
}

bool SharedElements::isCandidate(Operation *op, const Options &) {
  return isInnermost(op);
}

Verdict<Fuse::Plan> SharedElements::analyze(Operation *target,
                                            const Options &) {
  if (!isInnermost(target))
    return refuse("the target is not an innermost 'for' loop").neverApplies();
  IndexAlgebra algebra;
  Verdict<Neighbors> pair =
      findNeighbors(target, isInnermost, effects, algebra);
  if (pair.isRefused())
    return pair.takeRefusal();
  if (!isStreaming(pair->first, pair->ofFirst, effects) ||
      !isStreaming(pair->second, pair->ofSecond, effects))
    return refuse("both loops must be long and parallel, and go along rows");
  Verdict<Plan> plan =
      chooseProducer(target, pair->getFusion(), /*assumeDisjoint=*/false);
  if (plan.isRefused())
    return plan;

  const Shift &shift = std::get<Shift>(plan->placement);
  if (shift.span.upper.size() > 1 ||
      !staysParallel(*pair, shift.distance, effects))
    return refuse("the fused loop would keep a branch, or carry a dependence");
  std::set<Place> places =
      findPlaces(pair->first, pair->ofFirst, shift.distance, algebra);
  size_t saved = 0;
  for (const Place &place :
       findPlaces(pair->second, pair->ofSecond, 0, algebra))
    saved += !places.insert(place).second;
  std::set<Place> rows;
  for (Place place : places) {
    place.second.pop_back();
    rows.insert(std::move(place));
  }
  if (saved == 0)
    return refuse("the loops have no element in common");
  if (rows.size() > maxRows)
    return refuse("the fused loop would go along more than {0} rows", maxRows);
  return plan;
}

} // namespace tenon
