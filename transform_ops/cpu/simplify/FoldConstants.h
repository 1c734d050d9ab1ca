// Computes at compile time a linalg op that reads only constants.

#ifndef TENON_TRANSFORM_OPS_CPU_SIMPLIFY_FOLDCONSTANTS_H
#define TENON_TRANSFORM_OPS_CPU_SIMPLIFY_FOLDCONSTANTS_H

#include "tenon/transform_ops/cpu/simplify/Evaluation.h"
#include "tenon/transform_ops/cpu/simplify/LinalgRule.h"

namespace tenon::cpu {

class FoldConstants : public LinalgRule {
public:
  using LinalgRule::LinalgRule;

  struct Options {
    int64_t maxOps = int64_t{1} << 27;
    void read(OptionReader &reader) { reader.read("max_ops", maxOps); }
  };
  struct Plan {
    mlir::linalg::LinalgOp op;
    Evaluation evaluation;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_SIMPLIFY_FOLDCONSTANTS_H
