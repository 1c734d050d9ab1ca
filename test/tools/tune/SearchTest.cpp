// Runs the search on costs that are known, and the race on made-up noise, with
// no clock.

#include "tenon/tools/tune/Search.h"
#include "tenon/tools/tune/Race.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>

using namespace tenon::tools;

namespace {

struct Landscape {
  const char *name;
  Space space;
  /// Nothing for a point that is refused.
  std::function<std::optional<double>(const Point &)> cost;
};

} // namespace

static bool hasFailed = false;

static void expect(bool holds, const char *name, const char *what) {
  if (!holds)
    std::printf("FAILED: %s: %s\n", name, what);
  hasFailed |= !holds;
}

static Axis makeAxis(const std::vector<std::vector<double>> &options) {
  Axis axis;
  for (const std::vector<double> &numbers : options)
    axis.options.push_back({"", numbers});
  return axis;
}

static Axis makePowers(unsigned count) {
  Axis axis;
  for (unsigned power = 0; power < count; ++power)
    axis.options.push_back({"", {double(1 << power)}});
  return axis;
}

static double drawUniform(std::mt19937_64 &random) {
  return double(random() % 2001) / 1000 - 1;
}

/// Microseconds of benchmarks/tuning.mlir on a product of 96 by 384 by 192,
/// measured once on a busy Zen 3.
static Landscape getMeasured() {
  static constexpr int table[] = {
      504, 256,  405, 442, 274, 334, 812, 491, 772, 673, 578, 562, 552, 754,
      727, 1040, 713, 627, 366, 223, 400, 251, 256, 450, 353, 349, 342, 512,
      368, 357,  506, 449, 463, 478, 452, 478, 178, 289, 219, 334, 189, 256,
      204, 210,  183, 306, 270, 173, 182, 251, 182, 237, 276, 186, 180, 189,
      227, 175,  204, 368, 213, 273, 208, 186, 216, 231, 246, 239, 244, 250,
      245, 277,  199, 132, 146, 174, 164, 240, 149, 180, 144, 188, 166, 161,
      154, 149,  137, 164, 154, 144, 142, 171, 174, 179, 186, 201, 219, 133,
      253, 187,  149, 146, 131, 134, 137, 162, 198, 132, 195, 147, 230, 176,
      178, 229,  136, 168, 137, 159, 150, 159, 149, 204, 154, 145, 252, 146,
      429, 431,  415, 431, 481, 451, 373, 415, 329, 317, 431, 380, 294, 422,
      364, 340,  395, 372};
  return {"measured",
          {{makeAxis({{1, 8},
                      {2, 8},
                      {8, 8},
                      {2, 16},
                      {4, 16},
                      {6, 16},
                      {2, 32},
                      {8, 32}}),
            makeAxis({{8, 8}, {24, 64}, {192, 256}}), makeAxis({{0}, {1}}),
            makePowers(3)}},
          [](const Point &p) {
            return table[((p[0] * 3 + p[1]) * 2 + p[2]) * 3 + p[3]];
          }};
}

/// Larger tiles load less, until they spill. Far larger ones are refused.
static Landscape getCliff() {
  return {"cliff",
          {{makePowers(6), makePowers(5), makePowers(4)}},
          [](const Point &p) -> std::optional<double> {
            double rows = 1 << p[0], vectors = 1 << p[1], steps = 1 << p[2];
            if (rows * vectors > 64)
              return std::nullopt;
            return (1 + 1 / rows + 2 / vectors + 0.5 / steps + 0.04 * steps) *
                   (rows * vectors > 16 ? 2.5 : 1);
          }};
}

/// Only one point of 64 is near the best.
static Landscape getBowl() {
  return {"bowl",
          {{makePowers(4), makePowers(4), makePowers(4)}},
          [](const Point &p) {
            return (1 + 0.3 * std::pow(p[0] - 2.0, 2)) *
                   (1 + 0.2 * std::abs(p[1] - 3.0)) *
                   (1 + 0.1 * std::pow(p[2] - 2.0, 2));
          }};
}

