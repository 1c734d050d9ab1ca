// `--trace`: writes the payload after each step.

#ifndef TENON_TOOLS_RUN_DEBUG_TRACE_H
#define TENON_TOOLS_RUN_DEBUG_TRACE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace tenon::tools {

/// Makes the folder, or removes an earlier trace from it unless that would
/// remove one of `inputs`.
llvm::Error prepareTrace(llvm::StringRef folder,
                         llvm::ArrayRef<std::string> inputs);

/// Calls `transform`, and records the steps that it takes on `payload`. Each is
/// on disk before the next starts, which may crash.
llvm::Error trace(llvm::StringRef folder, mlir::ModuleOp payload,
                  llvm::function_ref<llvm::Error()> transform);

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_DEBUG_TRACE_H
