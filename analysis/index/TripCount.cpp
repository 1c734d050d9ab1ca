#include "tenon/analysis/index/TripCount.h"

#include "mlir/Interfaces/LoopLikeInterface.h"
#include "tenon/analysis/index/Bounds.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"

using namespace mlir;

namespace tenon {

using Number = LinearForm::Number;

constexpr uint64_t maxKnownSpan = uint64_t(1) << 62;

/// `span` is less than 2^64.
static uint64_t clampSpan(const Number &span) {
  if (span > INT64_MAX)
    return int64_t(span - getWrapModulus());
  return span > 0 ? int64_t(span) : 0;
}

static void lowerTo(std::optional<uint64_t> &bound, uint64_t value) {
  bound = std::min(bound.value_or(UINT64_MAX), value);
}

/// The count for a step of 1.
static TripCount inferSpan(const CountedRange &range, Value variable,
                           IndexAlgebra &algebra) {
  std::optional<InductionRange> rising = algebra.getRange(variable);
  bool isSigned = rising && !rising->upper.empty();
  InductionRange forms = isSigned ? *rising
                                  : InductionRange{algebra.of(range.lower),
                                                   algebra.of(range.upper),
                                                   {}};
  TripCount span;
  bool isExact = true;
  for (const LinearForm &lower : forms.lower)
    for (const LinearForm &upper : forms.upper) {
      LinearForm distance = upper - lower;
      if (distance == 0 || (isSigned && distance.isConstant())) {
        lowerTo(span.max, clampSpan(distance.constant));
        continue;
      }
      isExact = false;
      distance = algebra.dropWraps(distance);
      if (!distance.isConstant() || distance.constant <= 0)
        continue;
      lowerTo(span.max, clampSpan(distance.constant));
      if (forms.lower.size() == 1 && forms.upper.size() == 1)
        span.ifEntered = span.max;
    }
  if (isExact)
    return {span.max, span.max, span.max};

  ConstantIntRanges lower = inferRange(range.lower, Extreme::Greatest);
  ConstantIntRanges upper = inferRange(range.upper, Extreme::Least);
  APInt first = range.isUnsigned ? lower.umin() : lower.smin();
  APInt end = range.isUnsigned ? upper.umax() : upper.smax();
  bool mayRun = range.isUnsigned ? first.ult(end) : first.slt(end);
  uint64_t most = mayRun ? (end - first).getLimitedValue() : 0;
  if (lower.getConstantValue() && upper.getConstantValue())
    return {most, most, most};
  if (span.ifEntered && (range.isUnsigned ? lower.umax().ult(upper.umin())
                                          : lower.smax().slt(upper.smin())))
    span.exact = span.ifEntered;
  bool isOpen = range.isUnsigned ? end.isMaxValue() : end.isMaxSignedValue();
  if (!isOpen && most < maxKnownSpan && !span.ifEntered)
    lowerTo(span.max, most);
  return span;
}

static TripCount inferTripCount(const CountedRange &range, Value variable,
                                IndexAlgebra &algebra) {
  unsigned width = ConstantIntRanges::getStorageBitwidth(variable.getType());
  if (width == 0 || width > 64)
    return {};
  TripCount count = inferSpan(range, variable, algebra);
  if (count.max == 0u)
    return {0, 0, 0};
  std::optional<int64_t> step = algebra.of(range.step).front().getConstant();
  if (step && (*step == 0 || (*step < 0 && !range.isUnsigned)))
    return {};
  uint64_t least = 1;
  if (step)
    least = *step & llvm::maxUIntN(width);
  else if (APInt bound = inferRange(range.step).smin(); bound.sgt(1))
    least = bound.getZExtValue();
  for (std::optional<uint64_t> *part :
       {&count.exact, &count.ifEntered, &count.max})
    if (*part)
      *part = llvm::divideCeil(**part, least);
  // A greater step gives fewer iterations.
  if (!step && count.max != 1u)
    count.exact = count.ifEntered = std::nullopt;
  return count;
}

static std::optional<uint64_t> multiply(std::optional<uint64_t> a,
                                        std::optional<uint64_t> b) {
  bool overflows = !a || !b;
  uint64_t product =
      overflows ? 0 : llvm::SaturatingMultiply(*a, *b, &overflows);
  return overflows ? std::nullopt : std::optional(product);
}

TripCount inferTripCount(Operation *loop, IndexAlgebra &algebra) {
  if (!isa<CountedLoopOpInterface>(loop))
    return {};
  TripCount all{1, 1, 1};
  for (auto [dim, range] : llvm::enumerate(getCountedRanges(loop))) {
    TripCount one =
        inferTripCount(range, loop->getRegion(0).getArgument(dim), algebra);
    if (one.max == 0u)
      return one;
    all = {multiply(all.exact, one.exact),
           multiply(all.ifEntered, one.ifEntered), multiply(all.max, one.max)};
  }
  return all;
}

TripCount inferTripCount(Operation *loop) {
  IndexAlgebra algebra;
  return inferTripCount(loop, algebra);
}

bool isSureToIterate(Operation *loop) {
  SmallVector<CountedRange, 1> ranges = getCountedRanges(loop);
  if (ranges.empty()) {
    auto like = dyn_cast<LoopLikeOpInterface>(loop);
    std::optional<APInt> count =
        like ? like.getStaticTripCount() : std::nullopt;
    return count && !count->isZero();
  }
  return llvm::all_of(ranges, [](const CountedRange &range) {
    if (range.isUnsigned)
      return inferRange(range.lower).umax().ult(inferRange(range.upper).umin());
    return isLess(range.lower, range.upper);
  });
}

} // namespace tenon
