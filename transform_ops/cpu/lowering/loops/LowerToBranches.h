// Lowers structured control flow to branches.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_LOOPS_LOWERTOBRANCHES_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_LOOPS_LOWERTOBRANCHES_H

#include "tenon/transform_ops/cpu/lowering/PatternRule.h"

namespace tenon {

class LowerToBranches : public PatternRule {
public:
  using PatternRule::PatternRule;

  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);

private:
  std::optional<mlir::FrozenRewritePatternSet> patterns;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_LOOPS_LOWERTOBRANCHES_H
