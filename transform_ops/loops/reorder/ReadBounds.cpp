// The part of IterationSpace.h that reads the bounds of loops.

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tenon/analysis/safety/Poison.h"
#include "tenon/transform_ops/loops/reorder/IterationSpace.h"

using namespace mlir;

namespace tenon {

using Number = LinearForm::Number;

/// A parameter that is known to be no larger needs no test. This is well above
/// what the test allows, so that one test serves a series of rewrites.
constexpr int64_t trustedLimit = int64_t(1) << 50;
/// How many forms one bound may have, and how many minima it may be made of.
constexpr unsigned maxBoundForms = 16;
constexpr int64_t maxStep = int64_t(1) << 32;

Number IterationSpace::findMagnitude(Value value,
                                     const LinearForm &inScenario) const {
  auto [low, high] = algebra->getInterval(algebra->ofOperand(value));
  auto narrow = [&](const Number &known, int64_t sign) {
    if (known <= trustedLimit)
      return known;
    return std::min(known,
                    scenario.findGreatest(inScenario * sign).value_or(known));
  };
  return std::max({narrow(high, 1), narrow(-low, -1), Number(0)});
}

std::optional<LinearForm> IterationSpace::readParameter(Value value) {
  for (const Level &level : levels)
    if (level.loop.getIndex() == value)
      return level.getIndex();
  for (auto [position, known] : llvm::enumerate(unknowns))
    if (known.parameter.value == value)
      return LinearForm::ofUnknown(position);
  if (!isAvailableAhead(value, nest) ||
      (!value.getType().isIndex() &&
       value.getType().getIntOrFloatBitWidth() > 64))
    return std::nullopt;

  Unknown unknown;
  unknown.parameter.value = value;
  unknown.parameter.isFrozen = mayBeEmpty && mayBePoison(value);
  bool isCast = unknown.parameter.isFrozen || !value.getType().isIndex();
  if (needsAffine &&
      (isCast ? !affine::isTopLevelValue(value) : !affine::isValidDim(value)))
    return std::nullopt;
  // Frozen poison may be any number, whatever is known of the value.
  unknown.inScenario = unknown.parameter.isFrozen
                           ? scenario.addUnknown()
                           : scenario.at(now, algebra->ofOperand(value));
  if (!unknown.parameter.isFrozen)
    unknown.magnitude = findMagnitude(value, unknown.inScenario);
  else if (value.getType().isIndex())
    unknown.magnitude = Number(INT64_MAX);
  else
    unknown.magnitude =
        Number(llvm::maxIntN(value.getType().getIntOrFloatBitWidth()));
  if (unknown.magnitude > trustedLimit) {
    unknown.parameter.isTested = true;
    unknown.magnitude = Number(Parameter::testedLimit);
    scenario.requireNonNegative(unknown.inScenario + Parameter::testedLimit);
    scenario.requireNonNegative(LinearForm(Parameter::testedLimit) -
                                unknown.inScenario);
  }
  return add(std::move(unknown));
}

std::optional<LinearForm> IterationSpace::readAtom(unsigned atom) {
  const Atom &described = algebra->getAtom(atom);
  if (described.kind == Atom::Kind::Value)
    return readParameter(described.value);
  if (described.kind != Atom::Kind::Quotient ||
      described.rhs.constant > maxStep)
    return std::nullopt;
  std::optional<LinearForm> dividend = read(described.lhs);
  if (!dividend)
    return std::nullopt;
  return floorDiv(*dividend, int64_t(described.rhs.constant));
}

/// The sum that `form` wraps to 64 bits, or else `form`. The two are equal
/// wherever that sum is modest.
static LinearForm unwrap(const LinearForm &form, IndexAlgebra &algebra) {
  LinearForm sum = algebra.dropWraps(form);
  return algebra.wrap(sum) == form ? sum : form;
}

std::optional<LinearForm> IterationSpace::read(const LinearForm &wrapped) {
  LinearForm form = unwrap(wrapped, *algebra), sum = form.constant;
  for (const auto &[atom, factor] : form.terms) {
    std::optional<LinearForm> part = readAtom(atom);
    if (!part)
      return std::nullopt;
    sum.add(*part, factor);
  }
  if (!isModest(getMagnitude(sum)))
    return std::nullopt;
  return sum;
}

std::optional<LinearForm> IterationSpace::evaluate(AffineExpr expr,
                                                   const AppliedMap &applied) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return LinearForm(constant.getValue());
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary) {
    auto dim = dyn_cast<AffineDimExpr>(expr);
    Value operand =
        applied.operands[dim ? dim.getPosition()
                             : applied.map.getNumDims() +
                                   cast<AffineSymbolExpr>(expr).getPosition()];
    std::optional<LinearForm> form = read(algebra->of(operand));
    return form ? form : readParameter(operand);
  }
  std::optional<LinearForm> lhs = evaluate(binary.getLHS(), applied);
  std::optional<LinearForm> rhs = evaluate(binary.getRHS(), applied);
  if (!lhs || !rhs)
    return std::nullopt;
  if (expr.getKind() == AffineExprKind::Add)
    return *lhs + *rhs;
  std::optional<int64_t> by = rhs->getConstant();
  if (by && expr.getKind() == AffineExprKind::Mul)
    return *lhs * *by;
  if (!by || *by < 1 || *by > maxStep)
    return std::nullopt;
  if (expr.getKind() == AffineExprKind::Mod)
    return *lhs - floorDiv(*lhs, *by) * *by;
  return floorDiv(
      expr.getKind() == AffineExprKind::CeilDiv ? *lhs + (*by - 1) : *lhs, *by);
}

