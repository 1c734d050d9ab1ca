#include "tenon/analysis/index/Bounds.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;

namespace tenon {

SmallVector<LinearForm, 2> Bounds::of(const AppliedMap &applied) {
  if (Value value = applied.getValue())
    return {of(value)};
  SmallVector<LinearForm, 2> forms = algebra.of(applied);
  for (LinearForm &form : forms)
    form = scenario.at(now, form);
  return forms;
}

bool Bounds::isMultipleOf(const LinearForm &form, int64_t factor) const {
  Scenario uneven = scenario;
  LinearForm remainder = form - uneven.addUnknown() * factor;
  uneven.requireNonNegative(remainder - 1);
  uneven.requireNonNegative(LinearForm(factor - 1) - remainder);
  return !uneven.isPossible();
}

std::optional<int64_t> Bounds::findLeast(const LinearForm &form) const {
  std::optional<LinearForm::Number> bound = scenario.findGreatest(form * -1);
  return bound ? LinearForm(-*bound).getConstant() : std::nullopt;
}

std::optional<int64_t> Bounds::findGreatest(const LinearForm &form) const {
  std::optional<LinearForm::Number> bound = scenario.findGreatest(form);
  return bound ? LinearForm(*bound).getConstant() : std::nullopt;
}

bool isLess(const AppliedMap &a, const AppliedMap &b) {
  ConstantIntRanges low = inferRange(a, Extreme::Greatest);
  ConstantIntRanges high = inferRange(b, Extreme::Least);
  if (LinearForm::Number(low.smax()) < LinearForm::Number(high.smin()))
    return true;
  Bounds bounds;
  SmallVector<LinearForm, 2> lows = bounds.of(a), highs = bounds.of(b);
  return llvm::all_of(lows, [&](const LinearForm &low) {
    return llvm::all_of(highs, [&](const LinearForm &high) {
      return bounds.isNonNegative(high - low - 1);
    });
  });
}

bool isAtLeast(const AppliedMap &value, int64_t least) {
  return isLess(getAsIndexOpFoldResult(value.map.getContext(), least - 1),
                value);
}

bool isBelowSize(const AppliedMap &index, Value shaped, unsigned dim) {
  int64_t size = cast<ShapedType>(shaped.getType()).getDimSize(dim);
  if (ShapedType::isStatic(size))
    return isLess(index, getAsIndexOpFoldResult(shaped.getContext(), size));
  Bounds bounds;
  LinearForm last = bounds.sizeOf(shaped, dim) - 1;
  return llvm::all_of(bounds.of(index), [&](const LinearForm &form) {
    return bounds.isNonNegative(last - form);
  });
}

bool haveEqualSizes(Value a, Value b) {
  if (a == b)
    return true;
  auto aType = cast<ShapedType>(a.getType());
  auto bType = cast<ShapedType>(b.getType());
  if (!aType.hasRank() || !bType.hasRank() ||
      aType.getRank() != bType.getRank())
    return false;
  return llvm::all_of(llvm::seq(aType.getRank()), [&](int64_t dim) {
    if (!aType.isDynamicDim(dim) && !bType.isDynamicDim(dim))
      return aType.getDimSize(dim) == bType.getDimSize(dim);
    Bounds bounds;
    LinearForm gap = bounds.sizeOf(a, dim) - bounds.sizeOf(b, dim);
    return bounds.isNonNegative(gap) && bounds.isNonNegative(gap * -1);
  });
}

} // namespace tenon
