// Lowers linalg, affine and most memref ops to loops, loads and stores.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_LOOPS_LOWERTOLOOPS_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_LOOPS_LOWERTOLOOPS_H

#include "tenon/transform_ops/cpu/lowering/PatternRule.h"

namespace tenon {

class LowerToLoops : public PatternRule {
public:
  using PatternRule::PatternRule;

  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);

private:
  std::optional<mlir::FrozenRewritePatternSet> views, loops;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_LOOPS_LOWERTOLOOPS_H
