// Makes a model into what `tenonLoadModel` loads: a library that describes its
// own functions, and that fails through the loader's hooks where it would
// abort.

#ifndef TENON_TOOLS_RUN_LOADABLE_H
#define TENON_TOOLS_RUN_LOADABLE_H

#include "tenon/tools/run/Prototype.h"

namespace llvm {
class Module;
} // namespace llvm

namespace tenon::tools {

/// A caller's arrays are passed in place, so no script may bufferize a tensor
/// argument into one that the function overwrites.
void protectTensorArguments(mlir::FunctionOpInterface function);

/// Before LLVM optimizes: exports the description alone, and hooks failures.
llvm::Error describeFunctions(llvm::Module &module,
                              llvm::ArrayRef<Prototype> functions,
                              llvm::ArrayRef<llvm::StringRef> profileWriters);

/// After that: hooks parallel regions, and runs them on the host's threads.
llvm::Error hookThreads(llvm::Module &module);

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_LOADABLE_H
