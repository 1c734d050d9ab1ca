// Constants of any numeric type.

#ifndef TENON_TRANSFORM_OPS_UTILS_NUMBERS_H
#define TENON_TRANSFORM_OPS_UTILS_NUMBERS_H

#include "mlir/IR/Builders.h"

namespace tenon {

/// `value` in the width of an integer or index type.
llvm::APInt wrapTo(mlir::Type type, uint64_t value);

/// An integer or float constant, or a vector full of it. Integers wrap.
mlir::Value createNumber(mlir::ImplicitLocOpBuilder &b, mlir::Type type,
                         int64_t value);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_UTILS_NUMBERS_H
