// The way to ask how large an integer or a size can be.
//
//   Bounds bounds;
//   bool fits = bounds.isNonNegative(bounds.sizeOf(buffer, 0) - bounds.of(i) -
//   1);
//
// Answers hold wherever the values in question are all defined, unless one is
// poison. They allow for wrapping as `IndexAlgebra` does. `inferRange` is the
// quick part, which needs no solver.

#ifndef TENON_ANALYSIS_INDEX_BOUNDS_H
#define TENON_ANALYSIS_INDEX_BOUNDS_H

#include "tenon/analysis/index/ConstantRanges.h"
#include "tenon/analysis/index/Scenario.h"

namespace tenon {

class Bounds {
public:
  Bounds() = default;
  Bounds(const Bounds &) = delete;
  Bounds &operator=(const Bounds &) = delete;

  // The terms of a question. They mean something only to this object.
  LinearForm of(mlir::Value value) {
    return scenario.at(now, algebra.ofOperand(value));
  }
  /// One for each result.
  llvm::SmallVector<LinearForm, 2> of(const AppliedMap &applied);
  LinearForm sizeOf(mlir::Value shaped, unsigned dim) {
    return scenario.sizeAt(now, shaped, dim);
  }

  // False, or nothing, means only that no proof was found.
  bool isNonNegative(const LinearForm &form) const {
    return !scenario.allowsNegative(form);
  }
  bool isMultipleOf(const LinearForm &form, int64_t factor) const;
  std::optional<int64_t> findLeast(const LinearForm &form) const;
  std::optional<int64_t> findGreatest(const LinearForm &form) const;

private:
  IndexAlgebra algebra;
  Scenario scenario{algebra, Scenario::Detail::Full};
  Scenario::Execution now = scenario.addExecution(nullptr);
};

// The common questions. Each is about all the results of its maps.
bool isLess(const AppliedMap &a, const AppliedMap &b);
bool isAtLeast(const AppliedMap &value, int64_t least);
bool isBelowSize(const AppliedMap &index, mlir::Value shaped, unsigned dim);
bool haveEqualSizes(mlir::Value a, mlir::Value b);

} // namespace tenon

#endif // TENON_ANALYSIS_INDEX_BOUNDS_H
