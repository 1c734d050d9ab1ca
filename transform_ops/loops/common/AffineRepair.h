// Affine ops take only dimensions and symbols as indices, which a value stops
// being when its `affine.for` becomes an `scf.for`.

#ifndef TENON_TRANSFORM_OPS_LOOPS_COMMON_AFFINEREPAIR_H
#define TENON_TRANSFORM_OPS_LOOPS_COMMON_AFFINEREPAIR_H

#include "mlir/IR/PatternMatch.h"

namespace tenon {

/// Lowers each affine op in `root` that has an index which is no dimension.
/// Returns `root`, or what it became if it is such a loop or branch itself.
mlir::Operation *repairAffineOps(mlir::RewriterBase &rewriter,
                                 mlir::Operation *root);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_COMMON_AFFINEREPAIR_H
