// The rule behind `transform.acme.use_mask` and its matcher twin.

#ifndef ACME_USEMASK_H
#define ACME_USEMASK_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "tenon/interfaces/Rule.h"

namespace acme {

class UseMask : public tenon::Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::arith::RemUIOp remainder;
    mlir::IntegerAttr mask;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return llvm::isa<mlir::arith::RemUIOp>(op);
  }

  tenon::Verdict<Plan> analyze(mlir::Operation *target, const Options &) {
    auto remainder = llvm::dyn_cast<mlir::arith::RemUIOp>(target);
    if (!remainder)
      return tenon::refuse("'{0}' is not an unsigned remainder",
                           target->getName());
    mlir::IntegerAttr divisor;
    if (!matchPattern(remainder.getRhs(), m_Constant(&divisor)) ||
        !divisor.getValue().isPowerOf2())
      return tenon::refuse("the divisor is not a constant power of two")
          .note(remainder.getRhs().getLoc(), "it is defined here");
    return Plan{remainder, mlir::IntegerAttr::get(divisor.getType(),
                                                  divisor.getValue() - 1)};
  }

  void commit(Plan &plan, mlir::RewriterBase &rewriter,
              tenon::Produced &produced) {
    rewriter.setInsertionPoint(plan.remainder);
    mlir::Value mask = mlir::arith::ConstantOp::create(
        rewriter, plan.remainder.getLoc(), plan.mask);
    produced.add(0, rewriter.replaceOpWithNewOp<mlir::arith::AndIOp>(
                        plan.remainder, plan.remainder.getLhs(), mask));
  }
};

} // namespace acme

#endif // ACME_USEMASK_H
