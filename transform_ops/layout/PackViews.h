// Builds the reshapes that stand in for packs and unpacks.

#ifndef TENON_TRANSFORM_OPS_LAYOUT_PACKVIEWS_H
#define TENON_TRANSFORM_OPS_LAYOUT_PACKVIEWS_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tenon/transform_ops/layout/Blocking.h"

namespace tenon {

/// The result of `pack`, permuted by `order`, as a reshape of its padded
/// source. `order` must have the same layout as the pack's view. `pad` is
/// reused if it is set, and is otherwise set to any pad that is made.
mlir::Value buildPackView(mlir::OpBuilder &builder, mlir::linalg::PackOp pack,
                          llvm::ArrayRef<int64_t> order,
                          mlir::tensor::PadOp &pad);

/// The result of `unpack`, as a slice of a reshape of its source, which has
/// been permuted by `order`. That must have the same layout as the view.
mlir::Value buildUnpackView(mlir::OpBuilder &builder,
                            mlir::linalg::UnPackOp unpack,
                            llvm::ArrayRef<int64_t> order);

/// A tensor shaped as `like` permuted by `order`. It is filled with `scalar`,
/// or empty if that is null.
mlir::Value buildUniform(mlir::OpBuilder &builder, mlir::Value like,
                         llvm::ArrayRef<int64_t> order, mlir::Value scalar);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LAYOUT_PACKVIEWS_H
