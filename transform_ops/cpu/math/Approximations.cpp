// The coefficients are minimax fits, weighted by the spacing of the results.
// No float is converted to an integer, which would be poison for a NaN.

#include "tenon/transform_ops/cpu/math/Approximations.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <limits>

using namespace mlir;
using llvm::numbers::ln2;
using llvm::numbers::log2e;
using llvm::numbers::pi;

namespace tenon {

constexpr int fractionBits = 23;
constexpr int exponentBias = 127;
constexpr double signBit = 0x80000000;
constexpr double infinity = std::numeric_limits<double>::infinity();
/// Adding this rounds a float to an integer, which the sum's low bits hold.
constexpr double rounder = 0x1.8p23;

/// e^r, for |r| <= ln(2) / 2.
constexpr double expCoefficients[] = {1,           0.999999464,  0.499991447,
                                      0.166681737, 0.0418985151, 0.0082626231};

/// x - n ln(2). The first product is exact, with or without FMA.
static Term subtractLn2(Term x, Term n) {
  constexpr double head = 355.0 / 512;
  return mulAdd(n, head - ln2, mulAdd(n, -head, x));
}

/// x 2^n, where the low bits of `biased` hold n + 2 * 127. Two factors reach
/// the denormals and infinity, which one can't.
static Term scaleTwice(Term x, Term biased) {
  Term halved = biased.bits() << (fractionBits - 1);
  Term first = halved & 0x7f800000;
  Term second = halved + halved - first;
  Term partial = x * first.as(x);
  return partial * second.as(x);
}

// At each lower bound below, the scale is exactly zero. Masked scores end up
// there, and an underflow would cost some processors a hundred cycles.

Term approximateExp(Term x) {
  constexpr int bias = 2 * exponentBias;
  x = atMost(atLeast(x, -bias * ln2), 89);
  Term biased = mulAdd(x, log2e, rounder + bias);
  Term rest = subtractLn2(x, biased - (rounder + bias));
  return scaleTwice(polynomial(rest, expCoefficients), biased);
}

Term approximateExpOfNegative(Term x) {
  // With 2^-64 in the coefficients, 2^(n + 64) is normal for every result.
  constexpr int shift = 64, bias = exponentBias + shift;
  SmallVector<double> coefficients;
  for (double coefficient : expCoefficients)
    coefficients.push_back(std::ldexp(coefficient, -shift));
  x = atLeast(x, -bias * ln2);
  Term biased = mulAdd(x, log2e, rounder + bias);
  Term rest = subtractLn2(x, biased - (rounder + bias));
  Term scale = (biased.bits() << fractionBits).as(x);
  return polynomial(rest, coefficients) * scale;
}

Term approximateExp2(Term x) {
  constexpr int bias = 2 * exponentBias;
  x = atMost(atLeast(x, -bias), 128);
  Term biased = x + (rounder + bias);
  Term rest = x - (biased - (rounder + bias));
  return scaleTwice(polynomial(rest, {1, 0.693146825, 0.240222365, 0.0555089749,
                                      0.00967178959, 0.00132239086}),
                    biased);
}

/// Writes x as 2^n m with m near 1, and gives `join(n, ln(m))`.
static Term approximateLogarithm(Term x, function_ref<Term(Term, Term)> join) {
  constexpr double sqrtOfHalf = 0x3f3504f3;
  Term isDenormal = x < 0x1p-126;
  Term normal = choose(isDenormal, x * 0x1p23, x);
  Term offset = normal.bits() - sqrtOfHalf;
  Term n = offset.apply<arith::ShRSIOp>(fractionBits)
               .convert<arith::SIToFPOp>(x.getElementType());
  n = n - choose(isDenormal, x.like(23), 0);
  Term f = ((offset & 0x7fffff) + sqrtOfHalf).as(x) - 1;
  Term tail =
      polynomial(f, {-0.499999911, 0.333339483, -0.250017822, 0.199621513,
                     -0.165701091, 0.149169251, -0.143093601, 0.0873943046});
  Term result = join(n, mulAdd(f * f, tail, f));
  result = choose(x < infinity, result, x);
  result = choose(x == 0, -infinity, result);
  return choose(x < 0, std::numeric_limits<double>::quiet_NaN(), result);
}

Term approximateLog(Term x) {
  return approximateLogarithm(
      x, [](Term n, Term log) { return mulAdd(n, ln2, log); });
}

Term approximateLog2(Term x) {
  return approximateLogarithm(
      x, [](Term n, Term log) { return mulAdd(log, log2e, n); });
}

/// With g = e^(2|x|) - 1, tanh |x| = g / (g + 2), and nothing cancels.
Term approximateTanh(Term x) {
  Term size = atMost(magnitude(x), 10);
  Term biased = mulAdd(size, 2 * log2e, rounder + exponentBias);
  Term rest = mulAdd(biased - (rounder + exponentBias), -ln2 / 2, size);
  Term small = rest * polynomial(rest, {2, 1.99999988, 1.33332372, 0.666678965,
                                        0.267720193, 0.0887720883});
  Term scale = (biased.bits() << fractionBits).as(x);
  Term growth = mulAdd(scale, small, scale - 1);
  return (growth / (growth + 2)).apply<math::CopySignOp>(x);
}

/// x P / (L P + R), with polynomials in x². L is most of x / erf(x), so P's
/// rounding errors cancel, which they don't in a plain quotient.
Term approximateErf(Term x) {
  if (!x.formula->hasFma)
    x = x.toF64();
  // Beyond this, erf rounds to 1 and the quotient exceeds it.
  Term square = atMost(x * x, 3.92 * 3.92);
  Term p = mulAdd(square + 15.544317245483398, square, 223.5358428955078);
  p = mulAdd(mulAdd(p, square, 823.4979248046875), square, 4897.87060546875);
  Term line = mulAdd(square, 0.1875, 0.886227011680603);
  Term r = polynomial(square, {-0.0003012347442563623, 528.520263671875,
                               137.11131286621094, 6.931729793548584,
                               0.7734183073043823, -0.08697251230478287,
                               -0.0004870734119322151});
  Term divisor = mulAdd(line, p, r);
  return atMost(atLeast((x * p / divisor).toF32(), -1), 1);
}

Term approximateRsqrt(Term x) { return 1 / x.apply<math::SqrtOp>(); }

namespace {
/// An angle of `turns` quarter turns, of which two bits count, plus `rest`.
struct Angle {
  Term turns, rest;
};
} // namespace

constexpr double largeAngle = 0x1p17;

static Angle reduceSmallAngle(Term x) {
  Term biased = mulAdd(x, 2 / pi, rounder);
  Term n = biased - rounder;
  if (x.formula->hasFma) {
    for (double part : {0x1.921fb6p0, -0x1.777a5cp-25, -0x1.ee59dap-50})
      x = mulAdd(n, -part, x);
  } else {
    x = x.toF64();
    n = n.toF64();
    for (double part : {0x1.921fb544p0, 0x1.0b4611a626331p-34})
      x = mulAdd(n, -part, x);
  }
  return {biased.bits(), x.toF32()};
}

/// Multiplies by 2/pi, 28 bits at a time, so that each product is exact in f64
/// and its whole turns can be dropped.
static Angle reduceLargeAngle(Term x) {
  Term wide = x.toF64();
  Term turns = 0, rest = 0;
  for (auto [index, digits] : llvm::enumerate(
           ArrayRef<double>{0xA2F9836, 0xE4E4415, 0x29FC275, 0x7D1F534,
                            0xDDC0DB6, 0x295993C, 0x439041F})) {
    Term part = wide * std::ldexp(digits, -28 * static_cast<int>(index + 1));
    part = mulAdd((part * 0.25).apply<math::RoundEvenOp>(), -4, part);
    rest = rest + part;
    Term whole = rest.apply<math::RoundEvenOp>();
    rest = rest - whole;
    turns = turns + whole;
  }
  Term biased = turns.toF32() + rounder;
  return {biased.bits(), (rest * (pi / 2)).toF32()};
}

/// Lanes past the end of a row may be poison, on which no branch may depend.
static Value isTrueInAnyLane(Term condition) {
  auto [builder, location, hasFma] = *condition.formula;
  Value lanes = condition.value;
  auto type = dyn_cast<VectorType>(lanes.getType());
  if (type && type.getRank() != 1)
    lanes = vector::ShapeCastOp::create(builder, location,
                                        VectorType::get(type.getNumElements(),
                                                        builder.getI1Type(),
                                                        type.isScalable()),
                                        lanes);
  lanes = LLVM::FreezeOp::create(builder, location, lanes);
  if (!type)
    return lanes;
  return vector::ReductionOp::create(builder, location,
                                     vector::CombiningKind::OR, lanes);
}

/// `x` is not negative.
static Angle reduceAngle(Term x) {
  Formula &formula = *x.formula;
  Angle small = reduceSmallAngle(x);
  Term isLarge = x > largeAngle;
  auto branch = scf::IfOp::create(
      formula.builder, formula.location, isTrueInAnyLane(isLarge),
      [&](OpBuilder &builder, Location location) {
        Angle large = reduceLargeAngle(x);
        scf::YieldOp::create(
            builder, location,
            ValueRange{choose(isLarge, large.turns, small.turns).value,
                       choose(isLarge, large.rest, small.rest).value});
      },
      [&](OpBuilder &builder, Location location) {
        scf::YieldOp::create(builder, location,
                             ValueRange{small.turns.value, small.rest.value});
      });
  return {{formula, branch.getResult(0)}, {formula, branch.getResult(1)}};
}

/// Gives the bits of the sine.
static Term takeSine(Angle angle) {
  auto [turns, rest] = angle;
  Term square = rest * rest;
  Term tail =
      polynomial(square, {-0.166666538, 0.00833209604, -0.000195056273});
  Term sine = mulAdd(rest * square, tail, rest);
  Term cosine =
      polynomial(square, {1, -0.499998808, 0.0416554026, -0.00135856599});
  Term size = choose((turns & 1) == 0, sine, cosine).bits();
  return size ^ ((turns << 30) & signBit);
}

Term approximateSin(Term x) {
  Term sign = x.bits() & signBit;
  return (takeSine(reduceAngle(magnitude(x))) ^ sign).as(x);
}

Term approximateCos(Term x) {
  Angle angle = reduceAngle(magnitude(x));
  return takeSine({angle.turns + 1, angle.rest}).as(x);
}

static Term multiplyOut(Term x, int64_t exponent) {
  if (exponent == 1)
    return x;
  Term root = multiplyOut(x, exponent / 2);
  return exponent % 2 ? root * root * x : root * root;
}

Term approximatePower(Term x, int64_t exponent) {
  if (exponent == 0)
    return x.like(1);
  // Each factor adds up to 1 ULP, and each reciprocal another.
  if (exponent < -2 || exponent > 4)
    x = x.toF64();
  return multiplyOut(exponent < 0 ? 1 / x : x, std::abs(exponent)).toF32();
}

} // namespace tenon
