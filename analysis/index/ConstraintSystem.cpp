#include "tenon/analysis/index/ConstraintSystem.h"

#include "mlir/Analysis/Presburger/IntegerRelation.h"
#include "tenon/analysis/index/SolutionSearch.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace tenon {

using Number = LinearForm::Number;

/// The exact test takes time exponential in the number of unknowns.
constexpr unsigned maxUnknowns = 16;

/// Divides `form >= 0` by the common factor of its coefficients. Returns
/// whether that left the constant whole.
static bool reduce(LinearForm &form) {
  Number factor(0);
  for (const LinearForm::Term &term : form.terms)
    if ((factor = gcd(factor, abs(term.second))) == 1)
      return true;
  if (factor == 0)
    return form.constant == 0;
  for (LinearForm::Term &term : form.terms)
    term.second /= factor;
  bool isWhole = form.constant % factor == 0;
  form.constant = floorDiv(form.constant, factor);
  return isWhole;
}

/// Substitutes for each unknown that an equality gives without division.
/// Returns false on a contradiction.
static bool substituteEqualities(ConstraintSystem &system) {
  for (size_t next = 0; next < system.zero.size();) {
    LinearForm &candidate = system.zero[next];
    if (!reduce(candidate))
      return false;
    const auto *unit = llvm::find_if(candidate.terms, [](const auto &term) {
      return abs(term.second) == 1;
    });
    if (unit == candidate.terms.end() && !candidate.isConstant()) {
      ++next;
      continue;
    }
    if (!candidate.isConstant()) {
      auto [unknown, sign] = *unit;
      LinearForm equality = candidate;
      for (auto *forms : {&system.zero, &system.nonNegative})
        for (LinearForm &form : *forms)
          form.add(equality, -sign * form.getCoefficient(unknown));
    }
    system.zero.erase(system.zero.begin() + next);
    next = 0;
  }
  return true;
}

/// Drops the inequalities that always hold. Returns false if one never does.
static bool dropConstants(ConstraintSystem &system) {
  for (LinearForm &form : system.nonNegative) {
    reduce(form);
    if (form.isConstant() && form.constant < 0)
      return false;
  }
  llvm::erase_if(system.nonNegative,
                 [](const LinearForm &form) { return form.isConstant(); });
  return true;
}

/// Removes one unknown by pairing its bounds, if that is exact for integers and
/// adds no inequalities.
static bool eliminateOne(ConstraintSystem &system) {
  struct Bounds {
    unsigned count[2] = {0, 0};
    bool isScaled[2] = {false, false};
  };
  llvm::SmallMapVector<unsigned, Bounds, 16> unknowns;
  for (const LinearForm &form : system.nonNegative)
    for (const auto &[unknown, coefficient] : form.terms) {
      Bounds &bounds = unknowns[unknown];
      ++bounds.count[coefficient < 0];
      bounds.isScaled[coefficient < 0] |= abs(coefficient) != 1;
    }
  for (const LinearForm &form : system.zero)
    for (const LinearForm::Term &term : form.terms)
      unknowns.erase(term.first);

  for (auto [unknown, bounds] : unknowns) {
    if ((bounds.isScaled[0] && bounds.isScaled[1]) ||
        bounds.count[0] * bounds.count[1] > bounds.count[0] + bounds.count[1])
      continue;
    llvm::SmallVector<LinearForm, 0> kept;
    llvm::SmallVector<LinearForm, 4> lower, upper;
    for (LinearForm &form : system.nonNegative) {
      Number coefficient = form.getCoefficient(unknown);
      if (coefficient == 0)
        kept.push_back(std::move(form));
      else
        (coefficient > 0 ? lower : upper).push_back(std::move(form));
    }
    for (const LinearForm &low : lower)
      for (const LinearForm &high : upper)
        kept.push_back(low * -high.getCoefficient(unknown) +
                       high * low.getCoefficient(unknown));
    system.nonNegative = std::move(kept);
    return true;
  }
  return false;
}

static bool solveExactly(const ConstraintSystem &system) {
  llvm::SmallDenseMap<unsigned, unsigned, 16> columns;
  for (const auto *forms : {&system.zero, &system.nonNegative})
    for (const LinearForm &form : *forms)
      for (const LinearForm::Term &term : form.terms)
        columns.try_emplace(term.first, columns.size());
  if (columns.empty() || columns.size() > maxUnknowns)
    return true;

  auto toRow = [&](const LinearForm &form) {
    llvm::SmallVector<Number, 8> row(columns.size() + 1);
    for (const auto &[unknown, coefficient] : form.terms)
      row[columns[unknown]] = coefficient;
    row.back() = form.constant;
    return row;
  };
  presburger::IntegerPolyhedron set(
      presburger::PresburgerSpace::getSetSpace(columns.size()));
  for (const LinearForm &form : system.zero)
    set.addEquality(toRow(form));
  for (const LinearForm &form : system.nonNegative)
    set.addInequality(toRow(form));
  return !set.isIntegerEmpty();
}

bool ConstraintSystem::isSatisfiable() && {
  // These exact steps settle most systems, for far less than a simplex costs.
  if (!substituteEqualities(*this))
    return false;
  do {
    if (!dropConstants(*this))
      return false;
  } while (eliminateOne(*this));
  return findsSmallSolution(*this) || solveExactly(*this);
}

} // namespace tenon