std::optional<Forms> IterationSpace::readExtreme(const LinearForm &wrapped,
                                                 bool isLeast) {
  LinearForm form = unwrap(wrapped, *algebra);
  Forms sums{form.constant};
  for (const auto &[atom, factor] : form.terms) {
    Value value = algebra->getAtom(atom).value;
    Operation *op = value ? value.getDefiningOp() : nullptr;
    bool wantsLeast = isLeast == (factor > 0);
    bool isExtreme =
        wantsLeast ? isa_and_present<affine::AffineMinOp, arith::MinSIOp>(op)
                   : isa_and_present<affine::AffineMaxOp, arith::MaxSIOp>(op);
    std::optional<Forms> choices;
    if (isExtreme && extremesLeft > 0) {
      --extremesLeft;
      if (std::optional<AppliedMap> applied = AppliedMap::of(op)) {
        choices = readExtreme(*applied, wantsLeast);
      } else {
        choices = readExtreme(op->getOperand(0), wantsLeast);
        std::optional<Forms> others =
            readExtreme(op->getOperand(1), wantsLeast);
        if (choices && others)
          choices->append(*others);
        else
          choices.reset();
      }
    }
    if (!choices)
      if (std::optional<LinearForm> plain = readAtom(atom))
        choices = Forms{*plain};
    if (!choices || sums.size() * choices->size() > maxBoundForms)
      return std::nullopt;
    for (const LinearForm &sum : std::exchange(sums, {}))
      for (const LinearForm &choice : *choices)
        sums.push_back(sum + choice * factor);
  }
  for (const LinearForm &sum : sums)
    if (!isModest(getMagnitude(sum)))
      return std::nullopt;
  return sums;
}

std::optional<Forms> IterationSpace::readExtreme(Value value, bool isLeast) {
  if (std::optional<Forms> forms =
          readExtreme(algebra->ofOperand(value), isLeast))
    return forms;
  if (std::optional<LinearForm> opaque = readParameter(value))
    return Forms{*opaque};
  return std::nullopt;
}

std::optional<Forms> IterationSpace::readExtreme(const AppliedMap &applied,
                                                 bool isLeast) {
  if (Value value = applied.getValue())
    return readExtreme(value, isLeast);
  Forms all;
  for (auto [expr, form] :
       llvm::zip(applied.map.getResults(), algebra->of(applied))) {
    if (std::optional<Forms> forms = readExtreme(form, isLeast)) {
      all.append(*forms);
      continue;
    }
    std::optional<LinearForm> plain = evaluate(expr, applied);
    if (!plain || !isModest(getMagnitude(*plain)))
      return std::nullopt;
    all.push_back(*plain);
  }
  return all;
}

