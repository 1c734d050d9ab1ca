// Shows how a step changed the payload.

#ifndef TENON_TOOLS_RUN_DEBUG_PAYLOADDIFF_H
#define TENON_TOOLS_RUN_DEBUG_PAYLOADDIFF_H

#include "mlir/IR/BuiltinOps.h"

#include <string>

namespace tenon::tools {

/// The lines that differ, after `-` and `+`, with a few around them. A line
/// whose values were only renumbered does not count.
std::string diffPayloads(mlir::ModuleOp before, mlir::ModuleOp after);

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_DEBUG_PAYLOADDIFF_H
