// Functions of a complex number whose parts are f64 or wider.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_COMPLEXFUNCTIONS_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_COMPLEXFUNCTIONS_H

#include "tenon/transform_ops/cpu/math/Formula.h"

namespace tenon {

struct Complex {
  Term re, im;
};

/// These also take narrower parts, and round each step.
Complex operator+(Complex z, Complex w);
Complex operator-(Complex z, Complex w);
Complex operator*(Complex z, Complex w);

Complex operator/(Complex z, Complex w);
Term complexAbs(Complex z);
Term complexAngle(Complex z);
Complex complexSign(Complex z);
Complex complexExp(Complex z);
Complex complexExpm1(Complex z);
Complex complexLog(Complex z);
Complex complexLog1p(Complex z);
Complex complexSqrt(Complex z);
Complex complexRsqrt(Complex z);
Complex complexSin(Complex z);
Complex complexCos(Complex z);
Complex complexTan(Complex z);
Complex complexTanh(Complex z);
Complex complexAtan2(Complex y, Complex x);
Complex complexPow(Complex z, Complex w);
Complex complexPowi(Complex z, Term exponent);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_COMPLEXFUNCTIONS_H
