#ifndef TENON_TRANSFORM_OPS_LOOPS_UNROLL_UNROLL_H
#define TENON_TRANSFORM_OPS_LOOPS_UNROLL_UNROLL_H

#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/loops/unroll/IterationGroups.h"

namespace tenon {

/// Repeats the body of an `scf.for` or an `affine.for`.
class Unroll : public Rule {
public:
  using Rule::Rule;
  using Options = GroupOptions;
  using Plan = IterationGroups;

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_UNROLL_UNROLL_H
