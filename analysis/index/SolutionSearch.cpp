// Keeps an interval for each unknown, narrows the intervals by the constraints,
// and guesses where that leaves a choice.

#include "tenon/analysis/index/SolutionSearch.h"

#include "llvm/ADT/DenseMap.h"

using namespace llvm;

namespace tenon {

/// With coefficients and values below this, sums fit in 64 bits.
constexpr int64_t maxMagnitude = 1 << 24;
constexpr size_t maxTerms = 64;
/// How often one search applies a constraint.
constexpr unsigned maxSteps = 4096;

namespace {

/// `constant + coefficient * unknown + ...` is not negative.
struct Inequality {
  SmallVector<std::pair<unsigned, int64_t>, 4> terms;
  int64_t constant;
};

struct Span {
  int64_t low = -maxMagnitude, high = maxMagnitude;
};
using Box = SmallVector<Span, 8>;

class Search {
public:
  /// Adds `sign * form >= 0`. Fails if its numbers are too large.
  bool add(const LinearForm &form, int64_t sign);
  bool run() { return search(Box(columns.size())); }

private:
  bool narrow(Box &box);
  bool search(Box box);

  SmallDenseMap<unsigned, unsigned, 16> columns;
  SmallVector<Inequality, 16> inequalities;
  unsigned steps = 0;
};

} // namespace

bool Search::add(const LinearForm &form, int64_t sign) {
  if (form.terms.size() > maxTerms ||
      abs(form.constant) > maxMagnitude * maxMagnitude)
    return false;
  Inequality &inequality = inequalities.emplace_back();
  inequality.constant = sign * int64_t(form.constant);
  for (const auto &[unknown, coefficient] : form.terms) {
    if (abs(coefficient) > maxMagnitude)
      return false;
    unsigned column =
        columns.try_emplace(unknown, columns.size()).first->second;
    inequality.terms.emplace_back(column, sign * int64_t(coefficient));
  }
  return true;
}

/// Drops values that cannot meet some inequality. Fails if none are left, or if
/// the steps run out.
bool Search::narrow(Box &box) {
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Inequality &inequality : inequalities) {
      int64_t greatest = inequality.constant;
      for (auto [column, factor] : inequality.terms)
        greatest += factor * (factor > 0 ? box[column].high : box[column].low);
      if (greatest < 0 || ++steps > maxSteps)
        return false;
      // No term can fall further below its own greatest value than the sum can.
      for (auto [column, factor] : inequality.terms) {
        auto &[low, high] = box[column];
        if (std::abs(factor) * (high - low) <= greatest)
          continue;
        if (factor > 0)
          low = high - greatest / factor;
        else
          high = low + greatest / -factor;
        changed = true;
      }
    }
  }
  return true;
}

bool Search::search(Box box) {
  while (narrow(box)) {
    Span *open = nullptr;
    for (Span &interval : box)
      if (interval.low < interval.high &&
          (!open || interval.high - interval.low < open->high - open->low))
        open = &interval;
    if (!open)
      return true;
    // Try the value nearest to zero, and then go on away from zero.
    Span rest = *open;
    int64_t guess = std::clamp<int64_t>(0, rest.low, rest.high);
    *open = {guess, guess};
    if (search(box))
      return true;
    *open = guess == rest.high ? Span{rest.low, guess - 1}
                               : Span{guess + 1, rest.high};
  }
  return false;
}

bool findsSmallSolution(const ConstraintSystem &system) {
  Search search;
  for (const LinearForm &form : system.zero)
    if (!search.add(form, 1) || !search.add(form, -1))
      return false;
  for (const LinearForm &form : system.nonNegative)
    if (!search.add(form, 1))
      return false;
  return search.run();
}

} // namespace tenon
