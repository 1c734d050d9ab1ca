// Spells out the ops that build or rearrange a tensor.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_SHAPEOPS_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_SHAPEOPS_H

#include "mlir/IR/PatternMatch.h"

namespace tenon {

/// A pack, an unpack, or a tensor op such as a pad or a gather.
bool isShapeOp(mlir::Operation *op);

/// Replaces it by linalg loop nests, slices and reshapes.
void decomposeShapeOp(mlir::RewriterBase &rewriter, mlir::Operation *op);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_SHAPEOPS_H
