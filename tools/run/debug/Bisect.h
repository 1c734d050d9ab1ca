// `--bisect`: finds the step of a script that makes the outputs wrong.

#ifndef TENON_TOOLS_RUN_DEBUG_BISECT_H
#define TENON_TOOLS_RUN_DEBUG_BISECT_H

#include "mlir/IR/BuiltinOps.h"
#include "tenon/tools/run/Report.h"

namespace tenon::tools {

/// Each check runs the script afresh in a process of its own, up to one step.
/// So no payload is kept, and a crash or a hang of the code is an answer.
struct Bisector {
  /// Fills in `bisection`, and `mismatch` if the whole script is wrong.
  llvm::Error run(Report &report) const;

  mlir::ModuleOp payload;
  /// Applies all the scripts to `payload`.
  llvm::function_ref<llvm::Error()> transform;
  /// Compiles a transformed payload.
  llvm::function_ref<llvm::Error(mlir::ModuleOp)> compile;
  /// Runs that, and returns how its outputs are wrong, if they are.
  llvm::function_ref<llvm::Expected<std::string>()> check;
  /// How long a run may take before it counts as one that never ends.
  double patience;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_DEBUG_BISECT_H
