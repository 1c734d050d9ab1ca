// Branch cuts and signed zeros follow C's <complex.h>.

#include "tenon/transform_ops/cpu/lowering/arithmetic/ComplexFunctions.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "tenon/transform_ops/cpu/lowering/arithmetic/IntegerPower.h"

#include <cmath>

using namespace mlir;

namespace tenon {

static Term exp(Term x) { return x.apply<math::ExpOp>(); }
static Term log(Term x) { return x.apply<math::LogOp>(); }
static Term log1p(Term x) { return x.apply<math::Log1pOp>(); }
static Term sqrt(Term x) { return x.apply<math::SqrtOp>(); }
static Term sin(Term x) { return x.apply<math::SinOp>(); }
static Term cos(Term x) { return x.apply<math::CosOp>(); }
static Term sinh(Term x) { return x.apply<math::SinhOp>(); }
static Term cosh(Term x) { return x.apply<math::CoshOp>(); }
static Term withSign(Term size, Term sign) {
  return sign.like(size).apply<math::CopySignOp>(sign);
}
static Term isInfinite(Term x) { return magnitude(x) == INFINITY; }
static Term isInfinite(Complex z) {
  return isInfinite(z.re) | isInfinite(z.im);
}
static Term isZero(Complex z) { return (z.re == 0) & (z.im == 0); }

static Complex choose(Term condition, Complex ifTrue, Complex ifFalse) {
  return {choose(condition, ifTrue.re, ifFalse.re),
          choose(condition, ifTrue.im, ifFalse.im)};
}
static Complex operator*(Complex z, Term x) { return {z.re * x, z.im * x}; }
static Complex operator/(Complex z, Term x) { return {z.re / x, z.im / x}; }
static Complex timesI(Complex z) { return {-z.im, z.re}; }
static Complex overI(Complex z) { return {z.im, -z.re}; }
static Term norm(Complex z) { return z.re * z.re + z.im * z.im; }

/// A `factor` of zero is exact, and wins against a `growth` that overflowed.
static Term scaleBy(Term factor, Term growth) {
  return factor * choose(factor == 0, withSign(1, growth), growth);
}

/// A power of four that brings `z` to where its square is a normal number.
static Term getScale(Complex z) {
  Term size = atLeast(magnitude(z.re), magnitude(z.im));
  return choose(size > 0x1p300, 0x1p-600,
                choose(size < 0x1p-300, 0x1p600, size.like(1)));
}

Complex operator+(Complex z, Complex w) { return {z.re + w.re, z.im + w.im}; }
Complex operator-(Complex z, Complex w) { return {z.re - w.re, z.im - w.im}; }
Complex operator*(Complex z, Complex w) {
  return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
}

Complex operator/(Complex z, Complex w) {
  Term above = getScale(z), below = getScale(w);
  Complex divisor = w * below;
  Complex scaled = z * above * Complex{divisor.re, -divisor.im} / norm(divisor);
  Complex quotient = choose(above == below, scaled, scaled * below / above);
  Complex direction{
      withSign(isInfinite(w.re).convert<arith::UIToFPOp>(w.re.getElementType()),
               w.re),
      withSign(isInfinite(w.im).convert<arith::UIToFPOp>(w.re.getElementType()),
               -w.im)};
  quotient = choose(isInfinite(w), z * above * direction * Term(0), quotient);
  return choose(isZero(w), z * withSign(INFINITY, w.re), quotient);
}

Term complexAbs(Complex z) {
  Term scale = getScale(z);
  return choose(isInfinite(z), INFINITY, sqrt(norm(z * scale)) / scale);
}

Term complexAngle(Complex z) { return z.im.apply<math::Atan2Op>(z.re); }

Complex complexSign(Complex z) {
  Complex scaled = z * getScale(z);
  return choose(isZero(z), z, scaled / sqrt(norm(scaled)));
}

Complex complexExp(Complex z) {
  // The result can be finite where e^re is not.
  Term isLarge = z.re > 700;
  Term first = exp(choose(isLarge, z.re * 0.5, z.re));
  Term second = choose(isLarge, first, 1);
  Term angle = choose((first == 0) & isNan(z.im - z.im), 0, z.im);
  return {cos(angle) * first * second,
          scaleBy(scaleBy(sin(angle), first), second)};
}

Complex complexExpm1(Complex z) {
  Complex power = complexExp(z);
  Term half = sin(z.im * 0.5);
  Term near = z.re.apply<math::ExpM1Op>() * cos(z.im) - half * half * 2;
  return {choose(magnitude(z.re) < 1, near, power.re - 1), power.im};
}

Complex complexLog(Complex z) {
  Term scale = getScale(z);
  Term far = log(norm(z * scale)) * 0.5 - log(scale);
  Term large = atLeast(magnitude(z.re), magnitude(z.im));
  Term small = atMost(magnitude(z.im), magnitude(z.re));
  Term near = log1p((large - 1) * (large + 1) + small * small) * 0.5;
  Term size = choose((large > 0.5) & (large < 2), near, far);
  return {choose(isInfinite(z), INFINITY, size), complexAngle(z)};
}

Complex complexLog1p(Complex z) {
  Complex far = complexLog({z.re + 1, z.im});
  Term near = log1p(z.re * (z.re + 2) + z.im * z.im) * 0.5;
  return {choose(norm(z) < 0.25, near, far.re), far.im};
}

Complex complexSqrt(Complex z) {
  Term scale = getScale(z);
  Complex scaled = z * scale;
  Term large =
      sqrt((magnitude(scaled.re) + sqrt(norm(scaled))) * 0.5) / sqrt(scale);
  Term small = choose(isZero(z), 0, magnitude(z.im) / (large * 2));
  Complex root = choose(z.re < 0, Complex{small, large}, Complex{large, small});
  root = choose(isInfinite(z.im), Complex{INFINITY, INFINITY}, root);
  return {root.re, withSign(root.im, z.im)};
}

Complex complexRsqrt(Complex z) {
  return Complex{z.re.like(1), z.re.like(0)} / complexSqrt(z);
}

Complex complexSin(Complex z) {
  return {scaleBy(sin(z.re), cosh(z.im)), cos(z.re) * sinh(z.im)};
}

Complex complexCos(Complex z) {
  return {cos(z.re) * cosh(z.im), -scaleBy(sin(z.re), sinh(z.im))};
}

Complex complexTan(Complex z) { return overI(complexTanh(timesI(z))); }

/// Kahan's formula.
Complex complexTanh(Complex z) {
  Term tangent = z.im.apply<math::TanOp>();
  Term secantSquared = tangent * tangent + 1;
  Term s = sinh(z.re);
  Complex near = Complex{secantSquared * cosh(z.re) * s, tangent} /
                 (secantSquared * s * s + 1);
  Complex far{withSign(1, z.re),
              tangent / secantSquared * 4 * exp(magnitude(z.re) * -2)};
  return choose(magnitude(z.re) > 50, far, near);
}

Complex complexAtan2(Complex y, Complex x) {
  return overI(complexLog((x + timesI(y)) / complexSqrt(x * x + y * y)));
}

Complex complexPow(Complex z, Complex w) {
  Complex power = complexExp(w * complexLog(z));
  power = choose(isZero(z) & (w.re > 0), Complex{0, 0}, power);
  return choose(isZero(w), Complex{1, 0}, power);
}

Complex complexPowi(Complex z, Term exponent) {
  Complex one{z.re.like(1), z.re.like(0)};
  Complex base = choose(isNegative(exponent), one / z, z);
  SmallVector<Term> power = raiseBySquaring(
      {base.re, base.im}, {one.re, one.im}, exponent.apply<math::AbsIOp>(),
      [](ArrayRef<Term> left, ArrayRef<Term> right) -> SmallVector<Term> {
        Complex product =
            Complex{left[0], left[1]} * Complex{right[0], right[1]};
        return {product.re, product.im};
      });
  return {power[0], power[1]};
}

} // namespace tenon
