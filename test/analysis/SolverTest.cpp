// The constraint solver decides small systems exactly.

#include "tenon/analysis/index/ConstraintSystem.h"
#include "tenon/test/analysis/BruteForce.h"

using namespace mlir;

namespace tenon {

constexpr unsigned unknownCount = 4;
constexpr int64_t reach = 3;

static LinearForm pickForm(Check &check) {
  LinearForm form = check.pick(-9, 9);
  for (unsigned unknown = 0; unknown < unknownCount; ++unknown)
    form = form + LinearForm::ofUnknown(unknown) * check.pick(-7, 7);
  return form;
}

/// The digits of `point` are the values of the unknowns.
static int64_t evaluate(const LinearForm &form, int64_t point) {
  int64_t sum(form.constant);
  for (unsigned unknown = 0; unknown < unknownCount;
       ++unknown, point /= 2 * reach + 1)
    sum += int64_t(form.getCoefficient(unknown)) *
           (point % (2 * reach + 1) - reach);
  return sum;
}

void checkSolver(Check &check) {
  constexpr int caseCount = 600;
  int solvable = 0, bounded = 0;
  for (int number = 0; number < caseCount; ++number) {
    ConstraintSystem system;
    for (int64_t left = check.pick(0, 2); left > 0; --left)
      system.zero.push_back(pickForm(check));
    for (int64_t left = check.pick(0, 5); left > 0; --left)
      system.nonNegative.push_back(pickForm(check));
    LinearForm goal = pickForm(check);

    int64_t pointCount = 1;
    for (unsigned unknown = 0; unknown < unknownCount; ++unknown)
      pointCount *= 2 * reach + 1;
    std::optional<int64_t> greatest;
    for (int64_t point = 0; point < pointCount; ++point)
      if (llvm::all_of(
              system.zero,
              [&](auto &form) { return evaluate(form, point) == 0; }) &&
          llvm::all_of(system.nonNegative,
                       [&](auto &form) { return evaluate(form, point) >= 0; }))
        greatest =
            std::max(greatest.value_or(INT64_MIN), evaluate(goal, point));

    for (unsigned unknown = 0; unknown < unknownCount; ++unknown)
      for (int64_t sign : {-1, 1})
        system.nonNegative.push_back(LinearForm::ofUnknown(unknown) * sign +
                                     reach);
    check.expect(
        ConstraintSystem(system).isSatisfiable() == greatest.has_value(),
        "the solver is wrong about system " + Twine(number) +
            (greatest ? ", which has a solution" : ", which has none"));
    if (!greatest)
      continue;
    ++solvable;
    if (auto bound = std::move(system).findGreatest(goal)) {
      ++bounded;
      check.expect(*bound >= *greatest,
                   "a solution exceeds the bound of system " + Twine(number));
    }
  }
  check.expect(solvable > caseCount / 5 && solvable < caseCount * 4 / 5,
               "the systems are too alike");
  check.expect(bounded > solvable * 9 / 10, "too few systems got a bound");
}

} // namespace tenon
