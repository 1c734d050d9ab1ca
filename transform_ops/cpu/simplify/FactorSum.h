// Takes a factor that all terms of a contraction share out of the sum.

#ifndef TENON_TRANSFORM_OPS_CPU_SIMPLIFY_FACTORSUM_H
#define TENON_TRANSFORM_OPS_CPU_SIMPLIFY_FACTORSUM_H

#include "tenon/analysis/index/Contraction.h"
#include "tenon/transform_ops/cpu/simplify/LinalgRule.h"

namespace tenon::cpu {

/// On an op whose results are the reciprocals of a softmax's sums.
inline constexpr llvm::StringLiteral softmaxScaleName = "tenon.softmax_scale";

class FactorSum : public LinalgRule {
public:
  using LinalgRule::LinalgRule;

  struct Options {
    bool reassociate = false;
    void read(OptionReader &reader) { reader.read("reassociate", reassociate); }
  };
  struct Plan {
    mlir::linalg::LinalgOp contraction;
    /// The last op in the body of an input's producer, and its operand that
    /// stays.
    mlir::Operation *product;
    mlir::Value kept;
    /// The factors, and the one for each element of the result.
    mlir::Value factors;
    mlir::AffineMap map;
    /// If not 0, the factor changes after this many terms. `map` then has the
    /// contraction's loops, with the reduction counting those groups.
    int64_t groupSize = 0;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return isContraction(op) && op->getNumResults();
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void getFootprint(mlir::Operation *target, const Plan &plan,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint) {
    footprint.append({target, plan.product->getParentOp()});
  }
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_SIMPLIFY_FACTORSUM_H
