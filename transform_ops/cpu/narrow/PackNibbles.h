// Stores a constant weight of 4-bit values eight to a word.

#ifndef TENON_TRANSFORM_OPS_CPU_NARROW_PACKNIBBLES_H
#define TENON_TRANSFORM_OPS_CPU_NARROW_PACKNIBBLES_H

#include "tenon/analysis/index/Contraction.h"
#include "tenon/transform_ops/cpu/simplify/Evaluation.h"
#include "tenon/transform_ops/cpu/simplify/LinalgRule.h"

namespace tenon::cpu {

class PackNibbles : public LinalgRule {
public:
  using LinalgRule::LinalgRule;

  /// An op that starts to expand a weight.
  struct Expansion {
    mutable mlir::linalg::LinalgOp op;
    mlir::OpOperand *stored;
    /// The value in its body that has at most 16 values, from `least` up.
    mlir::Value nibble;
    int64_t least;
    /// The dimensions of its result that the contraction sums over.
    int64_t firstTerm, lastTerm;
    Evaluation evaluation;
  };
  struct Plan {
    llvm::SmallVector<Expansion, 0> expansions;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void getFootprint(mlir::Operation *target, const Plan &plan,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint) {
    footprint.push_back(target);
    for (const Expansion &expansion : plan.expansions)
      footprint.push_back(expansion.op);
  }
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_NARROW_PACKNIBBLES_H
