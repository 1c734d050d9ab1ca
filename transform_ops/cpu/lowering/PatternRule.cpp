#include "tenon/transform_ops/cpu/lowering/PatternRule.h"

#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace tenon {

bool isScript(Operation *op) {
  return isa_and_present<transform::TransformDialect>(op->getDialect());
}

bool PatternRule::isCandidate(Operation *op, const Options &) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  return function && !function.isExternal() && !isScript(op) &&
         op->hasTrait<OpTrait::IsIsolatedFromAbove>();
}

Verdict<PatternRule::Plan> PatternRule::analyze(Operation *target,
                                                const Options &options) {
  if (!isCandidate(target, options))
    return refuse("the target is not a function with a body");
  return Plan{target};
}

void applyWithoutFolding(Operation *function,
                         const FrozenRewritePatternSet &patterns) {
  // What is left over is reported at the end of the lowering, by op and place.
  (void)applyPatternsGreedily(
      function, patterns,
      GreedyRewriteConfig()
          .enableFolding(false)
          .setUseTopDownTraversal()
          .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled));
}

} // namespace tenon
