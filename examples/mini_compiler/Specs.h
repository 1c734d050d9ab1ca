// The passes that run transform scripts, which IREE calls specs. As there, a
// spec is read inside a pass, and nothing is linked into it.

#ifndef TENON_EXAMPLES_MINI_COMPILER_SPECS_H
#define TENON_EXAMPLES_MINI_COMPILER_SPECS_H

#include "mlir/Pass/PassManager.h"

namespace mini {

/// Runs `@__transform_main` on the module.
void addPreprocessingSpec(mlir::PassManager &passes, llvm::StringRef path);

/// Runs the spec's entry points on each function, in parallel.
void addTuningSpec(mlir::PassManager &passes, llvm::StringRef path);

/// Runs the sequence `entry` on each function, in parallel.
void addTransformLibrary(mlir::PassManager &passes, llvm::StringRef path,
                         llvm::StringRef entry);

/// What runs on a function unless the user names another sequence.
inline constexpr llvm::StringRef defaultEntry = "__kernel_config";

} // namespace mini

#endif // TENON_EXAMPLES_MINI_COMPILER_SPECS_H
