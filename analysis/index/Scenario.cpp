#include "tenon/analysis/index/Scenario.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"
#include "tenon/analysis/index/DeclaredBounds.h"

using namespace mlir;

namespace tenon {

/// Stands for the execution in the key of what all executions share.
constexpr unsigned shared = 1u << 30;

// Facts past these limits are left out, which can only allow more.
constexpr unsigned maxDescribedUnknowns = 128;
constexpr unsigned maxConditions = 8;
constexpr size_t maxConditionParts = 32;
constexpr size_t maxCases = 256;
constexpr size_t maxPicks = 4;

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

unsigned Scenario::getOwner(Execution execution, Value value) const {
  Operation *scope = scopes[execution];
  return scope && variesIn(value, scope) ? execution : shared;
}

LinearForm Scenario::sizeAt(Execution execution, Value shaped, unsigned dim) {
  auto type = cast<ShapedType>(shaped.getType());
  if (!type.isDynamicDim(dim))
    return type.getDimSize(dim);
  if (auto alloc = shaped.getDefiningOp<memref::AllocOp>();
      alloc && detail == Detail::Quick)
    return at(execution, alloc.getDynamicSizes()[type.getDynamicDimIndex(dim)]);
  auto [entry, isNew] = sizes.try_emplace(
      {getOwner(execution, shaped), shaped, dim}, unknownCount);
  if (!isNew)
    return LinearForm::ofUnknown(entry->second);
  LinearForm unknown = addUnknown();
  if (detail == Detail::Full) {
    requireNonNegative(unknown);
    describeDeclared(execution, shaped, dim, unknown);
  }
  return unknown;
}

void Scenario::describeDeclared(Execution execution, Value value,
                                std::optional<int64_t> dim,
                                const LinearForm &unknown) {
  if (unknownCount > maxDescribedUnknowns)
    return;
  DeclaredBounds declared = DeclaredBounds::of(value, dim);
  SmallVector<LinearForm> columns;
  for (auto [source, sourceDim] : declared.unknowns) {
    if (source == value && sourceDim == dim) {
      columns.push_back(unknown);
    } else if (!source) {
      columns.push_back(addUnknown());
    } else if (!sourceDim) {
      columns.push_back(at(execution, source));
    } else {
      auto [entry, isNew] = sizes.try_emplace(
          {getOwner(execution, source), source, *sourceDim}, unknownCount);
      columns.push_back(isNew ? addUnknown()
                              : LinearForm::ofUnknown(entry->second));
      requireNonNegative(columns.back());
    }
  }
  for (auto *forms : {&declared.system.zero, &declared.system.nonNegative})
    for (LinearForm &form : *forms) {
      LinearForm translated = form.constant;
      for (const auto &[column, coefficient] : form.terms)
        translated.add(columns[column], coefficient);
      form = translated;
    }
  always.append(declared.system);
}

void Scenario::requireInterval(Execution execution, unsigned atom) {
  LinearForm unknown = bind(execution, atom);
  auto [low, high] = algebra->getInterval(LinearForm::ofUnknown(atom));
  requireNonNegative(unknown - low);
  requireNonNegative(LinearForm(high) - unknown);
}

LinearForm Scenario::bind(Execution execution, unsigned id) {
  bool isOwn = algebra->dependsOn(LinearForm::ofUnknown(id), [&](Value value) {
    return getOwner(execution, value) != shared;
  });
  auto [entry, isNew] =
      unknowns.try_emplace({isOwn ? execution : shared, id}, unknownCount);
  if (!isNew)
    return LinearForm::ofUnknown(entry->second);
  LinearForm unknown = addUnknown();
  if (unknownCount > maxDescribedUnknowns)
    return unknown;

  const Atom &atom = algebra->getAtom(id);
  if (detail == Detail::Full && atom.kind != Atom::Kind::Quotient)
    requireInterval(execution, id);
  if (atom.kind == Atom::Kind::Value) {
    describeValue(execution, atom.value, unknown);
  } else if (atom.kind == Atom::Kind::Lane) {
    requireNonNegative(unknown);
  } else if (atom.kind == Atom::Kind::Quotient) {
    LinearForm remainder =
        at(execution, atom.lhs) - unknown * atom.rhs.constant;
    requireNonNegative(atom.rhs - 1 - remainder);
    requireNonNegative(remainder);
    // Whether a sum wraps turns on how large its terms can be.
    if (atom.countsWraps && detail == Detail::Quick)
      for (unsigned term : llvm::make_first_range(atom.lhs.terms))
        requireInterval(execution, term);
  }
  return unknown;
}

void Scenario::describeValue(Execution execution, Value value,
                             const LinearForm &unknown) {
  Operation *op = value.getDefiningOp();
  if (!op)
    return describeInduction(execution, value, unknown);

  if (auto measure = dyn_cast<ShapedDimOpInterface>(op)) {
    Value shaped = measure.getShapedValue();
    auto type = cast<ShapedType>(shaped.getType());
    int64_t dim = getConstantIntValue(measure.getDimension()).value_or(-1);
    if (type.hasRank() && dim >= 0 && dim < type.getRank())
      requireZero(unknown - sizeAt(execution, shaped, dim));
    return;
  }
  if (detail == Detail::Full && DeclaredBounds::covers(value))
    return describeDeclared(execution, value, std::nullopt, unknown);

  SmallVector<LinearForm, 2> operands;
  if (isa<affine::AffineMinOp, affine::AffineMaxOp>(op))
    operands = algebra->of(AppliedMap::of(op)->map, op->getOperands());
  else if (isa<arith::MinSIOp, arith::MaxSIOp>(op))
    operands = {algebra->of(op->getOperand(0)), algebra->of(op->getOperand(1))};
  int64_t sign = isa<affine::AffineMinOp, arith::MinSIOp>(op) ? 1 : -1;
  SmallVector<ConstraintSystem, 0> picks;
  for (const LinearForm &operand : operands) {
    LinearForm gap = at(execution, operand) - unknown;
    requireNonNegative(gap * sign);
    picks.push_back({{gap}, {}});
  }
  if (picks.empty())
    return;
  if (detail == Detail::Full && choices.size() < maxPicks)
    requireAny(std::move(picks));
  // Loops over whole groups end below the greater of their bounds.
  else if (isa<arith::MaxSIOp>(op) && lateChoices.size() < maxPicks)
    lateChoices.push_back(std::move(picks));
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
    bool isOwn = scopes[execution] && scopes[execution]->isProperAncestor(loop);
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
  LinearForm lhs = algebra.ofOperand(compare.getLhs());
  LinearForm rhs = algebra.ofOperand(compare.getRhs());
  LinearForm excess = lhs - rhs;
  Predicate predicate = compare.getPredicate();
  if (toSigned(predicate) != predicate &&
      algebra.isNonNegative(compare.getLhs()) &&
      algebra.isNonNegative(compare.getRhs()))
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

/// The comparisons that are all true if `condition` holds, or else all false.
static SmallVector<arith::CmpIOp> findComparisons(Value condition, bool holds) {
  SmallVector<arith::CmpIOp> found;
  SmallVector<Value> parts{condition};
  for (size_t next = 0; next < std::min(parts.size(), maxConditionParts);
       ++next) {
    Operation *op = parts[next].getDefiningOp();
    if (auto compare = dyn_cast_if_present<arith::CmpIOp>(op))
      found.push_back(compare);
    else if (holds ? isa_and_present<arith::AndIOp>(op)
                   : isa_and_present<arith::OrIOp>(op))
      llvm::append_range(parts, op->getOperands());
  }
  return found;
}

void Scenario::requireReached(Execution execution, Operation *op) {
  unsigned count = 0;
  for (Region *region = op->getParentRegion(); region && count < maxConditions;
       region = region->getParentRegion()) {
    Operation *parent = region->getParentOp();
    if (parent->hasTrait<OpTrait::IsIsolatedFromAbove>())
      return;
    bool holds = region->getRegionNumber() == 0;
    if (auto affineIf = dyn_cast<affine::AffineIfOp>(parent)) {
      requireCondition(execution, readCondition(affineIf, *algebra), holds);
      ++count;
    }
    auto scfIf = dyn_cast<scf::IfOp>(parent);
    if (!scfIf)
      continue;
    bool isCounted = false;
    for (arith::CmpIOp compare : findComparisons(scfIf.getCondition(), holds)) {
      bool isTrue = holds;
      if (std::optional<ConstraintSystem> condition =
              readCondition(compare, *algebra, isTrue)) {
        requireCondition(execution, std::move(*condition), isTrue);
        isCounted = true;
      }
    }
    count += isCounted;
  }
}

bool Scenario::anyCase(ConstraintSystem chosen, size_t nextChoice,
                       function_ref<bool(ConstraintSystem)> test) const {
  if (nextChoice == choices.size())
    return test(std::move(chosen));
  return llvm::any_of(
      choices[nextChoice], [&](const ConstraintSystem &alternative) {
        ConstraintSystem extended = chosen;
        extended.append(alternative);
        return anyCase(std::move(extended), nextChoice + 1, test);
      });
}

static bool isSatisfiable(ConstraintSystem system) {
  return std::move(system).isSatisfiable();
}

static bool
isSatisfiableWith(const ConstraintSystem &system,
                  ArrayRef<SmallVector<ConstraintSystem, 0>> choices) {
  if (!isSatisfiable(system))
    return false;
  return choices.empty() ||
         llvm::any_of(choices.front(), [&](const ConstraintSystem &choice) {
           ConstraintSystem extended = system;
           extended.append(choice);
           return isSatisfiableWith(extended, choices.drop_front());
         });
}

bool Scenario::isPossible() const {
  return anyCase(always, 0, [&](ConstraintSystem system) {
    return lateChoices.empty() ? isSatisfiable(std::move(system))
                               : isSatisfiableWith(system, lateChoices);
  });
}

bool Scenario::allowsNegative(const LinearForm &form) const {
  if (form.isConstant() && form.constant >= 0)
    return false;
  ConstraintSystem chosen = always;
  chosen.nonNegative.push_back(form * -1 - 1);
  return anyCase(std::move(chosen), 0, isSatisfiable);
}

std::optional<LinearForm::Number>
Scenario::findGreatest(const LinearForm &form) const {
  if (form.isConstant())
    return form.constant;
  std::optional<LinearForm::Number> greatest;
  bool isUnbounded = anyCase(always, 0, [&](ConstraintSystem system) {
    if (!choices.empty() && !isSatisfiable(system))
      return false;
    std::optional<LinearForm::Number> bound =
        std::move(system).findGreatest(form);
    if (bound && (!greatest || *bound > *greatest))
      greatest = bound;
    return !bound;
  });
  return isUnbounded ? std::nullopt : greatest;
}

} // namespace tenon