/// Makes sure that `bound` means the same with a sign as without.
bool IterationSpace::requireUnsigned(const LinearForm &bound) {
  if (implies(getConstraints(), bound))
    return true;
  for (auto [position, unknown] : llvm::enumerate(unknowns))
    if (unknown.parameter.value && bound == LinearForm::ofUnknown(position)) {
      unknown.parameter.isUnsigned = true;
      scenario.requireNonNegative(unknown.inScenario);
      return true;
    }
  return false;
}

/// `form` without the multiples of `step` in it.
static LinearForm getResidue(LinearForm form, int64_t step) {
  llvm::erase_if(form.terms, [&](const LinearForm::Term &term) {
    return term.second % step == 0;
  });
  form.constant = llvm::mod(form.constant, Number(step));
  return form;
}

std::optional<Refusal> IterationSpace::addLevel(CountedLoop loop) {
  auto refuseLoop = [&](const Twine &reason) {
    return refuse(reason).note(loop, "this is the loop");
  };
  if (Verdict<CountedLoop> checked = CountedLoop::get(loop);
      checked.isRefused())
    return checked.takeRefusal();
  std::optional<APInt> step = loop.getConstantStep();
  if (!step || step->ugt(maxStep))
    return refuseLoop("a step is not a constant of at most 2^32");

  mayBeEmpty |=
      !levels.empty() && loop->getBlock() != levels.back().loop.getBody();
  CountedRange range = loop.getRange();
  extremesLeft = maxBoundForms;
  std::optional<Forms> lower = readExtreme(range.lower, /*isLeast=*/false);
  extremesLeft = maxBoundForms;
  std::optional<Forms> upper = readExtreme(range.upper, /*isLeast=*/true);
  constexpr StringLiteral notLinear =
      "a bound is not linear in the outer induction variables, or is too large";
  if (!lower || !upper)
    return refuseLoop(notLinear);
  if (std::max(lower->size(), upper->size()) > maxBoundForms)
    return refuseLoop("a bound has more than " + Twine(maxBoundForms) +
                      " sums");
  Level level{loop,   0, lower->front(), int64_t(step->getZExtValue()), *lower,
              *upper, {}};

  Number magnitude(0);
  for (const LinearForm &bound : llvm::concat<LinearForm>(*lower, *upper)) {
    if (loop.isUnsigned() && !requireUnsigned(bound))
      return refuseLoop("a bound of an unsigned loop may have its top bit set");
    magnitude = std::max(magnitude, getMagnitude(bound));
  }
  if (lower->size() > 1 || varies(level.origin))
    level.origin = getResidue(level.origin, level.step);
  for (const LinearForm &bound : *lower)
    if (getResidue(bound - level.origin, level.step) != 0)
      return refuseLoop("the lower bounds of a loop are not a whole number of "
                        "steps apart");

  level.variable = addVariable();
  setMagnitude(level.variable,
               (magnitude + getMagnitude(level.origin)) / level.step + 1);
  for (const LinearForm &bound : *lower)
    level.constraints.push_back(level.getIndex() - bound);
  for (const LinearForm &bound : *upper)
    level.constraints.push_back(bound - 1 - level.getIndex());
  for (LinearForm &constraint : level.constraints) {
    std::optional<LinearForm> linear = linearize(constraint);
    if (!linear)
      return refuseLoop(notLinear);
    constraint = *linear;
  }
  mayBeEmpty |= !isSureToIterate(loop);
  levels.push_back(std::move(level));
  return std::nullopt;
}

Verdict<IterationSpace> IterationSpace::of(ArrayRef<CountedLoop> loops,
                                           IndexAlgebra &algebra) {
  IterationSpace space(loops.front(), algebra,
                       llvm::any_of(loops, [](const CountedLoop &loop) {
                         return loop.isAffine();
                       }));
  for (const CountedLoop &loop : loops)
    if (std::optional<Refusal> refusal = space.addLevel(loop))
      return std::move(*refusal);
  return space;
}

} // namespace tenon
