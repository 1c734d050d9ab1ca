// Turns one TOSA op into linalg, tensor, scf and arith ops.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_LOWERTOSA_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_LOWERTOSA_H

#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/cpu/lowering/tosa/Draft.h"

#include <memory>

namespace tenon {

/// It calls no folder and no pattern of TOSA's: several give wrong values.
class LowerTosa : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    /// For a read or a write of a variable, this is the variable.
    mlir::Operation *op;
    /// Null for ops with regions, variables and shapes.
    std::shared_ptr<Draft> draft;
  };

  /// Producers come first, so that their consumers learn their sizes.
  static constexpr mlir::WalkOrder walkOrder = mlir::WalkOrder::PreOrder;

  bool isCandidate(mlir::Operation *op, const Options &);
  /// Regions are moved, not copied, so targets may nest.
  void getFootprint(mlir::Operation *, const Plan &,
                    llvm::SmallVectorImpl<mlir::Operation *> &) {}
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);

private:
  struct Variable {
    mlir::Operation *declaration = nullptr;
    llvm::SmallVector<mlir::Operation *> accesses;
  };

  /// The variable that `op` declares, reads or writes.
  Variable findVariable(mlir::Operation *op);
  Verdict<Plan> analyzeVariable(mlir::Operation *target);
  void commitVariable(mlir::Operation *op, mlir::RewriterBase &rewriter);

  /// By symbol table, then by name.
  llvm::DenseMap<mlir::Operation *, llvm::DenseMap<mlir::Attribute, Variable>>
      variables;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_LOWERTOSA_H
