#include "tenon/transform_ops/loops/parallel/Workload.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "tenon/analysis/index/Scenario.h"
#include "tenon/transform_ops/loops/common/Reduction.h"

#include <cmath>

using namespace mlir;

namespace tenon {

/// A greater bound comes from the width of a type, and says nothing.
constexpr uint64_t maxCredibleIterations = uint64_t(1) << 30;
constexpr double guessedOpsOfCall = 32;
constexpr unsigned maxDepth = 16;

static std::optional<double> countIterations(Operation *loop,
                                             IndexAlgebra &algebra) {
  TripCount count = inferTripCount(loop, algebra);
  if (count.exact || (count.max && *count.max <= maxCredibleIterations))
    return count.exact ? *count.exact : *count.max;
  return std::nullopt;
}

/// The bounds of the loops around `loop` may allow fewer than its own do, as at
/// the edge of a tile.
static std::optional<double> boundIterations(CountedLoop loop,
                                             IndexAlgebra &algebra) {
  std::optional<double> count = countIterations(loop, algebra);
  std::optional<InductionRange> range = algebra.getRange(loop.getIndex());
  if (!range || !range->step)
    return count;
  Scenario scenario(algebra);
  Scenario::Execution once = scenario.addExecution(nullptr);
  std::optional<LinearForm::Number> span = scenario.findGreatest(
      scenario.at(once, algebra.of(loop.getIndex()) - range->lower.front()));
  if (!span || *span < 0 || *span > int64_t(maxCredibleIterations))
    return count;
  int64_t most = int64_t(*span) / *range->step + 1;
  return std::min(static_cast<double>(most), count.value_or(HUGE_VAL));
}

namespace {

class Counter {
public:
  explicit Counter(CountedLoop loop) { differing.insert(loop.getIndex()); }

  double countOps(Region &region, unsigned depth);

  IndexAlgebra algebra;
  bool isUneven = false;

private:
  double countRepeats(Operation *op, bool readsDiffering);

  /// The values that depend on the loop's iteration.
  DenseSet<Value> differing;
  size_t loopCount = 0;
};

} // namespace

/// How often `op` runs its region, or else repeats its work.
double Counter::countRepeats(Operation *op, bool readsDiffering) {
  if (isa<CallOpInterface>(op))
    return guessedOpsOfCall;
  if (auto nest = dyn_cast<linalg::LinalgOp>(op)) {
    double points = 1;
    for (int64_t size : nest.getStaticLoopRanges())
      points *=
          ShapedType::isDynamic(size) ? Workload::guessedIterations : size;
    return points;
  }
  if (!isLoop(op))
    return 1;
  ++loopCount;
  isUneven |= !isa<CountedLoopOpInterface>(op) ||
              (readsDiffering && !inferTripCount(op, algebra).ifEntered);
  return countIterations(op, algebra).value_or(Workload::guessedIterations);
}

/// A branch counts as its longest arm.
double Counter::countOps(Region &region, unsigned depth) {
  double count = 0;
  for (Operation &op : region.getOps()) {
    if (op.hasTrait<OpTrait::ConstantLike>())
      continue;
    bool readsDiffering = llvm::any_of(
        CountedLoop::is(&op) ? CountedLoop(&op).getControls()
                             : ValueRange(op.getOperands()),
        [&](Value operand) { return differing.contains(operand); });
    if (readsDiffering)
      differing.insert_range(op.getResults());
    size_t loopsBefore = loopCount;
    double longest = 1;
    for (Region &inner : op.getRegions()) {
      if (readsDiffering)
        differing.insert_range(inner.getArguments());
      if (depth < maxDepth)
        longest = std::max(longest, countOps(inner, depth + 1));
    }
    isUneven |= isBranch(&op) && readsDiffering && loopCount > loopsBefore;
    count += countRepeats(&op, readsDiffering) * longest;
  }
  return count;
}

Workload Workload::of(CountedLoop loop) {
  Counter counter(loop);
  double ops = counter.countOps(loop->getRegion(0), 0);
  return {boundIterations(loop, counter.algebra), ops, counter.isUneven};
}

} // namespace tenon
