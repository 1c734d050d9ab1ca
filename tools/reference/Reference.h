// The lowering that `--check` compares with. It shares as little as it can with
// the strategies, so that a fault of theirs shows as a difference.

#ifndef TENON_TOOLS_REFERENCE_REFERENCE_H
#define TENON_TOOLS_REFERENCE_REFERENCE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Module;
} // namespace llvm

namespace tenon::tools {

/// Takes a model to the LLVM dialect. `applyStrategy` runs a shipped strategy
/// on it, for the ops that can't be compiled without one.
llvm::Error
lowerReference(mlir::ModuleOp model,
               llvm::function_ref<llvm::Error(llvm::StringRef)> applyStrategy);

/// Stands in for LLVM's optimizer: it only removes unused functions, and each
/// flag, assumption and attribute that the code generator would trust.
void distrustPromises(llvm::Module &module);

} // namespace tenon::tools

#endif // TENON_TOOLS_REFERENCE_REFERENCE_H
