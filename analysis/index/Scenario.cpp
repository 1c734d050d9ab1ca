#include "tenon/analysis/index/Scenario.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IntegerSet.h"
#include "tenon/analysis/index/Bounds.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tenon {

/// Stands for the execution in the key of what all executions share.
constexpr unsigned shared = 1u << 30;

// Facts past these limits are left out, which can only allow more.
constexpr unsigned maxDescribedUnknowns = 128;
constexpr unsigned maxConditions = 8;
constexpr size_t maxCases = 256;
constexpr size_t maxDefinitions = 64;

/// Whether `value` may differ between two moments in one run of `scope`.
static bool variesIn(Value value, Operation *scope) {
  llvm::SmallSetVector<Value, 8> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); ++next) {
    if (!isDefinedInside(sources[next], scope))
      continue;
    Operation *op = sources[next].getDefiningOp();
    if (!op || next >= maxDefinitions || !isArithmetic(op))
      return true;
    sources.insert_range(op->getOperands());
  }
  return false;
}

Scenario::Execution Scenario::addExecution(Operation *scope) {
  scopes.push_back(scope);
  return scopes.size() - 1;
}

LinearForm Scenario::at(Execution execution, const LinearForm &form) {
  LinearForm translated = form.constant;
  for (const auto &[atom, coefficient] : form.terms)
    translated.add(bind(execution, atom), coefficient);
  return translated;
}

LinearForm Scenario::bind(Execution execution, unsigned id) {
  bool isOwn = algebra->dependsOn(LinearForm::ofUnknown(id), [&](Value value) {
    return variesIn(value, scopes[execution]);
  });
  auto [entry, isNew] =
      unknowns.try_emplace({isOwn ? execution : shared, id}, unknownCount);
  if (!isNew)
    return LinearForm::ofUnknown(entry->second);
  LinearForm unknown = addUnknown();
  if (unknownCount > maxDescribedUnknowns)
    return unknown;

  const Atom &atom = algebra->getAtom(id);
  if (atom.kind == Atom::Kind::Value) {
    describeValue(execution, atom.value, unknown);
  } else if (atom.kind == Atom::Kind::Lane) {
    requireNonNegative(unknown);
  } else if (atom.kind == Atom::Kind::Quotient) {
    LinearForm remainder =
        at(execution, atom.lhs) - unknown * atom.rhs.constant;
    requireNonNegative(atom.rhs - 1 - remainder);
    requireNonNegative(remainder);
  }
  return unknown;
}

void Scenario::describeValue(Execution execution, Value value,
                             const LinearForm &unknown) {
  Operation *op = value.getDefiningOp();
  if (!op)
    return describeInduction(execution, value, unknown);

  SmallVector<LinearForm, 2> operands;
  if (isa<affine::AffineMinOp, affine::AffineMaxOp>(op))
    operands = algebra->of(AppliedMap::of(op)->map, op->getOperands());
  else if (isa<arith::MinSIOp, arith::MaxSIOp>(op))
    operands = {algebra->of(op->getOperand(0)), algebra->of(op->getOperand(1))};
  int64_t sign = isa<affine::AffineMinOp, arith::MinSIOp>(op) ? 1 : -1;
  for (const LinearForm &operand : operands)
    requireNonNegative((at(execution, operand) - unknown) * sign);
}

void Scenario::describeInduction(Execution execution, Value value,
                                 const LinearForm &unknown) {
  std::optional<InductionRange> range = algebra->getRange(value);
  if (!range)
    return;
  for (const LinearForm &upper : range->upper)
    requireNonNegative(at(execution, upper) - 1 - unknown);
  int64_t step = range->step.value_or(1);

  LinearForm start = at(execution, range->lower.front());
  if (range->lower.size() > 1) {
    Operation *loop = value.getParentBlock()->getParentOp();
    bool isOwn = scopes[execution]->isProperAncestor(loop);
    auto [entry, isNew] =
        starts.try_emplace({isOwn ? execution : shared, value}, unknownCount);
    start = isNew ? addUnknown() : LinearForm::ofUnknown(entry->second);
    for (const LinearForm &lower : range->lower)
      requireNonNegative(start - at(execution, lower));
  }
  requireNonNegative(unknown - start);
  if (step > 1)
    requireZero(unknown - start - addUnknown() * step);
}

void Scenario::requireAny(SmallVector<ConstraintSystem, 0> alternatives) {
  if (alternatives.size() == 1)
    return always.append(alternatives.front());
  size_t cases = alternatives.size();
  for (const SmallVector<ConstraintSystem, 0> &choice : choices)
    cases *= choice.size();
  if (cases <= maxCases)
    choices.push_back(std::move(alternatives));
}

