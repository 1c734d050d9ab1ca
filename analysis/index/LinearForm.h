// Sums of integer multiples of numbered unknowns.

#ifndef TENON_ANALYSIS_INDEX_LINEARFORM_H
#define TENON_ANALYSIS_INDEX_LINEARFORM_H

#include "llvm/ADT/DynamicAPInt.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace tenon {

/// `constant + coefficient * unknown + ...`, in arithmetic that cannot
/// overflow. Forms are canonical, so equal sums compare equal.
struct LinearForm {
  using Number = llvm::DynamicAPInt;
  using Term = std::pair<unsigned, Number>;

  LinearForm(int64_t constant = 0) : constant(constant) {}
  LinearForm(const Number &constant) : constant(constant) {}
  static LinearForm ofUnknown(unsigned unknown);

  bool isConstant() const { return terms.empty(); }
  /// The value, if the form is a constant that fits.
  std::optional<int64_t> getConstant() const;
  Number getCoefficient(unsigned unknown) const;

  /// Adds `factor * other`.
  void add(const LinearForm &other, const Number &factor);

  /// Sorted by unknown, without zero coefficients.
  llvm::SmallVector<Term, 2> terms;
  Number constant;
};

LinearForm operator+(LinearForm a, const LinearForm &b);
LinearForm operator-(LinearForm a, const LinearForm &b);
LinearForm operator*(const LinearForm &form, const LinearForm::Number &factor);
inline LinearForm operator*(const LinearForm &form, int64_t factor) {
  return form * LinearForm::Number(factor);
}

inline bool operator==(const LinearForm &a, const LinearForm &b) {
  return a.constant == b.constant && a.terms == b.terms;
}
inline bool operator!=(const LinearForm &a, const LinearForm &b) {
  return !(a == b);
}
/// An arbitrary total order, for maps.
inline bool operator<(const LinearForm &a, const LinearForm &b) {
  return a.constant != b.constant ? a.constant < b.constant : a.terms < b.terms;
}

} // namespace tenon

#endif // TENON_ANALYSIS_INDEX_LINEARFORM_H
