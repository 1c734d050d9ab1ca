// Rewrites that change where a reduction of narrow floats is widened.

#ifndef TENON_TRANSFORM_OPS_CPU_NARROW_CONVERSIONS_H
#define TENON_TRANSFORM_OPS_CPU_NARROW_CONVERSIONS_H

#include "tenon/analysis/index/Contraction.h"
#include "tenon/transform_ops/cpu/nest/Combiner.h"
#include "tenon/transform_ops/cpu/simplify/LinalgRule.h"

namespace tenon::cpu {

class WidenSum : public LinalgRule {
public:
  using LinalgRule::LinalgRule;

  struct Options {
    bool extraPrecision = false;
    void read(OptionReader &reader) {
      reader.read("extra_precision", extraPrecision);
    }
  };
  struct Plan {
    mlir::linalg::LinalgOp op;
    Combiner sum;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

class HoistConversions : public LinalgRule {
public:
  using LinalgRule::LinalgRule;

  struct Plan {
    mlir::linalg::LinalgOp op;
    /// For each input, the op that converts it, or null.
    llvm::SmallVector<mlir::Operation *> conversions;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_NARROW_CONVERSIONS_H
