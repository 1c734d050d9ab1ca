#include "tenon/transform_ops/loops/stencil/GuardedLoop.h"

#include "tenon/analysis/index/IndexInterval.h"
#include "tenon/transform_ops/loops/reorder/Tighten.h"
#include "tenon/transform_ops/loops/stencil/Traffic.h"

using namespace mlir;

namespace tenon {

/// Without a limit, peeling each level of a nest would multiply its size.
constexpr size_t maxOps = 2048;

bool GuardedLoop::isCandidate(Operation *op, const Options &) {
  return CountedLoop::is(op);
}

Verdict<GuardedLoop::Plan> GuardedLoop::analyze(Operation *target,
                                                const Options &) {
  if (!CountedLoop::is(target))
    return refuse("the target is not an 'scf.for' or an 'affine.for'")
        .neverApplies();
  CountedLoop loop(target);
  IndexAlgebra algebra;
  auto isGuard = [&](Operation &op) {
    std::optional<SmallVector<LinearForm>> forms =
        readInequalities(&op, algebra);
    return forms && llvm::any_of(*forms, [&](const LinearForm &form) {
             return getFactor(form, loop.getIndex(), algebra) != 0;
           });
  };
  if (llvm::none_of(*loop.getBody(), isGuard))
    return refuse("no branch in the body tests the induction variable")
        .neverApplies();
  if (std::optional<Refusal> refusal = refuseFallback(target))
    return std::move(*refusal);
  size_t count = 0;
  target->walk([&](Operation *) { ++count; });
  if (count > maxOps)
    return refuse("the loop has more than {0} ops", maxOps);
  return Plan{};
}

} // namespace tenon
