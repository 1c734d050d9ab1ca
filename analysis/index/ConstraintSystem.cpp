// Removes unknowns one by one, as Fourier and Motzkin do. Where that is not
// exact for integers, it also tries each value of a narrowly bounded sum.

#include "tenon/analysis/index/ConstraintSystem.h"

#include "tenon/analysis/index/SolutionSearch.h"
#include "llvm/ADT/MapVector.h"

namespace tenon {

using Number = LinearForm::Number;

/// How many inequalities one question may build or copy.
constexpr int64_t maxWork = 8192;
/// How many values of one sum are tried.
constexpr int64_t maxTries = 128;
constexpr unsigned noUnknown = 1u << 30;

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

/// Removes the equalities. Returns false on a contradiction.
static bool substituteEqualities(ConstraintSystem &system) {
  while (!system.zero.empty()) {
    LinearForm &equality = system.zero.back();
    if (!reduce(equality))
      return false;
    if (equality.isConstant()) {
      system.zero.pop_back();
      continue;
    }
    auto [unknown, least] =
        *llvm::min_element(equality.terms, [](const auto &a, const auto &b) {
          return abs(a.second) < abs(b.second);
        });
    // Either the equality gives the unknown, or a step of Euclid's algorithm
    // shifts the unknown so that the other coefficients shrink.
    LinearForm shift;
    if (abs(least) == 1)
      shift = equality * -least;
    else
      for (const auto &[other, coefficient] : equality.terms)
        if (other != unknown)
          shift.add(LinearForm::ofUnknown(other), -(coefficient / least));
    for (auto *forms : {&system.zero, &system.nonNegative})
      for (LinearForm &form : *forms)
        if (Number factor = form.getCoefficient(unknown); factor != 0)
          form.add(shift, factor);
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

namespace {

/// An unknown to remove by pairing its lower bounds with its upper ones.
struct Elimination {
  unsigned unknown;
  /// Whether each solution of the result extends to one of the system.
  bool isExact;
  /// How many more inequalities there will be.
  int64_t growth;
};

/// `form` is from 0 to `width`.
struct Band {
  LinearForm form;
  Number width;
};

class Solver {
public:
  bool isSatisfiable(ConstraintSystem system);
  /// Removes every unknown but `kept`, which may let more solutions in. Returns
  /// false on a contradiction, and stops early if the work runs out.
  bool project(ConstraintSystem &system, unsigned kept);

private:
  bool simplify(ConstraintSystem &system, unsigned kept,
                std::optional<Band> &narrowest);
  void eliminate(ConstraintSystem &system, unsigned unknown);

  int64_t work = maxWork;
  bool hasSearched = false;
};

} // namespace

static std::optional<Elimination> chooseUnknown(const ConstraintSystem &system,
                                                unsigned kept) {
  struct Uses {
    int64_t count[2] = {0, 0};
    bool isScaled[2] = {false, false};
  };
  llvm::SmallMapVector<unsigned, Uses, 16> unknowns;
  for (const LinearForm &form : system.nonNegative)
    for (const auto &[unknown, coefficient] : form.terms) {
      Uses &uses = unknowns[unknown];
      ++uses.count[coefficient < 0];
      uses.isScaled[coefficient < 0] |= abs(coefficient) != 1;
    }
  std::optional<Elimination> best;
  for (auto [unknown, uses] : unknowns) {
    auto [lower, upper] = uses.count;
    Elimination next{unknown, !uses.isScaled[0] || !uses.isScaled[1],
                     lower * upper - lower - upper};
    if (unknown != kept &&
        (!best || std::pair(!next.isExact, next.growth) <
                      std::pair(!best->isExact, best->growth)))
      best = next;
  }
  return best;
}

void Solver::eliminate(ConstraintSystem &system, unsigned unknown) {
  llvm::SmallVector<LinearForm, 0> kept;
  llvm::SmallVector<LinearForm, 4> lower, upper;
  for (LinearForm &form : system.nonNegative) {
    Number coefficient = form.getCoefficient(unknown);
    if (coefficient == 0)
      kept.push_back(std::move(form));
    else
      (coefficient > 0 ? lower : upper).push_back(std::move(form));
  }
  work -= lower.size() * upper.size() + 1;
  if (work >= 0)
    for (const LinearForm &low : lower)
      for (const LinearForm &high : upper)
        kept.push_back(low * -high.getCoefficient(unknown) +
                       high * low.getCoefficient(unknown));
  system.nonNegative = std::move(kept);
}

/// Keeps the tightest of parallel inequalities, and finds the closest pair that
/// face each other.
static std::optional<Band> mergeParallel(ConstraintSystem &system) {
  llvm::SmallVector<LinearForm, 0> &forms = system.nonNegative;
  llvm::sort(forms, [](const LinearForm &a, const LinearForm &b) {
    return a.terms != b.terms ? a.terms < b.terms : a.constant < b.constant;
  });
  forms.erase(llvm::unique(forms,
                           [](const LinearForm &a, const LinearForm &b) {
                             return a.terms == b.terms;
                           }),
              forms.end());
  std::optional<Band> narrowest;
  for (const LinearForm &form : forms) {
    if (form.terms.front().second < 0)
      continue;
    LinearForm opposite = form * -1;
    const auto *other =
        llvm::partition_point(forms, [&](const LinearForm &rival) {
          return rival.terms < opposite.terms;
        });
    if (other == forms.end() || other->terms != opposite.terms)
      continue;
    Number width = form.constant + other->constant;
    if (!narrowest || width < narrowest->width)
      narrowest = {form, width};
  }
  return narrowest;
}

/// Takes the steps that are exact. Returns false on a contradiction.
bool Solver::simplify(ConstraintSystem &system, unsigned kept,
                      std::optional<Band> &narrowest) {
  while (true) {
    if (!substituteEqualities(system) || !dropConstants(system))
      return false;
    std::optional<Elimination> next = chooseUnknown(system, kept);
    if (!next || work < 0)
      return true;
    // Most systems are settled by steps that add no inequality.
    if (!next->isExact || next->growth > 0) {
      work -= system.nonNegative.size();
      narrowest = mergeParallel(system);
      if (narrowest && narrowest->width < 0)
        return false;
      if (narrowest && narrowest->width == 0) {
        system.zero.push_back(narrowest->form);
        continue;
      }
      next = chooseUnknown(system, kept);
      if (!next->isExact)
        return true;
    }
    eliminate(system, next->unknown);
  }
}

bool Solver::project(ConstraintSystem &system, unsigned kept) {
  std::optional<Band> unused;
  while (simplify(system, kept, unused)) {
    std::optional<Elimination> next = chooseUnknown(system, kept);
    if (!next || work < 0)
      return true;
    eliminate(system, next->unknown);
  }
  return false;
}

bool Solver::isSatisfiable(ConstraintSystem system) {
  std::optional<Band> band;
  if (!simplify(system, noUnknown, band))
    return false;
  if (system.nonNegative.empty() || work < 0 ||
      (!std::exchange(hasSearched, true) && findsSmallSolution(system)))
    return true;
  if (ConstraintSystem shadow = system; !project(shadow, noUnknown))
    return false;
  if (!band || band->width >= maxTries)
    return true;
  for (int64_t value = 0; band->width >= value; ++value) {
    ConstraintSystem slice = system;
    slice.zero.push_back(band->form - value);
    work -= system.nonNegative.size();
    if (isSatisfiable(std::move(slice)))
      return true;
  }
  return false;
}

bool ConstraintSystem::isSatisfiable() && {
  return Solver().isSatisfiable(std::move(*this));
}

std::optional<Number>
ConstraintSystem::findGreatest(const LinearForm &form) && {
  // Its only bound is from above, so it is never in an equality.
  constexpr unsigned goal = noUnknown - 1;
  nonNegative.push_back(form - LinearForm::ofUnknown(goal));
  std::optional<Number> least;
  if (Solver().project(*this, goal))
    for (const LinearForm &bound : nonNegative)
      if (bound.terms.size() == 1 && bound.getCoefficient(goal) == -1 &&
          (!least || bound.constant < *least))
        least = bound.constant;
  return least;
}

} // namespace tenon
