#include "tenon/transform_ops/cpu/lowering/FlattenAllocaScope.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tenon/target/CacheLine.h"

using namespace mlir;

namespace tenon {

Verdict<FlattenAllocaScope::Plan> FlattenAllocaScope::analyze(Operation *target,
                                                              const Options &) {
  auto scope = dyn_cast<memref::AllocaScopeOp>(target);
  if (!scope)
    return refuse("the target is not a memref.alloca_scope");
  if (!mayChange(target->getParentOp()))
    return refuse("the op around the scope is outside the interpreter's root");
  Operation *around = target;
  for (StringRef name : {"omp.loop_nest", "omp.wsloop", "omp.parallel"}) {
    around = around->getParentOp();
    if (!around || around->getName().getStringRef() != name ||
        !mayChange(around))
      return Plan{scope, nullptr};
  }
  return Plan{scope, &around->getRegion(0).front()};
}

void FlattenAllocaScope::commit(Plan &plan, RewriterBase &rewriter,
                                Produced &) {
  Block &body = plan.scope.getBodyRegion().front();
  for (Operation &op : llvm::make_early_inc_range(body)) {
    auto buffer = dyn_cast<memref::AllocaOp>(op);
    if (!buffer || !plan.threadEntry || op.getNumOperands() > 0)
      continue;
    rewriter.moveOpBefore(buffer, plan.threadEntry, plan.threadEntry->begin());
    if (!buffer.getAlignment())
      rewriter.modifyOpInPlace(buffer,
                               [&] { buffer.setAlignment(cacheLineBytes); });
  }

  // A later lowering may put temporaries on the stack, so even a scope with no
  // alloca restores it.
  Location location = plan.scope.getLoc();
  rewriter.setInsertionPoint(plan.scope);
  Value top = LLVM::StackSaveOp::create(
      rewriter, location, LLVM::LLVMPointerType::get(rewriter.getContext()));
  Operation *restore = LLVM::StackRestoreOp::create(rewriter, location, top);
  Operation *end = body.getTerminator();
  rewriter.inlineBlockBefore(&body, restore);
  rewriter.replaceOp(plan.scope, end->getOperands());
  rewriter.eraseOp(end);
}

} // namespace tenon
