// Lowers the vector ops that MLIR gets wrong, or can't lower.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_VECTORS_VECTORPATTERNS_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_VECTORS_VECTORPATTERNS_H

#include "mlir/IR/PatternMatch.h"

namespace tenon {

/// Tenon's patterns are tried before MLIR's.
constexpr unsigned beforeStock = 10;

/// Accesses of several rows, and of elements that don't fill their bytes.
void populateVectorMemoryPatterns(mlir::RewritePatternSet &patterns);

/// Masks, transposes, and positions that are known only at run time.
void populateVectorLanePatterns(mlir::RewritePatternSet &patterns);

/// Reductions and contractions.
void populateVectorReductionPatterns(mlir::RewritePatternSet &patterns);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_VECTORS_VECTORPATTERNS_H
