#ifndef TENON_TRANSFORM_OPS_LOOPS_FUSION_ABSORBNEIGHBORS_H
#define TENON_TRANSFORM_OPS_LOOPS_FUSION_ABSORBNEIGHBORS_H

#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/loops/fusion/Span.h"

namespace tenon {

/// Moves the ops around an inner loop into its first and its last iteration.
class AbsorbNeighbors : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    CountedLoop loop;
    /// If the loop may be empty, a second upper edge gives it one iteration.
    Span span;
    llvm::SmallVector<mlir::Operation *> before = {}, after = {};
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void getFootprint(mlir::Operation *target, const Plan &,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint) {
    footprint.push_back(target->getParentOp());
  }
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_FUSION_ABSORBNEIGHBORS_H
