// Folds, merges and erases, by a short list of rules that are known to be
// right.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_CLEANUP_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_CLEANUP_H

#include "tenon/interfaces/Rule.h"

namespace tenon {

class CleanUp : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::Operation *scope;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_CLEANUP_H
