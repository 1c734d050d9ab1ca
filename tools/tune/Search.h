// Decides which point to try next. It knows nothing of scripts or of clocks.

#ifndef TENON_TOOLS_TUNE_SEARCH_H
#define TENON_TOOLS_TUNE_SEARCH_H

#include "tenon/tools/tune/Forecast.h"

#include <cstdint>
#include <random>
#include <set>

namespace tenon::tools {

class Search {
public:
  Search(const Space &space, uint64_t seed)
      : space(space), forecast(space), random(seed) {}

  /// The start comes first, and no point twice. Nothing once all have come.
  std::optional<Point> propose();

  /// A point that has no time didn't work, and those near it are put off.
  void record(const Point &point, std::optional<double> seconds);

private:
  struct Timed {
    Point point;
    double seconds;
  };

  std::vector<Point> gatherUntried();
  void fitForecast();
  double estimateChanceToWork(const Point &point) const;

  const Space &space;
  Forecast forecast;
  std::mt19937_64 random;
  std::set<Point> tried;
  /// Fastest first.
  std::vector<Timed> timed;
  std::vector<Point> unusable;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_TUNE_SEARCH_H
