// Where in its underlying buffer a read starts.

#ifndef TENON_TRANSFORM_OPS_LAYOUT_READADDRESS_H
#define TENON_TRANSFORM_OPS_LAYOUT_READADDRESS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "tenon/analysis/index/IndexAlgebra.h"

namespace tenon {

/// Its forms are plain sums of values. They only steer hints, so they may wrap.
struct ReadAddress {
  /// The distance in elements from the buffer's start. A dynamic stride counts
  /// as a large one.
  LinearForm linearize() const;
  int64_t getElementBytes() const;
  int64_t getCoefficient(const LinearForm &form, mlir::Value variable) const;
  mlir::Value build(const LinearForm &form, mlir::OpBuilder &builder,
                    mlir::Location location) const;

  mlir::Operation *read;
  /// What is left when subviews are peeled off.
  mlir::TypedValue<mlir::MemRefType> buffer;
  llvm::SmallVector<LinearForm, 4> indices;
  IndexAlgebra *algebra;
};

/// Nothing, unless `op` loads numbers from a strided buffer.
std::optional<ReadAddress> findReadAddress(mlir::Operation *op,
                                           IndexAlgebra &algebra);

/// The same for a load or a store.
std::optional<ReadAddress> findAddress(mlir::Operation *op,
                                       IndexAlgebra &algebra);

/// The nearest index from 0 to `last`, so that a hint stays inside its buffer.
mlir::Value clampIndex(mlir::OpBuilder &builder, mlir::Location location,
                       mlir::Value index, mlir::Value last);

/// The nearest index that `dimension` of `buffer` has.
mlir::Value clampToBuffer(mlir::OpBuilder &builder, mlir::Location location,
                          mlir::Value index, mlir::Value buffer,
                          int64_t dimension);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LAYOUT_READADDRESS_H