/// Three alternatives. The one that can be fastest is slow at its defaults.
static Landscape getBranches() {
  Space space{{makeAxis({{}, {}, {}}), makePowers(6), makePowers(6),
               makePowers(6), makePowers(3)}};
  space.axes[1].condition = {0, 1};
  space.axes[2].condition = space.axes[3].condition = {0, 2};
  return {"branches", space, [](const Point &p) {
            double inner = p[0] == 0   ? 8
                           : p[0] == 1 ? 2 + 0.3 * std::abs(p[1] - 3.0)
                                       : 1 + 0.2 * std::pow(p[2] - 4.0, 2) +
                                             0.1 * std::pow(p[3] - 3.0, 2);
            return inner * (1 + 0.1 * (2 - p[4]));
          }};
}

/// Too large to list.
static Landscape getWide() {
  return {"wide", {std::vector<Axis>(6, makePowers(6))}, [](const Point &p) {
            double cost = 1;
            for (unsigned axis = 0; axis < p.size(); ++axis)
              cost *= 1 + 0.12 / (1 + axis) *
                              std::pow(p[axis] - (5.0 - axis % 3), 2);
            return cost;
          }};
}

/// The true cost of the point that looked best, with 2% of noise.
static double search(const Landscape &land, size_t trials, uint64_t seed) {
  Search search(land.space, seed);
  std::mt19937_64 random(seed);
  double bestSeen = INFINITY, bestCost = INFINITY;
  while (trials) {
    Point point = search.propose().value();
    std::optional<double> cost = land.cost(point), seen;
    if (cost) {
      --trials;
      seen = *cost * (1 + 0.02 * drawUniform(random));
      if (*seen < bestSeen)
        std::tie(bestSeen, bestCost) = std::pair(*seen, *cost);
    }
    search.record(point, seen);
  }
  return bestCost;
}

static void checkQuarter(const Landscape &land, unsigned seeds) {
  constexpr size_t mostTrials = 60;
  double best = INFINITY;
  size_t usable = 0;
  for (const Point &point : land.space.listPoints())
    if (std::optional<double> cost = land.cost(point)) {
      best = std::min(best, *cost);
      ++usable;
    }
  expect(land.cost(land.space.getStart()) > 2 * best, land.name,
         "the start is poor");
  size_t trials = std::min(usable / 4, mostTrials);
  unsigned close = 0;
  for (unsigned seed = 0; seed < seeds; ++seed)
    close += search(land, trials, seed) <= 1.05 * best;
  std::printf("%s: %u of %u searches of %zu trials came within 5%% of the best "
              "of %zu\n",
              land.name, close, seeds, trials, usable);
  expect(close * 5 >= seeds * 4, land.name, "four in five come within 5%");
}

static void checkExhaustive(const Landscape &land) {
  Search search(land.space, 0);
  std::vector<Point> proposed, all = land.space.listPoints();
  while (std::optional<Point> point = search.propose()) {
    proposed.push_back(*point);
    search.record(*point, land.cost(*point));
  }
  expect(proposed.front() == land.space.getStart(), land.name,
         "the start is first");
  std::sort(proposed.begin(), proposed.end());
  std::sort(all.begin(), all.end());
  expect(proposed == all && double(all.size()) == land.space.countPoints(),
         land.name, "each point comes once");
}

/// Of 1,000 races on a machine whose speed drifts, and jumps by 10% in a turn.
static int countProven(double ratio, int rounds) {
  std::mt19937_64 random(1);
  int proven = 0;
  for (int run = 0; run < 1000; ++run) {
    Race race;
    for (int round = 0; round < rounds; ++round) {
      double drift = 2 + drawUniform(random);
      double holder = drift * (1 + 0.1 * drawUniform(random));
      race.addRound(holder, drift * ratio * (1 + 0.1 * drawUniform(random)));
    }
    proven += race.isProven();
  }
  return proven;
}

int main() {
  for (const Landscape &land :
       {getMeasured(), getCliff(), getBowl(), getBranches()})
    checkQuarter(land, 20);
  checkQuarter(getWide(), 2);
  checkExhaustive(getCliff());
  checkExhaustive(getBranches());
  for (int rounds : {7, 31}) {
    expect(countProven(1, rounds) <= 25, "race", "an equal rarely wins");
    expect(countProven(1.05, rounds) <= 1, "race", "a slower one doesn't");
    expect(countProven(0.8, rounds) == 1000, "race", "a faster one does");
  }
  return hasFailed;
}
