// The way out for a slice that must not cross a call or a return as a view.

#ifndef TENON_TRANSFORM_OPS_UTILS_CONTIGUOUSCOPY_H
#define TENON_TRANSFORM_OPS_UTILS_CONTIGUOUSCOPY_H

#include "mlir/IR/Builders.h"

namespace tenon {

/// Copies `tensor` into a new one.
mlir::Value createContiguousCopy(mlir::OpBuilder &builder, mlir::Value tensor);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_UTILS_CONTIGUOUSCOPY_H
