// Replaces quantized types with the integers that store them.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_USESTORAGETYPES_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_USESTORAGETYPES_H

#include "tenon/interfaces/Rule.h"

namespace tenon {

class UseStorageTypes : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    /// The ops that mention such a type.
    llvm::SmallVector<mlir::Operation *> ops;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  /// A nested module is a target of its own.
  void getFootprint(mlir::Operation *, const Plan &,
                    llvm::SmallVectorImpl<mlir::Operation *> &) {}
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);

private:
  /// The cast that stands for each module under `within`.
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> firstCasts;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_USESTORAGETYPES_H
