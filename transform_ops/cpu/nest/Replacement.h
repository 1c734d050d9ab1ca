// Puts new code in the place of a nest.

#ifndef TENON_TRANSFORM_OPS_CPU_NEST_REPLACEMENT_H
#define TENON_TRANSFORM_OPS_CPU_NEST_REPLACEMENT_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tenon/transform_ops/cpu/nest/Nest.h"

namespace tenon::cpu {

mlir::Value createEmpty(mlir::OpBuilder &builder, mlir::Location location,
                        llvm::ArrayRef<mlir::AffineExpr> sizes,
                        mlir::Type element, const IndexSpace &space);
/// An empty tensor with the type and the sizes of `tensor`.
mlir::Value createEmptyLike(mlir::OpBuilder &builder, mlir::Value tensor,
                            IndexSpace &space);
/// Zero, or one for a type that has no zero. It is for padding that is unused.
mlir::TypedAttr getHarmlessValue(mlir::Type element);
mlir::Value castTo(mlir::OpBuilder &builder, mlir::Value tensor,
                   mlir::Type type);

/// The tensor that each result overwrites: the one from outside the nest that
/// its init leads to, or a new one.
llvm::SmallVector<mlir::Value> createDestinations(mlir::OpBuilder &builder,
                                                  const Nest &nest);

/// Null if the size can only be had from the tensor itself.
mlir::AffineExpr findSizeWithoutSource(mlir::tensor::DimOp query,
                                       IndexSpace &space);

/// Replaces the root's results, and erases whatever that leaves unused.
void replaceNest(mlir::RewriterBase &rewriter, const Nest &nest,
                 mlir::ValueRange replacements);
/// The same for one op, which is erased even if its body has assertions.
void replaceAndPrune(mlir::RewriterBase &rewriter, mlir::Operation *op,
                     mlir::ValueRange replacements);
/// Erases `op` if nothing needs its elements, and then its producers likewise.
void prune(mlir::RewriterBase &rewriter, mlir::Operation *op);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_NEST_REPLACEMENT_H
