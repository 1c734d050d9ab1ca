// The induction variable of an `scf.forall` is no affine dimension, so the
// affine ops that depend on it must become their `scf` and `memref` twins.

#ifndef TENON_TRANSFORM_OPS_LOOPS_PARALLEL_LOOSENAFFINE_H
#define TENON_TRANSFORM_OPS_LOOPS_PARALLEL_LOOSENAFFINE_H

#include "mlir/IR/PatternMatch.h"

namespace tenon {

/// An op inside `loop` that needs affine dimensions and has no twin, or null.
mlir::Operation *findRigidAffineOp(mlir::Operation *loop);

/// Replaces the ops in `scope` whose operands are no longer valid dimensions.
/// Subscripts and bounds stay affine maps, in `affine.apply`, `min` and `max`.
void loosenAffineOps(mlir::RewriterBase &rewriter, mlir::Operation *scope);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_PARALLEL_LOOSENAFFINE_H
