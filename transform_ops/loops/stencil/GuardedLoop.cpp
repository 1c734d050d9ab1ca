#include "tenon/transform_ops/loops/stencil/GuardedLoop.h"

#include "tenon/analysis/index/IndexInterval.h"
#include "tenon/transform_ops/loops/reorder/Tighten.h"

using namespace mlir;

namespace tenon {

/// Without a limit, peeling each level of a nest would multiply its size.
constexpr size_t maxOps = 2048;

Verdict<Choice> GuardedLoop::choose(CountedLoop loop, const Options &) {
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
  size_t count = 0;
  loop->walk([&](Operation *) { ++count; });
  if (count > maxOps)
    return refuse("the loop has more than {0} ops", maxOps);
  return Choice{{loop}, {}};
}

} // namespace tenon
