// Systems of linear constraints over the integers.

#ifndef TENON_ANALYSIS_INDEX_CONSTRAINTSYSTEM_H
#define TENON_ANALYSIS_INDEX_CONSTRAINTSYSTEM_H

#include "tenon/analysis/index/LinearForm.h"

namespace tenon {

/// Forms that are all zero, and forms of which none is negative.
struct ConstraintSystem {
  void append(const ConstraintSystem &other) {
    zero.append(other.zero);
    nonNegative.append(other.nonNegative);
  }

  /// False only if no integers meet the constraints. A system too large to
  /// decide quickly counts as satisfiable.
  bool isSatisfiable() &&;
  /// A number that `form` exceeds in no solution, if one is found quickly.
  std::optional<LinearForm::Number> findGreatest(const LinearForm &form) &&;

  llvm::SmallVector<LinearForm, 0> zero, nonNegative;
};

} // namespace tenon

#endif // TENON_ANALYSIS_INDEX_CONSTRAINTSYSTEM_H
