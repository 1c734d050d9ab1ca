// What can be counted at run time, and pinned.

#ifndef TENON_TRANSFORM_OPS_SPECIALIZE_QUANTITY_H
#define TENON_TRANSFORM_OPS_SPECIALIZE_QUANTITY_H

#include "mlir/IR/Builders.h"

#include <optional>

namespace tenon {

/// A scalar, or one dynamic size of a tensor or a memref.
struct Quantity {
  /// The size that `scalar` is, if a `dim` op reads it from a dynamic
  /// dimension.
  static std::optional<Quantity> findSize(mlir::Value scalar);

  mlir::Type getType() const;
  /// The scalar, or a new `dim` op.
  mlir::Value read(mlir::OpBuilder &builder, mlir::Location location) const;

  mlir::Value value;
  std::optional<int64_t> dimension = std::nullopt;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_SPECIALIZE_QUANTITY_H
