// Short ways to build linalg ops.

#ifndef TENON_TRANSFORM_OPS_CPU_SIMPLIFY_NEWOPS_H
#define TENON_TRANSFORM_OPS_CPU_SIMPLIFY_NEWOPS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tenon::cpu {

using ScalarBuilder =
    llvm::function_ref<mlir::Value(mlir::OpBuilder &, mlir::ValueRange)>;

/// `maps` are those of the inputs and then of the init. The loops that the init
/// lacks are reductions.
mlir::Value createGeneric(mlir::OpBuilder &builder, mlir::Location location,
                          mlir::ValueRange inputs, mlir::Value init,
                          llvm::ArrayRef<mlir::AffineMap> maps,
                          ScalarBuilder body);

/// An empty tensor with the sizes of `tensor`.
mlir::Value createEmptyAs(mlir::OpBuilder &builder, mlir::Value tensor,
                          mlir::Type element);

/// Applies `body` to each element.
mlir::Value mapElements(mlir::OpBuilder &builder, mlir::Value tensor,
                        mlir::Type element, ScalarBuilder body);

/// A named op's body is implied by its name. This moves the body, with the same
/// ops, into a `linalg.generic` that replaces it, where it may be changed.
void makeGeneric(mlir::RewriterBase &rewriter, mlir::Operation *op);

/// Adds a last loop of `size` steps, and makes `loop` count runs of those.
mlir::AffineMap splitLoop(mlir::AffineMap map, unsigned loop, int64_t size);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_SIMPLIFY_NEWOPS_H
