// Rewrites the tensor ops that have no direct form on buffers into ones that
// do.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_DECOMPOSE_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_DECOMPOSE_H

#include "tenon/interfaces/Rule.h"

namespace tenon {

class DecomposeTensorOp : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::Operation *op;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);

  void notifyOperationErased(mlir::Operation *op) override {
    accesses.erase(op);
  }

private:
  llvm::SmallVector<mlir::Operation *> getAccesses(mlir::Operation *global);

  /// The ml_program ops that name a global, found once for each module.
  llvm::DenseSet<mlir::Operation *> searchedModules, accesses;
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::Operation *>>
      accessesOfGlobal;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_DECOMPOSE_H
