// What the lowerings of whole functions share.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_PATTERNRULE_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_PATTERNRULE_H

#include "mlir/Rewrite/FrozenRewritePatternSet.h"
#include "tenon/interfaces/Rule.h"

namespace tenon {

/// A rule that lowers one subject throughout a function.
class PatternRule : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::Operation *function;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
};

/// Applies `patterns` until none matches. It runs no folder, since some of
/// MLIR's change results and others crash, and it merges no blocks.
void applyWithoutFolding(mlir::Operation *function,
                         const mlir::FrozenRewritePatternSet &patterns);

/// Whether `op` belongs to a transform script that is kept with the payload.
bool isScript(mlir::Operation *op);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_PATTERNRULE_H
