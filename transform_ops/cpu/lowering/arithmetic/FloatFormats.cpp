#include "tenon/transform_ops/cpu/lowering/arithmetic/FloatFormats.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;

namespace tenon {

constexpr int wideFractionBits = 23;
constexpr int wideBias = 127;
constexpr double wideSign = 0x80000000;
constexpr double wideInfinity = 0x7f800000;
constexpr double wideNan = 0x7fc00000;

namespace {

/// A code is the bits of a float, as an integer.
struct Format {
  explicit Format(FloatType type)
      : semantics(type.getFloatSemantics()), width(type.getWidth()),
        fractionBits(static_cast<int>(type.getFPMantissaWidth()) - 1),
        minExponent(APFloat::semanticsMinExponent(semantics)),
        largest(APFloat::getLargest(semantics)) {}

  static double getCode(const APFloat &value) {
    return value.bitcastToAPInt().roundToDouble();
  }
  double getNearestCode(double value) const {
    APFloat nearest(value);
    bool losesInfo = false;
    nearest.convert(semantics, APFloat::rmNearestTiesToEven, &losesInfo);
    return getCode(nearest);
  }
  double getSign() const { return std::ldexp(1, width - 1); }
  bool hasNan() const { return APFloat::semanticsHasNaN(semantics); }
  bool hasInfinity() const { return APFloat::semanticsHasInf(semantics); }
  /// Then the code of a negative zero is the only NaN.
  bool hasOneZero() const { return getNearestCode(-0.0) == 0; }
  /// What turns a normal code into an f32's, once their fractions line up.
  double getRebias() const {
    return std::ldexp(wideBias - 1 + minExponent, wideFractionBits);
  }

  const llvm::fltSemantics &semantics;
  int width, fractionBits, minExponent;
  APFloat largest;
};

} // namespace

bool isNarrowFloat(Type type) {
  auto element = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  return element && element.getWidth() < 32;
}

static Term asF32(Term bits) {
  return bits.convert<arith::BitcastOp>(bits.formula->builder.getF32Type());
}

Term decodeFloat(Term x) {
  auto type = cast<FloatType>(x.getElementType());
  Term code = x.bits().resize(x.formula->builder.getI32Type());
  if (type.isBF16())
    return asF32(code << 16);
  // This one is an exponent alone, and its least value is a denormal f32.
  if (isa<Float8E8M0FNUType>(type))
    return asF32(choose(code == 255, wideNan,
                        atLeast(code << wideFractionBits, 1 << 22)));

  Format format(type);
  Term size = code & (format.getSign() - 1);
  Term normal =
      (size << (wideFractionBits - format.fractionBits)) + format.getRebias();
  Term denormal =
      size.convert<arith::SIToFPOp>(x.formula->builder.getF32Type()) *
      std::ldexp(1, format.minExponent - format.fractionBits);
  Term bits = denormal.bits();
  bits = choose(size < (1 << format.fractionBits), bits, normal);
  double largest = Format::getCode(format.largest);
  if (format.hasOneZero())
    bits = choose(code == format.getSign(), wideNan, bits);
  else if (format.hasNan())
    bits = choose(size > largest, wideNan, bits);
  if (format.hasInfinity())
    bits = choose(size == largest + 1, wideInfinity, bits);
  return asF32(bits | ((code ^ size) << (32 - format.width)));
}

/// Drops the low bits, and breaks a tie towards an even result.
static Term shiftRounding(Term bits, int count) {
  Term isOdd = (bits >> count) & 1;
  return (bits + ((1 << (count - 1)) - 1) + isOdd) >> count;
}

static Term encodeExponent(Term x) {
  Term size = magnitude(x).bits();
  Term nearest = atMost((size + (1 << 22)) >> wideFractionBits, 255);
  return choose(size < (3 << 21), 0, nearest);
}

static Term encodeWithFraction(Term x, const Format &format) {
  int dropped = wideFractionBits - format.fractionBits;
  Term size = magnitude(x);
  Term normal = shiftRounding(size.bits() - format.getRebias(), dropped);
  // The sum's last bit is worth the least denormal, so the addition rounds.
  Term rounder = size.like(std::ldexp(1, format.minExponent + dropped));
  Term sum = (size + rounder).bits();
  Term denormal = sum - rounder.bits();
  Term code =
      choose(size < std::ldexp(1, format.minExponent), denormal, normal);

  Term sign = (x.bits() & wideSign) >> (32 - format.width);
  if (format.hasOneZero())
    sign = choose(code == 0, 0, sign);
  code = choose(code > Format::getCode(format.largest),
                format.getNearestCode(1e300), code);
  if (format.hasNan())
    code = choose(isNan(x), Format::getCode(APFloat::getQNaN(format.semantics)),
                  code);
  return code | sign;
}

Term encodeFloat(Term x, FloatType type) {
  Term code = 0;
  if (type.isBF16()) {
    Term bits = x.bits();
    Term quiet = (bits >> 16) | 0x40;
    Term nearest = shiftRounding(bits, 16);
    code = choose(isNan(x), quiet, nearest);
  } else if (isa<Float8E8M0FNUType>(type)) {
    code = encodeExponent(x);
  } else {
    code = encodeWithFraction(x, Format(type));
  }
  return code.resize(x.formula->builder.getIntegerType(type.getWidth()))
      .convert<arith::BitcastOp>(type);
}

Term roundToOdd(Term x) {
  Term nearest = x.toF32();
  Term bits = nearest.bits();
  Term size = magnitude(x);
  Term rounded = magnitude(nearest.resize(x.getElementType()));
  Term grew = (rounded > size).resize(bits.getElementType());
  Term shrank = (rounded < size).resize(bits.getElementType());
  return asF32((bits - grew) | grew | shrank);
}

Term roundIntegerToOdd(Term x, bool isSigned) {
  OpBuilder &builder = x.formula->builder;
  auto convert = [&](Term whole, Type type) {
    return isSigned ? whole.convert<arith::SIToFPOp>(type)
                    : whole.convert<arith::UIToFPOp>(type);
  };
  unsigned width = x.getElementType().getIntOrFloatBitWidth();
  if (width <= 24)
    return convert(x, builder.getF32Type());
  if (width > 53) {
    // A large number keeps only what an f64 holds, and whether there was more.
    constexpr double low = 0x7ff;
    Term odd = (x | ((x & low) + low)) & (-low - 1);
    x = choose(magnitude(convert(x, builder.getF64Type())) < 0x1p53, x, odd);
  }
  return roundToOdd(convert(x, builder.getF64Type()));
}

Term roundInMode(Term x, FloatType type, arith::RoundingMode mode) {
  using arith::RoundingMode;
  Format format(type);
  double largest = format.largest.convertToDouble();
  Term power = (x.bits() & std::ldexp(0x7ff, 52)).as(x);
  Term spacing =
      atMost(atLeast(power, std::ldexp(1, format.minExponent)), 0x1p200) *
      std::ldexp(1, -format.fractionBits);
  Term count = x / spacing;
  if (mode == RoundingMode::to_nearest_away)
    return count.apply<math::RoundOp>() * spacing;
  Term rounded =
      (mode == RoundingMode::upward     ? count.apply<math::CeilOp>()
       : mode == RoundingMode::downward ? count.apply<math::FloorOp>()
                                        : count.apply<math::TruncOp>()) *
      spacing;
  if (mode != RoundingMode::upward)
    rounded = atMost(rounded, largest);
  if (mode != RoundingMode::downward)
    rounded = atLeast(rounded, -largest);
  return choose(magnitude(x) == INFINITY, x, rounded);
}

} // namespace tenon
