#include "tenon/transform_ops/loops/stencil/RereadRows.h"

#include "mlir/IR/Builders.h"
#include "tenon/analysis/index/IndexInterval.h"
#include "tenon/transform_ops/loops/stencil/Traffic.h"

#include <set>

using namespace mlir;

namespace tenon {

/// A jammed loop with more loads spills registers.
constexpr size_t maxJammedLoads = 64;

namespace {

struct Jam {
  int64_t factor;
  /// It pays if it saves one load in this many.
  size_t saving;
};

} // namespace

constexpr Jam ofRows{4, 5};
/// The loads that this saves would have missed the first cache.
constexpr Jam ofPlanes{2, 8};

Verdict<Choice> RereadRows::choose(CountedLoop loop, const Options &options) {
  unsigned height = CountedLoop::getHeight(loop, 4);
  if (height != 2 && height != 3)
    return refuse("the nest does not have two or three levels").neverApplies();
  IndexAlgebra algebra;
  double trips = estimateTrips(loop, algebra);
  // From further away, rows arrive faster one at a time.
  if (height == 2 && trips > maxShortTrips)
    return refuse("the rows are not a band of a tile, which is in the cache");
  Jam jam = height == 2 ? ofRows : ofPlanes;
  jam.factor = options.rows.value_or(jam.factor);
  if (trips < static_cast<double>(jam.factor))
    return refuse("the loop has fewer than {0} iterations", jam.factor);

  size_t before = 0, after = 0;
  for (const CountedLoop &inner : findInnermost(loop)) {
    Verdict<Traffic> traffic = Traffic::of(inner, effects, algebra);
    if (traffic.isRefused())
      return traffic.takeRefusal();
    if (!isStreaming(inner, *traffic, effects) ||
        llvm::any_of(
            getLoopsOutwards(inner, height - 1),
            [&](CountedLoop level) { return boundsFollow(level, loop); }))
      return refuse("each inner loop must be long and parallel, go along rows, "
                    "and keep its bounds")
          .note(inner, "this one does not");
    std::set<Place> once, jammed;
    for (const Stream &stream : traffic->streams) {
      if (stream.access.writes || stream.repeats)
        continue;
      once.insert(stream.getPlace());
      for (int64_t copy = 0; copy < jam.factor; ++copy) {
        Place place = stream.getPlace();
        for (LinearForm &subscript : place.second)
          subscript =
              subscript + getFactor(subscript, loop.getIndex(), algebra) * copy;
        // Only a row that the window has passed over counts as read again.
        if (copy > 0 && place == stream.getPlace())
          place.second.push_back(copy);
        jammed.insert(std::move(place));
      }
    }
    if (!options.rows && jammed.size() > maxJammedLoads)
      return refuse("a jammed loop would have more than {0} loads",
                    maxJammedLoads);
    before += once.size() * jam.factor;
    after += jammed.size();
  }
  if (after == before ||
      (!options.rows && (before - after) * jam.saving < before))
    return refuse("to jam {0} iterations would save only {1} of {2} loads",
                  jam.factor, before - after, before);
  return Choice{{loop}, {Builder(loop).getI64IntegerAttr(jam.factor)}};
}

} // namespace tenon
