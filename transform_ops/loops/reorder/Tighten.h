// Drops the bounds and the tests that the loops around them make needless.

#ifndef TENON_TRANSFORM_OPS_LOOPS_REORDER_TIGHTEN_H
#define TENON_TRANSFORM_OPS_LOOPS_REORDER_TIGHTEN_H

#include "mlir/IR/PatternMatch.h"
#include "tenon/analysis/index/IndexAlgebra.h"

namespace tenon {

/// Forms of which none is negative exactly where the first arm of `op` runs.
/// Nothing unless `op` is an `affine.if` or an `scf.if` of that kind.
std::optional<llvm::SmallVector<LinearForm>>
readInequalities(mlir::Operation *op, IndexAlgebra &algebra);

/// Works on the minima, maxima, bounds and branches inside `loop`.
void tighten(mlir::RewriterBase &rewriter, mlir::Operation *loop);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_REORDER_TIGHTEN_H
