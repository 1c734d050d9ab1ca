// Converts between float formats with integer ops, and no runtime library.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_FLOATFORMATS_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_FLOATFORMATS_H

#include "tenon/transform_ops/cpu/math/Formula.h"

namespace tenon {

/// Whether `type` is a float of fewer than 32 bits, or a vector of them.
bool isNarrowFloat(mlir::Type type);

/// Gives the f32 that a narrow float stands for.
Term decodeFloat(Term x);

/// Rounds an f32 to the nearest value of the narrow `type`, as `APFloat` does.
Term encodeFloat(Term x, mlir::FloatType type);

/// Makes an f32 of a wider float, with an odd last bit if it is inexact.
/// Rounding that to a narrow type is the same as rounding `x` itself.
Term roundToOdd(Term x);

/// Converts an integer to an f32 in the same way.
Term roundIntegerToOdd(Term x, bool isSigned);

/// Rounds an f64 in `mode` to an f64 that `type` holds, or that overflows it.
Term roundInMode(Term x, mlir::FloatType type, mlir::arith::RoundingMode mode);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_FLOATFORMATS_H
