// Rewrites that give a linalg op fewer loops.

#ifndef TENON_TRANSFORM_OPS_CPU_SIMPLIFY_RESHAPING_H
#define TENON_TRANSFORM_OPS_CPU_SIMPLIFY_RESHAPING_H

#include "tenon/transform_ops/cpu/simplify/LinalgRule.h"

namespace tenon::cpu {

class DropUnitDims : public LinalgRule {
public:
  using LinalgRule::LinalgRule;

  struct Plan {
    mlir::linalg::LinalgOp op;
    llvm::SmallBitVector unitLoops;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

class MergeRows : public LinalgRule {
public:
  using LinalgRule::LinalgRule;

  struct Plan {
    mlir::linalg::LinalgOp op;
    /// From the outermost to the innermost.
    llvm::SmallVector<mlir::AffineExpr> loops;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_SIMPLIFY_RESHAPING_H
