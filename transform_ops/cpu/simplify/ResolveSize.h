// Answers `tensor.dim` from what gave the tensor its size.

#ifndef TENON_TRANSFORM_OPS_CPU_SIMPLIFY_RESOLVESIZE_H
#define TENON_TRANSFORM_OPS_CPU_SIMPLIFY_RESOLVESIZE_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"

namespace tenon::cpu {

class ResolveSize : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::tensor::DimOp query;
    IndexSpace space;
    mlir::AffineExpr size;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return llvm::isa<mlir::tensor::DimOp>(op) &&
           op->getOperand(0).getDefiningOp();
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &) {
    auto query = llvm::dyn_cast<mlir::tensor::DimOp>(target);
    if (!query)
      return refuse("the target is not a tensor.dim").neverApplies();
    Plan plan{query, IndexSpace(target->getContext()), nullptr};
    plan.size = findSizeWithoutSource(query, plan.space);
    if (!plan.size)
      return refuse("the tensor's producer does not tell that size");
    return plan;
  }
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &) {
    rewriter.setInsertionPoint(plan.query);
    rewriter.replaceOp(
        plan.query,
        plan.space.buildValue(rewriter, plan.query.getLoc(), plan.size));
  }
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_SIMPLIFY_RESOLVESIZE_H
