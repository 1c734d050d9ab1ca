// Rewrites that change what a linalg op reads and writes, but not its loops.

#ifndef TENON_TRANSFORM_OPS_CPU_SIMPLIFY_OPERANDS_H
#define TENON_TRANSFORM_OPS_CPU_SIMPLIFY_OPERANDS_H

#include "tenon/transform_ops/cpu/simplify/GenericForm.h"
#include "tenon/transform_ops/cpu/simplify/LinalgRule.h"

namespace tenon::cpu {

class FormRule : public LinalgRule {
public:
  using LinalgRule::LinalgRule;
  using Plan = GenericForm;

  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced) {
    rewriter.setInsertionPoint(plan.op);
    produced.add(0, plan.replace(rewriter));
  }
};

class FoldViews : public FormRule {
public:
  using FormRule::FormRule;

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
};

class DropUnusedResults : public FormRule {
public:
  using FormRule::FormRule;

  bool isCandidate(mlir::Operation *op, const Options &) {
    return llvm::isa<mlir::linalg::LinalgOp>(op) && op->getNumResults() > 1;
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_SIMPLIFY_OPERANDS_H