void Scenario::requireCondition(Execution execution, ConstraintSystem condition,
                                bool holds) {
  for (auto *forms : {&condition.zero, &condition.nonNegative})
    for (LinearForm &form : *forms)
      form = at(execution, form);
  if (holds)
    return always.append(condition);
  SmallVector<ConstraintSystem, 0> failures;
  for (const LinearForm &form : condition.zero)
    failures.push_back({{}, {form - 1}});
  for (auto *forms : {&condition.zero, &condition.nonNegative})
    for (const LinearForm &form : *forms)
      failures.push_back({{}, {form * -1 - 1}});
  requireAny(std::move(failures));
}

static ConstraintSystem readCondition(affine::AffineIfOp op,
                                      IndexAlgebra &algebra) {
  auto [map, operands] = *AppliedMap::of(op);
  ConstraintSystem condition;
  for (auto [form, isEquality] :
       llvm::zip(algebra.of(map, operands), op.getIntegerSet().getEqFlags()))
    (isEquality ? condition.zero : condition.nonNegative).push_back(form);
  return condition;
}

/// Whether `op` rests on `i64` arithmetic that may wrap. The algebra takes that
/// not to in a subscript, but a condition may be there to test for it.
static bool mayRestOnWrap(Operation *op) {
  llvm::SmallSetVector<Operation *, 8> sources;
  sources.insert(op);
  for (size_t next = 0; next < sources.size(); ++next) {
    Operation *source = sources[next];
    if (next == maxDefinitions ||
        (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::ShLIOp>(
             source) &&
         source->getResult(0).getType().isInteger(64) && !cannotWrap(source)))
      return true;
    for (Value operand : source->getOperands())
      if (Operation *definition = operand.getDefiningOp();
          definition && isArithmetic(definition))
        sources.insert(definition);
  }
  return false;
}

static arith::CmpIPredicate toSigned(arith::CmpIPredicate predicate) {
  using Predicate = arith::CmpIPredicate;
  switch (predicate) {
  case Predicate::ult:
    return Predicate::slt;
  case Predicate::ule:
    return Predicate::sle;
  case Predicate::ugt:
    return Predicate::sgt;
  case Predicate::uge:
    return Predicate::sge;
  default:
    return predicate;
  }
}

/// `holds` is flipped if the result is the negation of the comparison.
static std::optional<ConstraintSystem>
readCondition(arith::CmpIOp compare, IndexAlgebra &algebra, bool &holds) {
  using Predicate = arith::CmpIPredicate;
  if (mayRestOnWrap(compare))
    return std::nullopt;
  LinearForm lhs = algebra.of(compare.getLhs());
  LinearForm rhs = algebra.of(compare.getRhs());
  LinearForm excess = lhs - rhs;
  Predicate predicate = compare.getPredicate();
  if (algebra.isNonNegative(lhs) && algebra.isNonNegative(rhs))
    predicate = toSigned(predicate);
  if (llvm::is_contained({Predicate::ne, Predicate::slt, Predicate::sle},
                         predicate)) {
    holds = !holds;
    predicate = arith::invertPredicate(predicate);
  }
  if (predicate == Predicate::eq)
    return ConstraintSystem{{excess}, {}};
  if (predicate == Predicate::sge)
    return ConstraintSystem{{}, {excess}};
  if (predicate == Predicate::sgt)
    return ConstraintSystem{{}, {excess - 1}};
  return std::nullopt;
}

void Scenario::requireReached(Execution execution, Operation *op) {
  unsigned count = 0;
  for (Region *region = op->getParentRegion(); region && count < maxConditions;
       region = region->getParentRegion()) {
    Operation *parent = region->getParentOp();
    if (parent->hasTrait<OpTrait::IsIsolatedFromAbove>())
      return;
    bool holds = region->getRegionNumber() == 0;
    std::optional<ConstraintSystem> condition;
    if (auto affineIf = dyn_cast<affine::AffineIfOp>(parent))
      condition = readCondition(affineIf, *algebra);
    else if (auto scfIf = dyn_cast<scf::IfOp>(parent))
      if (auto compare = scfIf.getCondition().getDefiningOp<arith::CmpIOp>())
        condition = readCondition(compare, *algebra, holds);
    if (condition) {
      requireCondition(execution, std::move(*condition), holds);
      ++count;
    }
  }
}

bool Scenario::isPossible(ConstraintSystem chosen, size_t nextChoice) const {
  if (nextChoice == choices.size())
    return std::move(chosen).isSatisfiable();
  return llvm::any_of(choices[nextChoice],
                      [&](const ConstraintSystem &alternative) {
                        ConstraintSystem extended = chosen;
                        extended.append(alternative);
                        return isPossible(std::move(extended), nextChoice + 1);
                      });
}

bool Scenario::isPossible() const { return isPossible(always, 0); }

bool Scenario::allowsNegative(const LinearForm &form) const {
  if (form.isConstant() && form.constant >= 0)
    return false;
  ConstraintSystem chosen = always;
  chosen.nonNegative.push_back(form * -1 - 1);
  return isPossible(std::move(chosen), 0);
}

} // namespace tenon
