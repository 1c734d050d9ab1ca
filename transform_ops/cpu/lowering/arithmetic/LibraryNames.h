// The names of the C library that lowered code may call.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_LIBRARYNAMES_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_LIBRARYNAMES_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringRef.h"

namespace tenon {

/// The libm function, of f64, that `op` may become a call of; or empty.
llvm::StringRef getLibmName(mlir::Operation *op);

/// Whether LLVM has no intrinsic for that function.
bool lacksIntrinsic(llvm::StringRef libmName);

/// Other functions that LLVM may call in place of that one.
llvm::ArrayRef<llvm::StringRef> getSubstitutes(llvm::StringRef libmName);

/// Whether `name` is one of those functions, of any type.
bool isLibmName(llvm::StringRef name);

/// Whether lowered code may call `name` to allocate, copy, print or stop.
bool isRuntimeName(llvm::StringRef name);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_LIBRARYNAMES_H
