#include "tenon/transform_ops/loops/schedule/SecondPass.h"

#include "mlir/IR/Builders.h"
#include "tenon/target/Processor.h"

using namespace mlir;

namespace tenon {

/// The second pass takes about a quarter of the time, so more would stall it.
constexpr int64_t rowsPerPrefetched = 4;

Verdict<Choice> SecondPass::choose(CountedLoop loop, const Options &) {
  Operation *sums = isInnermost(loop) ? loop->getPrevNode() : nullptr;
  while (sums && !sums->getNumRegions())
    sums = sums->getPrevNode();
  if (!sums || !isInnermost(sums) || loop->getNumResults() ||
      sums->getNumResults() < rowsPerPrefetched)
    return refuse("the target is not an innermost loop that follows one with "
                  "{0} or more sums",
                  rowsPerPrefetched)
        .neverApplies();
  Verdict<Processor> processor = findProcessor(loop);
  if (processor.isRefused())
    return processor.takeRefusal();

  Strides first(sums), second(loop);
  DenseSet<Value> large;
  for (const Strides::Reference &reference : first.getReferences())
    if (MemRefType type = reference.memref.getType();
        type.getRank() > 1 &&
        (!type.hasStaticShape() ||
         type.getNumElements() >
             processor->getLastCacheBytes() / first.getElementBytes()))
      large.insert(reference.memref);
  if (llvm::none_of(second.getReferences(), [&](const auto &reference) {
        return large.contains(reference.memref);
      }))
    return refuse("the two loops share no matrix that is too large for the "
                  "caches");
  return Choice{{loop},
                {Builder(loop).getI64IntegerAttr(sums->getNumResults() /
                                                 rowsPerPrefetched)}};
}

} // namespace tenon
