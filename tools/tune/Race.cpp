#include "tenon/tools/tune/Race.h"

#include <algorithm>
#include <cmath>

namespace tenon::tools {

constexpr double leastGain = 0.01, longTurnSeconds = 0.1;
/// How often an equal challenger may win as many rounds.
constexpr double maxLuck = 0.02;

/// Of an even number, the greater of the middle two.
static double getMedian(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

void Race::addRound(double holder, double challenger) {
  ratios.push_back(challenger / holder);
  holderSeconds.push_back(holder);
}

double Race::getRatio() const { return getMedian(ratios); }
double Race::getHolderSeconds() const { return getMedian(holderSeconds); }
bool Race::isAhead() const { return getRatio() < 1 - leastGain; }

bool Race::isLost() const {
  double closest = *std::min_element(ratios.begin(), ratios.end());
  // A short turn may have done nothing but wait for a processor.
  return (closest > 3 && closest * getHolderSeconds() > longTurnSeconds) ||
         (ratios.size() >= 2 && closest > 1.25) ||
         (ratios.size() >= 3 && closest > 1.03) ||
         (ratios.size() >= 5 && getRatio() > 1.02);
}

bool Race::isProven() const {
  auto rounds = double(ratios.size());
  auto lost = std::count_if(ratios.begin(), ratios.end(),
                            [](double ratio) { return ratio >= 1; });
  // The binomial distribution of the rounds that an equal challenger loses.
  double luck = 0, term = std::pow(0.5, rounds);
  for (int losses = 0; losses <= lost; ++losses) {
    luck += term;
    term *= (rounds - losses) / (losses + 1);
  }
  return isAhead() && luck <= maxLuck;
}

} // namespace tenon::tools
