// Converts scalar code on buffers to the LLVM dialect, and folds nothing.

#ifndef TENON_TOOLS_REFERENCE_PLAINCONVERSION_H
#define TENON_TOOLS_REFERENCE_PLAINCONVERSION_H

#include "mlir/IR/BuiltinOps.h"

namespace tenon::tools {

/// Whether each op and type has a direct counterpart in LLVM. Vectors, views,
/// complex numbers and narrow floats have to be rewritten first.
bool isPlain(mlir::ModuleOp model);

mlir::LogicalResult convertPlain(mlir::ModuleOp model);

} // namespace tenon::tools

#endif // TENON_TOOLS_REFERENCE_PLAINCONVERSION_H
