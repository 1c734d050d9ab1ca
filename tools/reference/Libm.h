#ifndef TENON_TOOLS_REFERENCE_LIBM_H
#define TENON_TOOLS_REFERENCE_LIBM_H

#include "mlir/IR/BuiltinOps.h"

namespace tenon::tools {

/// Has the C library compute each transcendental `math` op, lane by lane. Types
/// that are narrower than f32 go through f32.
void callLibm(mlir::ModuleOp model);

} // namespace tenon::tools

#endif // TENON_TOOLS_REFERENCE_LIBM_H
