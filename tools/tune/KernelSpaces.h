// The choices that are worth trying for each kind of kernel.

#ifndef TENON_TOOLS_TUNE_KERNELSPACES_H
#define TENON_TOOLS_TUNE_KERNELSPACES_H

#include "mlir/IR/Operation.h"
#include "tenon/tools/tune/Space.h"

namespace tenon::tools {

/// `kind` is what a signature starts with. The start leaves all to the rules,
/// and a point describes itself as the inside of `tenon.choices`.
Space getKernelSpace(llvm::StringRef kind, mlir::Operation *kernel);

} // namespace tenon::tools

#endif // TENON_TOOLS_TUNE_KERNELSPACES_H
