#include "tenon/tools/arrays/Compare.h"

#include "tenon/tools/arrays/Error.h"

#include <algorithm>
#include <cmath>

using namespace llvm;

namespace tenon::tools {

static double getDefaultRelativeTolerance(ElementType type) {
  if (type.kind == ElementType::BFloat)
    return 5e-2;
  // A tiny error can round to the next value.
  if (type.kind == ElementType::Minifloat)
    return std::min(
        0.5,
        std::ldexp(2, -int(APFloat::semanticsPrecision(type.getSemantics()))));
  return type.bits == 16 ? 1e-2 : type.bits == 32 ? 1e-4 : 1e-11;
}

/// A median, so that a few huge elements don't excuse errors in the rest.
static double getScale(const Array &array) {
  std::vector<double> magnitudes;
  for (size_t i = 0, count = array.getNumParts(); i < count; ++i)
    if (double value = array.getFloat(i); std::isfinite(value) && value != 0)
      magnitudes.push_back(std::abs(value));
  if (magnitudes.empty())
    return 0;
  auto median = magnitudes.begin() + (magnitudes.size() - 1) / 2;
  std::nth_element(magnitudes.begin(), median, magnitudes.end());
  return *median;
}

Expected<Agreement> compare(const Array &actual, const Array &expected,
                            Tolerance tolerance) {
  const ArrayType &type = expected.getType();
  if (actual.getType().shape != type.shape)
    return makeError("got {0}, expected {1}", actual.getType().str(),
                     type.str());

  bool isInteger = type.element.isInteger();
  double relative =
      tolerance.relative.value_or(getDefaultRelativeTolerance(type.element));
  double absolute = tolerance.absolute.value_or(
      isInteger ? 0
      : type.element.kind == ElementType::Minifloat
          ? APFloat::getSmallest(type.element.getSemantics()).convertToDouble()
          : relative * getScale(expected));
  auto getAllowed = [&](size_t part) {
    return absolute + relative * std::abs(expected.getFloat(part));
  };

  Agreement agreement{type.getNumElements()};
  auto agrees = [&](size_t part) {
    if (isInteger)
      return actual.getInteger(part) == expected.getInteger(part);
    double got = actual.getFloat(part), wanted = expected.getFloat(part);
    if (!std::isfinite(wanted))
      return got == wanted || (std::isnan(got) && std::isnan(wanted));
    agreement.maxError = std::max(agreement.maxError, std::abs(got - wanted));
    return std::abs(got - wanted) <= getAllowed(part);
  };

  size_t numParts = type.element.getNumParts(), numBad = 0, firstBadPart = 0;
  for (size_t i = 0, count = expected.getNumParts(); i < count; i += numParts) {
    size_t last = i + numParts - 1;
    bool firstAgrees = agrees(i);
    if (!firstAgrees || (last != i && !agrees(last))) {
      if (numBad++ == 0)
        firstBadPart = firstAgrees ? last : i;
    }
    agreement.numNonFinite +=
        !isInteger && !std::isfinite(expected.getFloat(i));
  }
  if (numBad == 0)
    return agreement;

  size_t first = firstBadPart / numParts;
  std::string allowed;
  if (!isInteger && std::isfinite(getAllowed(firstBadPart)))
    allowed = formatv(" within {0:e1}", getAllowed(firstBadPart));
  return makeError("element {0} is {1}, expected {2}{3} ({4} of {5} differ)",
                   expected.formatPosition(first), actual.formatElement(first),
                   expected.formatElement(first), allowed, numBad,
                   agreement.numElements);
}

} // namespace tenon::tools
