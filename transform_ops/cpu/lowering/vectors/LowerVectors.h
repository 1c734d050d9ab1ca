// Lowers vector ops to those that LLVM has.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_VECTORS_LOWERVECTORS_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_VECTORS_LOWERVECTORS_H

#include "tenon/transform_ops/cpu/lowering/PatternRule.h"

namespace tenon {

class LowerVectors : public PatternRule {
public:
  using PatternRule::PatternRule;

  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);

private:
  llvm::SmallVector<mlir::FrozenRewritePatternSet> stages;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_VECTORS_LOWERVECTORS_H
