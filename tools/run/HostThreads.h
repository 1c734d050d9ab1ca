// Runs emitted code on the OpenMP threads of the program that calls it.
//
// MLIR's code calls `__kmpc_` functions, which only LLVM's runtime has. In a
// program on GCC's runtime they would start a second pool of threads, which
// knows nothing of the first one's limit, or that it is already at work. Both
// runtimes have GCC's functions, so code that calls those joins the one that
// the program has loaded.

#ifndef TENON_TOOLS_RUN_HOSTTHREADS_H
#define TENON_TOOLS_RUN_HOSTTHREADS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Module;
} // namespace llvm

namespace tenon::tools {

/// Defines the `__kmpc_` functions in terms of GCC's. Leaves alone a module
/// with more of OpenMP than static loops, reductions and barriers.
llvm::Error useHostThreads(llvm::Module &module);

/// After that, has a shared library ask for the versions of GCC's functions
/// that both runtimes define. Its linker would choose one that only LLVM's has.
void askForCommonVersions(llvm::Module &module);

/// Replaces each start of a parallel region, which is variadic, by a call of
/// `void replacement(ptr body, ptr captures, i1 isShared)`. The last is its
/// `if` clause.
void redirectRegions(llvm::Module &module, llvm::StringRef replacement);

/// Gives `module` the definitions that it lacks from `source`, which is LLVM
/// IR, as internal ones.
llvm::Error defineFrom(llvm::StringRef source, llvm::Module &module);

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_HOSTTHREADS_H
