// What bufferization must know of a function beforehand.

#ifndef TENON_TRANSFORM_OPS_CPU_MEMORY_TENSORFUNCTION_H
#define TENON_TRANSFORM_OPS_CPU_MEMORY_TENSORFUNCTION_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tenon/interfaces/Rule.h"

namespace tenon {

/// Keeps bufferization from writing into a function's tensor arguments.
class ProtectArguments : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::FunctionOpInterface function;
    llvm::SmallVector<unsigned> arguments;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);
};

/// Whether MLIR's deallocation may run on a function once it is bufferized.
class CanDeallocate : public Rule {
public:
  using Rule::Rule;

  struct Plan {};

  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_MEMORY_TENSORFUNCTION_H
