#include "tenon/transform_ops/loops/stencil/AlignedRange.h"

#include "mlir/IR/Builders.h"
#include "tenon/analysis/dependence/Dependence.h"
#include "tenon/analysis/memory/OverlapTest.h"
#include "tenon/target/Processor.h"
#include "tenon/transform_ops/loops/stencil/Traffic.h"

using namespace mlir;

namespace tenon {

/// The single iterations are paid for by this many vectors each.
constexpr int64_t vectorsPerPeeled = 3;

/// The lane of the element that `stream` accesses where the induction variable
/// is 0, if that is the same in all rows.
static std::optional<int64_t> findLane(const Stream &stream, CountedLoop loop,
                                       int64_t lanes, IndexAlgebra &algebra) {
  std::optional<LinearForm> address =
      AccessedElements::of(stream.access, algebra).getAddress(algebra);
  if (!address)
    return std::nullopt;
  LinearForm start = *address - algebra.of(loop.getIndex());
  return algebra.mod(start, lanes).getConstant();
}

Verdict<Choice> AlignedRange::choose(CountedLoop loop, const Options &options) {
  if (!isInnermost(loop) || loop->getNumResults())
    return refuse("the target is not an innermost loop without 'iter_args'")
        .neverApplies();
  Verdict<Processor> processor = findProcessor(loop);
  if (processor.isRefused())
    return processor.takeRefusal();
  IndexAlgebra algebra;
  std::optional<InductionRange> range = algebra.getRange(loop.getIndex());
  std::optional<uint64_t> trips = inferTripCount(loop, algebra).exact;
  if (!range || range->step != 1 || range->lower.size() > 1 ||
      !range->lower[0].isConstant() || !trips || !llvm::isUInt<62>(*trips))
    return refuse("the loop must have constant bounds and a step of 1");
  Verdict<Traffic> traffic = Traffic::of(loop, effects, algebra);
  if (traffic.isRefused())
    return traffic.takeRefusal();
  int64_t widest = 1;
  for (const Stream &stream : traffic->streams)
    widest =
        std::max(widest, getElementBytes(stream.access.memref).value_or(1));
  int64_t lanes = options.lanes.value_or(
      std::max<int64_t>(processor->datapathBytes / widest, 1));

  // A store that straddles two vectors costs as much as two loads that do.
  SmallVector<int64_t> gains(lanes);
  for (const Stream &stream : traffic->streams)
    if (std::optional<int64_t> lane = findLane(stream, loop, lanes, algebra);
        lane && stream.stride == 1) {
      LinearForm ahead = algebra.mod((range->lower[0] + *lane) * -1, lanes);
      gains[*ahead.getConstant()] += stream.access.writes ? 2 : 1;
    }
  int64_t first = llvm::max_element(gains) - gains.begin();
  auto count = static_cast<int64_t>(*trips);
  int64_t last = llvm::mod(count - first, lanes);
  if (first == 0)
    return refuse("no other start lines up more accesses with the vectors")
        .neverApplies();
  if (count / lanes < vectorsPerPeeled * (first + last))
    return refuse("the loop is too short to pay for {0} single iterations",
                  first + last);
  if (std::optional<Dependence> found =
          DependenceAnalysis(effects).findCarried(loop))
    return found->refuse("one iteration depends on another");
  Builder builder(loop);
  return Choice{
      {loop},
      {builder.getI64IntegerAttr(first), builder.getI64IntegerAttr(last)}};
}

} // namespace tenon
