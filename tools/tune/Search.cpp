#include "tenon/tools/tune/Search.h"

#include <algorithm>
#include <cmath>

namespace tenon::tools {

/// These bound the time to propose a point, whatever the space and the trials.
constexpr size_t maxWeighed = 1024, maxRemembered = 64;
/// The points whose neighbours are weighed, in a space too large to list.
constexpr size_t leaders = 4;

void Search::record(const Point &point, std::optional<double> seconds) {
  tried.insert(point);
  if (!seconds)
    return unusable.push_back(point);
  auto slower = std::find_if(timed.begin(), timed.end(), [&](const Timed &old) {
    return old.seconds > *seconds;
  });
  timed.insert(slower, {point, *seconds});
}

std::vector<Point> Search::gatherUntried() {
  std::set<Point> found;
  auto add = [&](const Point &point) {
    if (!tried.count(point))
      found.insert(point);
  };
  auto vary = [&](Point &point, size_t axis) {
    point[axis] = random() % space.axes[axis].options.size();
  };
  if (space.countPoints() <= double(maxWeighed + tried.size())) {
    for (const Point &point : space.listPoints())
      add(point);
    return {found.begin(), found.end()};
  }
  for (size_t draw = 0; draw < maxWeighed || found.empty(); ++draw) {
    Point point = space.getStart();
    if (draw % 4 == 0 || timed.empty()) {
      for (size_t axis = 0; axis < point.size(); ++axis)
        vary(point, axis);
    } else {
      point = timed[random() % std::min(leaders, timed.size())].point;
      for (size_t change = 0; change < draw % 4; ++change)
        vary(point, random() % point.size());
    }
    add(space.normalize(point));
  }
  return {found.begin(), found.end()};
}

/// Remembers the fastest points, and an even sample of the rest.
void Search::fitForecast() {
  std::vector<Point> points;
  std::vector<double> costs;
  size_t half = maxRemembered / 2,
         stride = (timed.size() - 1) / maxRemembered * 2 + 1;
  for (size_t rank = 0; rank < timed.size(); rank += rank < half ? 1 : stride) {
    points.push_back(timed[rank].point);
    // How slow the slow ones are must not drown the differences that count.
    costs.push_back(-timed[0].seconds / timed[rank].seconds);
  }
  forecast.fit(std::move(points), std::move(costs));
}

double Search::estimateChanceToWork(const Point &point) const {
  auto weigh = [&](const Point &other) {
    return std::pow(forecast.correlate(point, other), 8);
  };
  double works = 1e-3, fails = 0;
  for (size_t i = 0; i < std::min(timed.size(), maxRemembered); ++i)
    works += weigh(timed[i].point);
  for (size_t i = 0; i < std::min(unusable.size(), maxRemembered); ++i)
    fails += weigh(unusable.rbegin()[std::ptrdiff_t(i)]);
  return works / (works + fails);
}

std::optional<Point> Search::propose() {
  if (tried.empty())
    return space.getStart();
  std::vector<Point> untried = gatherUntried();
  if (!timed.empty())
    fitForecast();
  std::optional<Point> best;
  double bestPromise = -1;
  for (const Point &point : untried) {
    // A little chance breaks ties.
    double promise = (timed.empty() ? 1 : forecast.expectGain(point)) *
                     (unusable.empty() ? 1 : estimateChanceToWork(point)) *
                     (1 + double(random() % 1024) * 1e-5);
    if (!best || promise > bestPromise) {
      best = point;
      bestPromise = promise;
    }
  }
  return best;
}

} // namespace tenon::tools
