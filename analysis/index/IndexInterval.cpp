#include "tenon/analysis/index/IndexInterval.h"

#include "mlir/IR/OperationSupport.h"

using namespace mlir;

namespace tenon {

using Number = LinearForm::Number;

/// Bounds that rest on more unknowns than this are not followed.
constexpr unsigned maxBoundedAtoms = 64;

Number getFactor(const LinearForm &form, Value inductionVar,
                 IndexAlgebra &algebra) {
  return form.getCoefficient(algebra.of(inductionVar).terms.front().first);
}

static bool areTwins(Value a, Value b, IndexAlgebra &algebra) {
  Operation *first = a.getDefiningOp(), *second = b.getDefiningOp();
  if (!first || !second || first->getNumResults() != 1 || !isArithmetic(first))
    return false;
  return OperationEquivalence::isEquivalentTo(
      first, second,
      [&](Value x, Value y) {
        return success(x.getType() == y.getType() &&
                       algebra.of(x) == algebra.of(y));
      },
      nullptr, OperationEquivalence::IgnoreLocations);
}

void adoptTwins(InductionRange &range, InductionRange model,
                IndexAlgebra &algebra) {
  auto findTwin = [&](unsigned unknown) {
    Value value = algebra.getAtom(unknown).value;
    for (const LinearForm &bound :
         llvm::concat<LinearForm>(model.lower, model.upper))
      for (unsigned other : llvm::make_first_range(bound.terms))
        if (Value twin = algebra.getAtom(other).value;
            value && twin && areTwins(value, twin, algebra))
          return other;
    return unknown;
  };
  for (LinearForm &bound : llvm::concat<LinearForm>(range.lower, range.upper)) {
    LinearForm adopted = bound.constant;
    for (const auto &[unknown, factor] : bound.terms)
      adopted.add(LinearForm::ofUnknown(findTwin(unknown)), factor);
    bound = adopted;
  }
}

bool IndexInterval::join(const IndexInterval &other) {
  LinearForm below = low - other.low, above = other.high - high;
  if (!below.isConstant() || !above.isConstant())
    return false;
  if (below.constant > 0)
    low = other.low;
  if (above.constant > 0)
    high = other.high;
  return true;
}

/// Of several bounds, takes the pair that are the least constant apart.
static IndexInterval getTightest(const InductionRange &range) {
  IndexInterval best{range.lower.front(), range.upper.front() - 1};
  std::optional<int64_t> least;
  for (const LinearForm &lower : range.lower)
    for (const LinearForm &upper : range.upper)
      if (std::optional<int64_t> span = (upper - lower).getConstant();
          span && (!least || *span < *least)) {
        least = span;
        best = {lower, upper - 1};
      }
  if (least > 0 && range.step && range.lower.size() == 1)
    best.high = best.high - (*least - 1) % *range.step;
  return best;
}

namespace {

struct Bounder {
  std::optional<IndexInterval> bound(const LinearForm &form);
  std::optional<IndexInterval> boundAtom(unsigned unknown);

  ArrayRef<LinearForm> limits;
  IndexAlgebra &algebra;
  function_ref<bool(Value)> varies;
  unsigned visited = 0;
};

} // namespace

std::optional<IndexInterval> Bounder::boundAtom(unsigned unknown) {
  LinearForm self = LinearForm::ofUnknown(unknown);
  if (!algebra.dependsOn(self, varies))
    return IndexInterval{self, self};
  if (++visited > maxBoundedAtoms)
    return std::nullopt;
  const Atom &atom = algebra.getAtom(unknown);
  if (atom.kind == Atom::Kind::Lane) {
    for (const LinearForm &limit : limits)
      if (LinearForm last = limit + self; last.isConstant())
        return IndexInterval{0, last};
  } else if (atom.kind == Atom::Kind::Quotient) {
    if (std::optional<IndexInterval> dividend = bound(atom.lhs))
      return IndexInterval{algebra.floorDiv(dividend->low, atom.rhs),
                           algebra.floorDiv(dividend->high, atom.rhs)};
  } else if (atom.kind == Atom::Kind::Value) {
    std::optional<InductionRange> range = algebra.getRange(atom.value);
    if (!range || range->upper.empty())
      return std::nullopt;
    IndexInterval ends = getTightest(*range);
    std::optional<IndexInterval> low = bound(ends.low), high = bound(ends.high);
    if (low && high)
      return IndexInterval{low->low, high->high};
  }
  return std::nullopt;
}

std::optional<IndexInterval> Bounder::bound(const LinearForm &form) {
  IndexInterval sum{form.constant, form.constant};
  for (const auto &[unknown, factor] : form.terms) {
    std::optional<IndexInterval> part = boundAtom(unknown);
    if (!part)
      return std::nullopt;
    sum.low.add(factor > 0 ? part->low : part->high, factor);
    sum.high.add(factor > 0 ? part->high : part->low, factor);
  }
  return sum;
}

std::optional<IndexInterval> getInterval(const LinearForm &form,
                                         ArrayRef<LinearForm> limits,
                                         IndexAlgebra &algebra,
                                         function_ref<bool(Value)> varies) {
  return Bounder{limits, algebra, varies}.bound(form);
}

bool variesInIteration(Value value, Operation *loop) {
  return value != loop->getRegion(0).getArgument(0) &&
         isDefinedInside(value, loop);
}

} // namespace tenon
