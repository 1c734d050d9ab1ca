// Uses what is known about a softmax to make each of its steps cheaper.

#ifndef TENON_TRANSFORM_OPS_CPU_SIMPLIFY_RELAXSOFTMAX_H
#define TENON_TRANSFORM_OPS_CPU_SIMPLIFY_RELAXSOFTMAX_H

#include "mlir/Dialect/Math/IR/Math.h"
#include "tenon/transform_ops/cpu/simplify/LinalgRule.h"

namespace tenon::cpu {

class RelaxSoftmax : public LinalgRule {
public:
  using LinalgRule::LinalgRule;

  struct Options {
    bool reciprocal = false;
    void read(OptionReader &reader) { reader.read("reciprocal", reciprocal); }
  };
  struct Plan {
    mlir::math::ExpOp power;
    /// The op that combines the maximum, if it may pass over NaNs.
    mlir::Operation *maximum = nullptr;
    /// The division, and its divisor, if it becomes a product.
    mlir::Operation *division = nullptr;
    mlir::linalg::LinalgOp sum = nullptr;
    /// The op that takes the reciprocals of the sums, if there is one already.
    mlir::Operation *reciprocals = nullptr;
  };

  bool isCandidate(mlir::Operation *op, const Options &options) {
    return LinalgRule::isCandidate(op, options) &&
           !op->getRegion(0).getOps<mlir::math::ExpOp>().empty();
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_SIMPLIFY_RELAXSOFTMAX_H
