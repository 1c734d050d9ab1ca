// Elementary functions of f32 as inline arithmetic, within 4 ULP.

#ifndef TENON_TRANSFORM_OPS_CPU_MATH_APPROXIMATIONS_H
#define TENON_TRANSFORM_OPS_CPU_MATH_APPROXIMATIONS_H

#include "tenon/transform_ops/cpu/math/Formula.h"

namespace tenon {

Term approximateExp(Term x);
/// Shorter, and right only where `x` is not positive.
Term approximateExpOfNegative(Term x);
Term approximateExp2(Term x);
Term approximateLog(Term x);
Term approximateLog2(Term x);
Term approximateTanh(Term x);
Term approximateErf(Term x);
Term approximateRsqrt(Term x);
Term approximateSin(Term x);
Term approximateCos(Term x);

/// The error of a product in f64 stays negligible well beyond this.
constexpr int64_t maxExponent = 64;
Term approximatePower(Term x, int64_t exponent);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_MATH_APPROXIMATIONS_H
