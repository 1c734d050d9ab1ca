#include "tenon/tools/tune/Space.h"

namespace tenon::tools {

Point Space::getStart() const {
  Point point;
  for (const Axis &axis : axes)
    point.push_back(axis.start);
  return point;
}

bool Space::counts(unsigned axis, const Point &point) const {
  const std::optional<Axis::Condition> &condition = axes[axis].condition;
  return !condition || (point[condition->axis] == condition->option &&
                        counts(condition->axis, point));
}

Point Space::normalize(Point point) const {
  for (unsigned axis = 0; axis < axes.size(); ++axis)
    if (!counts(axis, point))
      point[axis] = axes[axis].start;
  return point;
}

double Space::countPoints() const {
  // For each option, the points of the axes that depend on it.
  std::vector<std::vector<double>> below;
  below.reserve(axes.size());
  for (const Axis &axis : axes)
    below.emplace_back(axis.options.size(), 1);
  double total = 1;
  for (size_t axis = axes.size(); axis--;) {
    double sum = 0;
    for (double points : below[axis])
      sum += points;
    const std::optional<Axis::Condition> &condition = axes[axis].condition;
    (condition ? below[condition->axis][condition->option] : total) *= sum;
  }
  return total;
}

std::vector<Point> Space::listPoints() const {
  std::vector<Point> points = {getStart()};
  for (unsigned axis = 0; axis < axes.size(); ++axis)
    for (size_t known = points.size(); known--;)
      for (unsigned option = 0; option < axes[axis].options.size(); ++option)
        if (option != axes[axis].start && counts(axis, points[known])) {
          points.push_back(points[known]);
          points.back()[axis] = option;
        }
  return points;
}

std::string Space::describe(const Point &point) const {
  std::string text;
  for (unsigned axis = 0; axis < axes.size(); ++axis)
    if (const std::string &part = axes[axis].options[point[axis]].text;
        !part.empty() && counts(axis, point))
      text += (text.empty() ? "" : ", ") + part;
  return text;
}

} // namespace tenon::tools
