// Compiles a lowered module in memory.

#ifndef TENON_TOOLS_RUN_JIT_H
#define TENON_TOOLS_RUN_JIT_H

#include "tenon/tools/run/Prototype.h"
#include "tenon/tools/run/Target.h"

namespace mlir {
class ExecutionEngine;
} // namespace mlir

namespace tenon::tools {

/// The libraries that compiled code may call.
struct Runtime {
  /// Zero `threads` leaves their number to OpenMP.
  static llvm::Expected<Runtime> load(llvm::ArrayRef<std::string> libraries,
                                      unsigned threads, bool pinThreads);

  int getNumThreads() const;

  llvm::SmallVector<std::string> paths;
  /// See `pinToFreeCores`.
  std::vector<int> cores;
};

struct CompiledFunction {
  enum Effort { Optimized, Reference };

  /// The code reads large weights in place, so the MLIR context must outlive
  /// it.
  static llvm::Expected<CompiledFunction>
  compile(mlir::ModuleOp lowered, const Prototype &prototype,
          const Target &target, const Runtime &runtime, Effort effort);

  Prototype prototype;
  std::shared_ptr<mlir::ExecutionEngine> engine;
  /// Takes the address of each lowered argument, and then of the results.
  void (*entry)(void **);
};

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_JIT_H
