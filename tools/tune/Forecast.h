// Estimates the cost of a point from those that were tried.

#ifndef TENON_TOOLS_TUNE_FORECAST_H
#define TENON_TOOLS_TUNE_FORECAST_H

#include "tenon/tools/tune/Space.h"

namespace tenon::tools {

/// A Gaussian process. It expects each axis to have an effect of its own and
/// one together with the others, and learns how much each axis matters.
class Forecast {
public:
  explicit Forecast(const Space &space);

  void fit(std::vector<Point> known, std::vector<double> costs);

  /// The expected amount by which `point` costs less than the best so far.
  double expectGain(const Point &point) const;

  /// From 0 for points that tell nothing about each other, to 1 for equal ones.
  double correlate(const Point &a, const Point &b) const;

private:
  /// Returns how likely the costs are under the present settings, as a log.
  double factorize();
  std::vector<double> solve(std::vector<double> values) const;
  double correlate(unsigned axis, unsigned a, unsigned b) const;

  /// For each axis, each option's numbers, scaled to the range from 0 to 1.
  std::vector<std::vector<std::vector<double>>> positions;
  /// How fast the correlation falls along each axis.
  std::vector<double> decays;
  double noise;

  std::vector<Point> points;
  /// With a mean of 0 and a variance of 1.
  std::vector<double> values;
  /// The rows of the Cholesky factor of the correlations.
  std::vector<std::vector<double>> factor;
  std::vector<double> solved;
  double scale = 1;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_TUNE_FORECAST_H
