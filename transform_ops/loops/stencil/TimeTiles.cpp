#include "tenon/transform_ops/loops/stencil/TimeTiles.h"

#include "mlir/IR/Builders.h"
#include "tenon/analysis/dependence/Dependence.h"
#include "tenon/target/Processor.h"
#include "tenon/transform_ops/loops/fusion/AbsorbNeighbors.h"
#include "tenon/transform_ops/loops/stencil/Traffic.h"

#include <cmath>

using namespace mlir;

namespace tenon {

constexpr int64_t maxSkew = 16;
/// As many as are worth jamming.
constexpr int64_t defaultRows = 4;
/// The rows in flight get this much of the cache, which has few ways.
constexpr double usableShare = 0.625;

void TimeTiles::Options::read(OptionReader &reader) {
  readSize(reader, "steps", steps);
  readSize(reader, "rows", rows);
  reader.read("cache_bytes", cacheBytes);
  if (cacheBytes.value_or(1) < 1)
    reader.reject("cache_bytes", "must be at least 1");
}

/// The one nest of two or more levels in the body of `time`, or null.
static Operation *findRowLoop(CountedLoop time) {
  auto nests = llvm::make_filter_range(*time.getBody(), [](Operation &op) {
    return CountedLoop::getHeight(&op, 2) == 2;
  });
  return llvm::hasSingleElement(nests) && CountedLoop::is(&*nests.begin())
             ? &*nests.begin()
             : nullptr;
}

/// A dependence along a row, as a stencil has that works in place.
static std::optional<Dependence>
findRecurrence(Operation *rows, Effects &effects, IndexAlgebra &algebra) {
  std::optional<Dependence> found;
  rows->walk([&](Operation *op) {
    if (!found && isInnermost(op) && estimateTrips(op, algebra) > maxShortTrips)
      found = DependenceAnalysis(effects).findCarried(op);
  });
  return found;
}

/// The least skew after which no dependence leads to an earlier row.
static Verdict<int64_t> findSkew(CountedLoop time,
                                 const AbsorbNeighbors::Plan &rows,
                                 DependenceAnalysis &analysis) {
  IndexAlgebra &algebra = analysis.getAlgebra();
  Verdict<Span> span = Span::of(rows.loop, algebra);
  LinearForm step = algebra.of(time.getIndex());
  std::optional<Dependence> found;
  for (int64_t skew = 0; skew <= maxSkew; ++skew) {
    Moment first{span->lower[0].forms[0] + step * skew},
        inside{algebra.of(rows.loop.getIndex()) + step * skew},
        last{span->upper[0].forms[0] - 1 + step * skew};
    found = analysis.findReversed(time, [&](Operation *op) -> const Moment * {
      Operation *top = time.getBody()->findAncestorOpInBlock(*op);
      if (top == rows.loop)
        return &inside;
      return top->isBeforeInBlock(rows.loop) ? &first : &last;
    });
    if (!found)
      return skew;
    if (found->cause != Dependence::Cause::SameElement)
      break;
  }
  return found->refuse("no small skew keeps the order of the time steps");
}

Verdict<Choice> TimeTiles::choose(CountedLoop time, const Options &options) {
  CountedLoop rows(findRowLoop(time));
  if (!rows.getOperation() || time->getNumResults())
    return refuse("the target is not a loop without 'iter_args' around one "
                  "nest")
        .neverApplies();
  Verdict<Processor> processor = findProcessor(time);
  if (processor.isRefused())
    return processor.takeRefusal();
  DependenceAnalysis analysis(effects);
  IndexAlgebra &algebra = analysis.getAlgebra();
  Verdict<Traffic> ofTime = Traffic::of(time, effects, algebra);
  if (ofTime.isRefused())
    return ofTime.takeRefusal();
  for (const Stream &stream : ofTime->streams)
    if (stream.access.writes && !stream.repeats && stream.longDims > 0)
      return refuse("the steps do not write the same rows again")
          .note(stream.access.op, "this moves on with each step");

  Traffic ofRows = *Traffic::of(rows, effects, algebra);
  double rowBytes = ofRows.getBytesPerIteration();
  auto cache =
      static_cast<double>(options.cacheBytes.value_or(processor->l2Bytes));
  if (!options.steps && rowBytes * ofRows.trips <= cache)
    return refuse("a whole step fits in the cache");
  if (std::optional<Dependence> found = findRecurrence(rows, effects, algebra))
    return found->refuse("the elements of a row depend on each other");
  Verdict<AbsorbNeighbors::Plan> perfect = AbsorbNeighbors().analyze(rows, {});
  if (perfect.isRefused())
    return perfect.takeRefusal();
  Verdict<int64_t> skew = findSkew(time, *perfect, analysis);
  if (skew.isRefused())
    return skew.takeRefusal();
  if (*skew == 0)
    return refuse("no row waits for a later one, so 'interchange' will do");

  // Each step of a tile lags `skew` rows behind the one before.
  int64_t band = options.rows.value_or(defaultRows);
  auto countSteps = [&](double bytes) {
    double room = bytes * usableShare / rowBytes - static_cast<double>(band);
    return std::min(std::floor(room / static_cast<double>(*skew)) - 1,
                    ofTime->trips);
  };
  double steps = countSteps(cache);
  // Planes that are too large for that still gain from the next cache.
  if (auto last = static_cast<double>(processor->getLastCacheBytes());
      steps < 2 && !options.cacheBytes && rowBytes * ofRows.trips > last)
    steps = countSteps(last);
  if (!options.steps && steps < 2)
    return refuse("the rows of two steps do not fit in the cache");
  // Equal tiles leave no short one at the end.
  int64_t count = options.steps
                      ? *options.steps
                      : std::llround(std::ceil(
                            ofTime->trips / std::ceil(ofTime->trips / steps)));
  Builder builder(time);
  return Choice{{time, rows},
                {builder.getI64IntegerAttr(*skew),
                 builder.getI64ArrayAttr({count, band})}};
}

} // namespace tenon
