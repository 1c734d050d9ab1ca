// Makes it safe to run a pass under a handle that a caller still holds.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_RELEASEHANDLES_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_RELEASEHANDLES_H

#include "tenon/interfaces/Rule.h"

namespace tenon {

/// The interpreter forgets the ops that it is told are erased. After this, the
/// ops in `scope` may be changed without the rewriter.
inline void releaseContents(mlir::Operation *scope,
                            mlir::RewriterBase &rewriter) {
  auto *listener = llvm::dyn_cast_if_present<mlir::RewriterBase::Listener>(
      rewriter.getListener());
  scope->walk([&](mlir::Operation *op) {
    if (listener && op != scope)
      listener->notifyOperationErased(op);
  });
}

class ReleaseHandles : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::Operation *scope;
  };

  Verdict<Plan> analyze(mlir::Operation *target, const Options &) {
    return Plan{target};
  }

  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced) {
    releaseContents(plan.scope, rewriter);
    produced.add(0, plan.scope);
  }
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_RELEASEHANDLES_H
