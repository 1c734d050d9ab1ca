// Guards a call or a return against a fault of MLIR's bufferization.

#ifndef TENON_TRANSFORM_OPS_CPU_MEMORY_COPYSTRIDEDVIEWS_H
#define TENON_TRANSFORM_OPS_CPU_MEMORY_COPYSTRIDEDVIEWS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "tenon/analysis/memory/StridedViews.h"
#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/utils/ContiguousCopy.h"

namespace tenon {

class CopyStridedViews : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    llvm::SmallVector<mlir::OpOperand *> views;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return llvm::isa<mlir::func::CallOp, mlir::func::ReturnOp>(op);
  }

  Verdict<Plan> analyze(mlir::Operation *target, const Options &options) {
    if (!isCandidate(target, options))
      return refuse("the target is not a func.call or a func.return")
          .neverApplies();
    if (!mayChange(target->getParentOp()))
      return refuse(
          "the op around the target is outside the interpreter's root");
    Plan plan;
    for (mlir::OpOperand &operand : target->getOpOperands())
      if (needsCopyToCross(operand.get()))
        plan.views.push_back(&operand);
    if (plan.views.empty())
      return refuse("no operand may be a slice with dynamic strides")
          .neverApplies();
    return plan;
  }

  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &) {
    for (mlir::OpOperand *view : plan.views) {
      rewriter.setInsertionPoint(view->getOwner());
      mlir::Value copy = createContiguousCopy(rewriter, view->get());
      rewriter.modifyOpInPlace(view->getOwner(), [&] { view->set(copy); });
    }
  }
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_MEMORY_COPYSTRIDEDVIEWS_H
