#include "tenon/tools/tune/Forecast.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tenon::tools {

constexpr double usualDecay = 1, usualNoise = 0.01;
/// Two options are never alike just because their numbers are close.
constexpr double leastDistance = 0.15;
/// The part of the variance that axes explain one by one.
constexpr double separateShare = 0.75;

static double dot(const std::vector<double> &a, const std::vector<double> &b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Sizes matter by their ratios.
static std::vector<std::vector<double>> placeOptions(const Axis &axis) {
  std::vector<std::vector<double>> places;
  std::vector<std::pair<double, double>> ranges;
  for (const Axis::Option &option : axis.options) {
    std::vector<double> &place = places.emplace_back();
    for (double number : option.numbers) {
      double value = std::copysign(std::log1p(std::abs(number)), number);
      if (ranges.size() == place.size())
        ranges.emplace_back(value, value);
      auto &[least, most] = ranges[place.size()];
      least = std::min(least, value);
      most = std::max(most, value);
      place.push_back(value);
    }
  }
  for (std::vector<double> &place : places)
    for (size_t i = 0; i < place.size(); ++i)
      if (auto [least, most] = ranges[i]; most > least)
        place[i] = (place[i] - least) / (most - least);
  return places;
}

Forecast::Forecast(const Space &space)
    : decays(space.axes.size(), usualDecay), noise(usualNoise) {
  for (const Axis &axis : space.axes)
    positions.push_back(placeOptions(axis));
}

double Forecast::correlate(unsigned axis, unsigned a, unsigned b) const {
  if (a == b)
    return 1;
  const std::vector<double> &x = positions[axis][a], &y = positions[axis][b];
  double distance = 1;
  if (!x.empty() && x.size() == y.size()) {
    distance = leastDistance;
    for (size_t i = 0; i < x.size(); ++i)
      distance += 2 * (x[i] - y[i]) * (x[i] - y[i]);
  }
  return std::exp(-decays[axis] * distance);
}

double Forecast::correlate(const Point &a, const Point &b) const {
  double sum = 0, product = 1;
  for (unsigned axis = 0; axis < a.size(); ++axis) {
    double along = correlate(axis, a[axis], b[axis]);
    sum += along;
    product *= along;
  }
  return separateShare * sum / double(a.size()) + (1 - separateShare) * product;
}

/// Divides by as many rows of the factor as `values` has entries.
std::vector<double> Forecast::solve(std::vector<double> values) const {
  for (size_t row = 0; row < values.size(); ++row)
    values[row] =
        (values[row] - std::inner_product(values.data(), values.data() + row,
                                          factor[row].data(), 0.0)) /
        factor[row][row];
  return values;
}

double Forecast::factorize() {
  factor.clear();
  double likelihood = 0;
  for (const Point &point : points) {
    std::vector<double> row(factor.size());
    for (size_t other = 0; other < row.size(); ++other)
      row[other] = correlate(point, points[other]);
    row = solve(std::move(row));
    row.push_back(std::sqrt(std::max(1 + noise - dot(row, row), noise)));
    likelihood -= std::log(row.back());
    factor.push_back(std::move(row));
  }
  solved = solve(values);
  auto count = double(points.size());
  scale = std::max(dot(solved, solved) / count, 1e-6);
  return likelihood - count / 2 * std::log(scale);
}

void Forecast::fit(std::vector<Point> known, std::vector<double> costs) {
  points = std::move(known);
  values = std::move(costs);
  auto count = double(values.size());
  double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  for (double &value : values)
    value -= mean;
  double spread = std::max(std::sqrt(dot(values, values) / count), 1e-9);
  for (double &value : values)
    value /= spread;

  // Each setting takes one step, if that explains the costs better. A few costs
  // can be explained in many ways, so usual settings are preferred.
  double likelihood = factorize();
  auto adjust = [&](double &setting, double usual, double step) {
    auto surprise = [&](double value) {
      return std::pow(std::log(value / usual) / std::log(step), 2) / 4;
    };
    double old = setting, bestScore = likelihood - surprise(old), best = old;
    for (double tried : {old * step, old / step}) {
      setting = tried;
      if (double found = factorize(); found - surprise(tried) > bestScore) {
        bestScore = found - surprise(tried);
        best = tried;
        likelihood = found;
      }
    }
    setting = best;
  };
  for (double &decay : decays)
    adjust(decay, usualDecay, 2);
  adjust(noise, usualNoise, 3);
  factorize();
}

double Forecast::expectGain(const Point &point) const {
  std::vector<double> near;
  near.reserve(points.size());
  for (const Point &other : points)
    near.push_back(correlate(point, other));
  near = solve(std::move(near));
  double gain =
      *std::min_element(values.begin(), values.end()) - dot(near, solved);
  double spread = std::sqrt(scale * std::max(1 - dot(near, near), 1e-9));
  double z = gain / spread;
  return gain * std::erfc(-z / M_SQRT2) / 2 +
         spread * std::exp(-z * z / 2) / std::sqrt(2 * M_PI);
}

} // namespace tenon::tools
