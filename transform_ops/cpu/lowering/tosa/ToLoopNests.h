// Turns softmax, and arithmetic on whole tensors, into `linalg.generic` ops.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_TOLOOPNESTS_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_TOLOOPNESTS_H

#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/cpu/lowering/tosa/Draft.h"

#include <memory>

namespace tenon {

/// A rule whose plan is a finished draft.
class DraftRule : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    std::shared_ptr<Draft> draft;
  };

  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &) {
    plan.draft->commit(rewriter);
  }
};

class LowerSoftmax : public DraftRule {
public:
  using DraftRule::DraftRule;

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
};

class LowerElementwise : public DraftRule {
public:
  using DraftRule::DraftRule;

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_TOLOOPNESTS_H
