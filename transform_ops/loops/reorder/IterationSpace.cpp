// The arithmetic of an iteration space. ReadBounds.cpp fills one in.

#include "tenon/transform_ops/loops/reorder/IterationSpace.h"

using namespace mlir;

namespace tenon {

using Number = LinearForm::Number;

IterationSpace::IterationSpace(Operation *nest, IndexAlgebra &algebra,
                               bool isAffine)
    : nest(nest), algebra(&algebra), needsAffine(isAffine), scenario(algebra),
      now(scenario.addExecution(nullptr)) {
  scenario.requireReached(now, nest);
}

Forms IterationSpace::getConstraints() const {
  Forms all;
  for (const Level &level : levels)
    all.append(level.constraints);
  return all;
}

SmallVector<Parameter> IterationSpace::getParameters() const {
  SmallVector<Parameter> parameters;
  for (const Unknown &unknown : unknowns)
    if (unknown.parameter.value)
      parameters.push_back(unknown.parameter);
  return parameters;
}

LinearForm IterationSpace::add(Unknown unknown) {
  unknowns.push_back(std::move(unknown));
  return LinearForm::ofUnknown(unknowns.size() - 1);
}

unsigned IterationSpace::addVariable() {
  Unknown variable;
  variable.varies = true;
  variable.inScenario = scenario.addUnknown();
  return add(std::move(variable)).terms.front().first;
}

LinearForm IterationSpace::floorDiv(const LinearForm &dividend,
                                    int64_t divisor) {
  Number by(divisor);
  LinearForm whole = llvm::floorDiv(dividend.constant, by);
  LinearForm rest = llvm::mod(dividend.constant, by);
  for (const auto &[unknown, factor] : dividend.terms) {
    if (factor % by == 0)
      whole.terms.emplace_back(unknown, factor / by);
    else
      rest.terms.emplace_back(unknown, factor);
  }
  if (rest.isConstant())
    return whole;
  for (auto [position, known] : llvm::enumerate(unknowns))
    if (known.divisor == divisor && known.dividend == rest)
      return whole + LinearForm::ofUnknown(position);

  Unknown quotient;
  quotient.dividend = rest;
  quotient.divisor = divisor;
  quotient.varies = varies(rest);
  quotient.inScenario = scenario.addUnknown();
  LinearForm remainder = toScenario(rest) - quotient.inScenario * divisor;
  scenario.requireNonNegative(remainder);
  scenario.requireNonNegative(LinearForm(divisor - 1) - remainder);
  return whole + add(std::move(quotient));
}

bool IterationSpace::varies(const LinearForm &form) const {
  return llvm::any_of(form.terms, [&](const LinearForm::Term &term) {
    return unknowns[term.first].varies;
  });
}

Number IterationSpace::getMagnitude(const LinearForm &form) const {
  Number sum = abs(form.constant);
  for (const auto &[position, factor] : form.terms) {
    const Unknown &unknown = unknowns[position];
    // A dividend is computed too, so it counts in full.
    sum += unknown.divisor
               ? getMagnitude(unknown.dividend) *
                         llvm::ceilDiv(abs(factor), Number(unknown.divisor)) +
                     abs(factor)
               : abs(factor) * (unknown.magnitude + 1);
  }
  return sum;
}

LinearForm IterationSpace::toAlgebra(const LinearForm &form) const {
  LinearForm sum = form.constant;
  for (const auto &[position, factor] : form.terms) {
    const Unknown &unknown = unknowns[position];
    if (unknown.divisor) {
      sum.add(algebra->floorDiv(toAlgebra(unknown.dividend), unknown.divisor),
              factor);
    } else if (unknown.parameter.value) {
      sum.add(algebra->ofOperand(unknown.parameter.value), factor);
    } else {
      const Level &level =
          *llvm::find_if(levels, [variable = position](const Level &level) {
            return level.variable == variable;
          });
      sum.add(algebra->floorDiv(algebra->of(level.loop.getIndex()) -
                                    toAlgebra(level.origin),
                                level.step),
              factor);
    }
  }
  return sum;
}

std::optional<LinearForm>
IterationSpace::linearize(LinearForm constraint) const {
  while (true) {
    const auto *found =
        llvm::find_if(constraint.terms, [&](const LinearForm::Term &term) {
          return unknowns[term.first].divisor && unknowns[term.first].varies;
        });
    if (found == constraint.terms.end())
      return constraint;
    auto [position, factor] = *found;
    LinearForm rest = constraint - LinearForm::ofUnknown(position) * factor;
    for (LinearForm::Term &term : rest.terms) {
      if (term.second % factor != 0 ||
          (unknowns[term.first].divisor && unknowns[term.first].varies))
        return std::nullopt;
      term.second /= abs(factor);
    }
    rest.constant = llvm::floorDiv(rest.constant, abs(factor));
    // floor(e / d) >= r means e >= d r, and floor(e / d) <= r that e < d (r +
    // 1).
    const Unknown &quotient = unknowns[position];
    constraint = factor > 0
                     ? quotient.dividend + rest * quotient.divisor
                     : (rest + 1) * quotient.divisor - 1 - quotient.dividend;
  }
}

LinearForm IterationSpace::toScenario(const LinearForm &form) const {
  LinearForm sum = form.constant;
  for (const auto &[position, factor] : form.terms)
    sum.add(unknowns[position].inScenario, factor);
  return sum;
}

Scenario IterationSpace::assume(ArrayRef<LinearForm> constraints) const {
  Scenario narrowed = scenario;
  for (const LinearForm &constraint : constraints)
    narrowed.requireNonNegative(toScenario(constraint));
  return narrowed;
}

bool IterationSpace::implies(ArrayRef<LinearForm> given,
                             const LinearForm &other) const {
  return !assume(given).allowsNegative(toScenario(other));
}

bool IterationSpace::isPossible(ArrayRef<LinearForm> constraints) const {
  return assume(constraints).isPossible();
}

std::optional<int64_t>
IterationSpace::findGreatest(ArrayRef<LinearForm> given,
                             const LinearForm &form) const {
  std::optional<Number> greatest = assume(given).findGreatest(toScenario(form));
  return greatest ? LinearForm(*greatest).getConstant() : std::nullopt;
}

} // namespace tenon
