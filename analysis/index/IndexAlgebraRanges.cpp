// The part of IndexAlgebra.h that knows how large forms can be.

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "tenon/analysis/index/ConstantRanges.h"
#include "tenon/analysis/index/InBoundsIndex.h"
#include "tenon/analysis/index/IndexAlgebra.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"

using namespace mlir;

namespace tenon {

using Number = LinearForm::Number;

const Number &getWrapModulus() {
  static const Number modulus = Number(INT64_MIN) * -2;
  return modulus;
}

Interval Interval::ofIndex() { return {Number(INT64_MIN), Number(INT64_MAX)}; }

LinearForm IndexAlgebra::dropWraps(LinearForm form) const {
  llvm::erase_if(form.terms, [&](const LinearForm::Term &term) {
    return getAtom(term.first).countsWraps &&
           term.second % getWrapModulus() == 0;
  });
  if (form.constant < INT64_MIN || form.constant > INT64_MAX)
    form.constant = Number(int64_t(
        llvm::mod(form.constant - INT64_MIN, getWrapModulus()) + INT64_MIN));
  return form;
}

LinearForm IndexAlgebra::wrap(const LinearForm &form) {
  LinearForm sum = dropWraps(form);
  if (Interval::ofIndex().contains(getInterval(sum)))
    return sum;
  return sum - floorDiv(sum - INT64_MIN, getWrapModulus()) * getWrapModulus();
}

Interval IndexAlgebra::deriveInterval(const Atom &atom) {
  if (atom.kind == Atom::Kind::Value) {
    ConstantIntRanges range = inferRange(atom.value);
    if (range.smin().getBitWidth() == 0)
      return Interval::ofIndex();
    Interval interval{Number(range.smin()), Number(range.smax())};
    if (interval.high > maxDimensionSize)
      if (std::optional<int64_t> limit = findLimitFromAccesses(atom.value))
        interval.high = std::min(interval.high, Number(*limit));
    return interval;
  }
  if (atom.kind == Atom::Kind::Lane)
    return {Number(0), Number(INT64_MAX)};
  Interval lhs = getInterval(atom.lhs);
  if (atom.kind == Atom::Kind::Quotient)
    return {llvm::floorDiv(lhs.low, atom.rhs.constant),
            llvm::floorDiv(lhs.high, atom.rhs.constant)};
  if (atom.function != "*")
    return Interval::ofIndex();
  Interval rhs = getInterval(atom.rhs);
  auto [low, high] = std::minmax({lhs.low * rhs.low, lhs.low * rhs.high,
                                  lhs.high * rhs.low, lhs.high * rhs.high});
  Interval product{low, high};
  return Interval::ofIndex().contains(product) ? product : Interval::ofIndex();
}

Interval IndexAlgebra::getInterval(const LinearForm &form) {
  Interval sum{form.constant, form.constant};
  for (const auto &[unknown, factor] : form.terms) {
    if (!intervals.contains(unknown)) {
      Interval derived = deriveInterval(getAtom(unknown));
      intervals[unknown] = derived;
    }
    const Interval &part = intervals[unknown];
    sum.low += factor * (factor > 0 ? part.low : part.high);
    sum.high += factor * (factor > 0 ? part.high : part.low);
  }
  return sum;
}

std::optional<InductionRange> IndexAlgebra::deriveRange(Value value) {
  std::optional<CountedRange> counted = getCountedRange(value);
  if (!counted || ConstantIntRanges::getStorageBitwidth(value.getType()) > 64)
    return std::nullopt;
  bool isAffine = isa<affine::AffineForOp, affine::AffineParallelOp>(
      value.getParentBlock()->getParentOp());
  auto read = [&](const AppliedMap &bound) -> SmallVector<LinearForm, 1> {
    if (Value operand = bound.getValue(); operand && !isAffine)
      return {ofOperand(operand)};
    return of(bound);
  };
  InductionRange range{read(counted->lower), read(counted->upper),
                       of(counted->step).front().getConstant()};
  if (range.step && *range.step <= 0)
    return std::nullopt;
  if (!counted->isUnsigned) {
    // If `n - 1` wrapped, the loop would run up to the greatest index.
    LinearForm sum = dropWraps(range.upper.front());
    if (range.upper.size() == 1 && sum != range.upper.front() &&
        Interval{Number(INT64_MIN) - maxDimensionSize / 4, Number(INT64_MAX)}
            .contains(getInterval(sum)) &&
        findLimitFromAccesses(value))
      range.upper = {sum};
    return range;
  }
  auto isSmall = [](const AppliedMap &bound) {
    return inferRange(bound).smin().isNonNegative();
  };
  if (!isSmall(counted->lower))
    return std::nullopt;
  if (isSmall(counted->upper))
    return range;
  // Past the greatest signed value, the signed value would fall.
  if (!findLimitFromAccesses(value))
    return std::nullopt;
  range.upper.clear();
  return range;
}

std::optional<InductionRange> IndexAlgebra::getRange(Value value) {
  if (!isa<BlockArgument>(value))
    return std::nullopt;
  if (auto entry = ranges.find(value); entry != ranges.end())
    return entry->second;
  std::optional<InductionRange> range = deriveRange(value);
  return ranges[value] = range;
}

} // namespace tenon
