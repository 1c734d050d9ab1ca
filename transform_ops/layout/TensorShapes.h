// The types and sizes of tensor values, and what gives them those.

#ifndef TENON_TRANSFORM_OPS_LAYOUT_TENSORSHAPES_H
#define TENON_TRANSFORM_OPS_LAYOUT_TENSORSHAPES_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tenon {

inline mlir::RankedTensorType getTensorType(mlir::Value tensor) {
  return llvm::cast<mlir::RankedTensorType>(tensor.getType());
}

/// Whether every shaped operand is a ranked tensor with no encoding. An
/// encoding may give a meaning to the order of the dimensions.
bool isOnPlainTensors(mlir::Operation *op);

/// The operand that gives a pack, an unpack or a fill its shape, or null.
mlir::Value getDestination(mlir::Operation *op);

/// The size of a dimension: an attribute exactly where the type is static. It
/// is asked of an op's destination in place of its result, so that the op can
/// die.
mlir::OpFoldResult getSize(mlir::OpBuilder &builder, mlir::Location location,
                           mlir::Value tensor, int64_t dim);
llvm::SmallVector<mlir::OpFoldResult>
getSizes(mlir::OpBuilder &builder, mlir::Location location, mlir::Value tensor);

/// The scalar that `linalg.fill` put in `tensor`, or null.
mlir::Value getFillValue(mlir::Value tensor);

mlir::Value castIfNeeded(mlir::OpBuilder &builder, mlir::Location location,
                         mlir::Value tensor, mlir::Type type);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LAYOUT_TENSORSHAPES_H
