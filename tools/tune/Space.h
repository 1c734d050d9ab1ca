// The points among which a search chooses.

#ifndef TENON_TOOLS_TUNE_SPACE_H
#define TENON_TOOLS_TUNE_SPACE_H

#include <optional>
#include <string>
#include <vector>

namespace tenon::tools {

/// For each axis, the position of one of its options.
using Point = std::vector<unsigned>;

struct Axis {
  struct Option {
    /// As in `rows = 4`. Empty for an option that says nothing.
    std::string text;
    /// Options with similar numbers are expected to be similarly fast.
    std::vector<double> numbers;
  };
  /// The axis counts only where an earlier one has this option.
  struct Condition {
    unsigned axis, option;
  };

  std::vector<Option> options;
  unsigned start = 0;
  std::optional<Condition> condition = std::nullopt;
};

struct Space {
  Point getStart() const;
  bool counts(unsigned axis, const Point &point) const;
  /// Puts each axis that doesn't count back to its start.
  Point normalize(Point point) const;
  /// The number of points that differ in an axis that counts.
  double countPoints() const;
  std::vector<Point> listPoints() const;
  std::string describe(const Point &point) const;

  std::vector<Axis> axes;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_TUNE_SPACE_H
