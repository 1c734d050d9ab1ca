#include "tenon/transform_ops/loops/schedule/Choice.h"

#include "tenon/analysis/memory/OverlapTest.h"
#include "tenon/transform_ops/loops/reorder/Parameters.h"

using namespace mlir;

namespace tenon {

constexpr int64_t maxSize = 4096;

std::optional<Refusal> checkWorthScheduling(Operation *op) {
  if (Verdict<CountedLoop> loop = CountedLoop::get(op); loop.isRefused())
    return loop.takeRefusal();
  for (Region *region = op->getParentRegion(); region;
       region = region->getParentRegion()) {
    Operation *test = region->getParentOp();
    if (region->getRegionNumber() == 1 &&
        (test->hasAttr(disjointAttrName) || test->hasAttr(smallBoundsAttrName)))
      return refuse("the loop runs only if a test has failed")
          .note(test, "this is the test");
  }
  return std::nullopt;
}

Choices findChoices(CountedLoop loop) {
  // An interchange takes the attribute inwards with its loop.
  for (;;) {
    auto ops = loop->getRegion(0).getOps();
    auto inner =
        llvm::find_if(ops, [](Operation &op) { return CountedLoop::is(&op); });
    if (inner == ops.end())
      return Choices(loop);
    loop = CountedLoop(&*inner);
  }
}

void takeSize(const Choices &choices, StringRef name,
              std::optional<int64_t> &size) {
  if (int64_t chosen = choices.getSize(name);
      !size && chosen && chosen <= maxSize)
    size = chosen;
}

void readSize(OptionReader &reader, StringRef name,
              std::optional<int64_t> &size) {
  reader.read(name, size);
  if (size && (*size < 1 || *size > maxSize))
    reader.reject(name, "must be from 1 to " + Twine(maxSize));
}

} // namespace tenon
