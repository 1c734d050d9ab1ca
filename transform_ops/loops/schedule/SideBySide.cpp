#include "tenon/transform_ops/loops/schedule/SideBySide.h"

#include "tenon/target/Processor.h"
#include "tenon/transform_ops/loops/reorder/Band.h"
#include "tenon/transform_ops/loops/unroll/UnrollAndJam.h"
#include "tenon/transform_ops/loops/vectorize/Vectorize.h"

using namespace mlir;

namespace tenon {

/// Two adders with a latency of four cycles need this many separate sums.
constexpr int64_t chainsInFlight = 8;
/// More rows than this save few loads, and read too many streams at once.
constexpr int64_t sharingRows = 8;
/// These share a line of the cache, and each is a stream of stores.
constexpr int64_t transposedRows = 4;
/// Bounds the ops of a jammed loop, which should stay in the cache of decoded
/// instructions.
constexpr int64_t maxJammedOps = 256;
/// The processor overlaps shorter sums by itself.
constexpr uint64_t leastChainTrips = 17;
constexpr int64_t leastPairs = 16;
constexpr int64_t wavefrontRows = 16;
constexpr int64_t maxWavefrontSkew = 4;

/// Whether each iteration of an innermost loop waits for the one before, in a
/// way that vectors cannot take over.
static bool isChain(CountedLoop loop, Effects &effects) {
  for (unsigned position : llvm::seq(loop->getNumResults()))
    if (Reduction::find(loop, position, /*reassociate=*/false).isRefused())
      return true;
  std::optional<Dependence> found =
      DependenceAnalysis(effects).findBrokenBy({{loop, 2}}, Turn::Op);
  return found && found->cause == Dependence::Cause::SameElement;
}

void VectorSizes::Options::read(OptionReader &reader) {
  reader.read("outer", outer);
  readSize(reader, "vectors", vectors);
  readSize(reader, "lanes", lanes);
}

Verdict<Choice> VectorSizes::choose(CountedLoop loop, const Options &options) {
  if (CountedLoop::getHeight(loop, 3) != (options.outer ? 2 : 1))
    return refuse("the target is not a nest of {0}",
                  options.outer ? "two loops" : "one loop")
        .neverApplies();
  Strides strides(loop);
  if (strides.hasVectors())
    return refuse("the loop already works on vectors");
  if (strides.any(loop, Stride::Other) || !strides.any(loop, Stride::Unit))
    return refuse("the loop does not walk through adjacent elements")
        .neverApplies();
  Verdict<Processor> processor = findProcessor(loop);
  if (processor.isRefused())
    return processor.takeRefusal();
  // A stencil's vectors are not aligned, so wide ones straddle cache lines, and
  // its many loads leave no registers for a second one.
  bool isStencil =
      !options.outer && strides.hasWindow() && !strides.any(loop, Stride::None);
  int64_t bytes = isStencil ? processor->datapathBytes : processor->vectorBytes;
  int64_t lanes = options.lanes.value_or(
      std::max<int64_t>(bytes / strides.getElementBytes(), 1));
  if (!options.vectors && isShorterThan(loop, lanes))
    return refuse("the loop is shorter than a vector");

  // Two vectors share the work on the scalars, but make a longer tail.
  int64_t vectors =
      isStencil || isShorterThan(loop, leastPairs * 2 * lanes) ? 1 : 2;
  if (options.outer) {
    int64_t chains = 0;
    for (const CountedLoop &inner : findInnermost(loop))
      if (isChain(inner, effects))
        chains = std::max<int64_t>({chains, inner->getNumResults(), 1});
    if (chains == 0)
      return refuse("no inner loop waits for its own earlier iterations")
          .neverApplies();
    vectors = std::max<int64_t>(chainsInFlight / chains, 1);
    while (vectors > 1 && isShorterThan(loop, vectors * lanes))
      vectors /= 2;
  }
  Vectorize::Options vectorize;
  vectorize.sizes = {options.vectors.value_or(vectors) * lanes};
  Verdict<Vectorize::Plan> plan = ask<Vectorize>().analyze(loop, vectorize);
  if (plan.isRefused())
    return plan.takeRefusal();
  Builder b(loop->getContext());
  return Choice{{loop},
                {b.getI64ArrayAttr(vectorize.sizes),
                 b.getI64IntegerAttr(processor->vectorBytes / bytes)}};
}

/// How many iterations of `loop` the innermost loop `inner` should do at once.
static int64_t findRows(CountedLoop loop, CountedLoop inner, Effects &effects) {
  Strides strides(inner);
  auto anyMoves = [&](function_ref<bool(Stride, Stride)> test) {
    return inner->getParentOp() == loop &&
           llvm::any_of(strides.getReferences(), [&](const auto &reference) {
             return test(strides.get(reference, loop),
                         strides.get(reference, inner));
           });
  };
  auto isShared = [](Stride across, Stride along) {
    return across == Stride::None && along != Stride::None;
  };
  auto isTransposed = [](Stride across, Stride along) {
    return across == Stride::Unit && along == Stride::Other;
  };

  int64_t rows = 1;
  if (isChain(inner, effects))
    rows = std::max<int64_t>(
        chainsInFlight / std::max(inner->getNumResults(), 1u), 2);
  else if (anyMoves(isShared))
    rows = sharingRows;
  else if (anyMoves(isTransposed) &&
           !DependenceAnalysis(effects).findCarried(loop))
    rows = transposedRows;
  int64_t ops = 0;
  inner->walk([&](Operation *) { ++ops; });
  while (rows > 1 && (rows * ops > maxJammedOps || isShorterThan(loop, rows)))
    rows /= 2;
  return rows;
}

Verdict<Choice> JamFactor::choose(CountedLoop loop, const Options &options) {
  unsigned height = CountedLoop::getHeight(loop, 4);
  if (height != 2 && height != 3)
    return refuse("the target is not a nest of two or three loops")
        .neverApplies();
  if (Strides(loop).hasVectors())
    return refuse("the loop already works on vectors");
  SmallVector<std::pair<Operation *, int64_t>> wishes;
  for (const CountedLoop &inner : findInnermost(loop)) {
    Operation *parent = inner->getParentOp();
    if (parent != loop && CountedLoop::is(parent) &&
        !choose(CountedLoop(parent), options).isRefused())
      return refuse("an inner loop is the better one to jam");
    if (int64_t rows = findRows(loop, inner, effects); rows > 1)
      wishes.emplace_back(inner, rows);
  }
  if (wishes.empty())
    return refuse("the rows share no data, and no inner loop waits for itself");

  UnrollAndJam::Options jam;
  jam.factor = options.rows.value_or(
      *llvm::max_element(llvm::make_second_range(wishes)));
  Verdict<UnrollAndJam::Plan> plan = ask<UnrollAndJam>().analyze(loop, jam);
  if (plan.isRefused())
    return plan.takeRefusal();
  if (llvm::none_of(wishes, [&](const auto &wish) {
        return plan->jammed.contains(wish.first);
      }))
    return refuse("the loops that would gain have other bounds in each row");
  return Choice{{loop},
                {Builder(loop->getContext()).getI64IntegerAttr(*jam.factor)}};
}

Verdict<Choice> TriangleRows::choose(CountedLoop loop, const Options &options) {
  unsigned height = CountedLoop::getHeight(loop, 4);
  if (height != 2 && height != 3)
    return refuse("the target is not a nest of two or three loops")
        .neverApplies();
  if (Strides(loop).hasVectors())
    return refuse("the loop already works on vectors");
  int64_t rows = 1;
  for (const CountedLoop &inner : findInnermost(loop)) {
    SmallVector<CountedLoop> around = getLoopsOutwards(inner, 3);
    // Of two triangles, the outer one has the longer rectangles.
    if (height == 2 && around.size() == 3 && boundsFollow(loop, around.back()))
      return refuse("the target is itself the inner loop of a triangle");
    for (const CountedLoop &child : around)
      if (child->getParentOp() == loop && boundsFollow(child, loop) &&
          !isShorterThan(inner, leastChainTrips) && isChain(inner, effects))
        rows = std::max(rows, findRows(loop, inner, effects));
  }
  if (rows == 1 || isShorterThan(loop, rows * chainsInFlight))
    return refuse("the target is not a long triangle of loops that wait for "
                  "themselves")
        .neverApplies();
  return Choice{{loop},
                {Builder(loop->getContext())
                     .getI64ArrayAttr(options.rows.value_or(rows))}};
}

Verdict<Choice> Wavefront::choose(CountedLoop loop, const Options &options) {
  if (CountedLoop::getHeight(loop, 3) != 2 || loop->getNumResults())
    return refuse("the target is not a nest of two loops without results")
        .neverApplies();
  DependenceAnalysis dependences(effects);
  Statements statements(loop, dependences, effects);
  Verdict<Band> band = Band::find(loop, 2, statements);
  if (band.isRefused())
    return band.takeRefusal();
  CountedLoop inner = band->parts.front().loops.back();
  int64_t rows = options.rows.value_or(wavefrontRows);
  if (band->parts.size() > 1 || Strides(loop).hasVectors() ||
      isShorterThan(loop, 2) || isShorterThan(inner, rows) ||
      !isChain(inner, effects) ||
      !dependences.findBrokenBy({{loop, 2}}, Turn::Stretch))
    return refuse("the target is not a perfect nest whose rows wait both for "
                  "themselves and for later columns of the row before")
        .neverApplies();

  LinearForm row = dependences.getAlgebra().of(loop.getIndex());
  LinearForm column = dependences.getAlgebra().of(inner.getIndex());
  for (int64_t factor = 1; factor <= maxWavefrontSkew; ++factor) {
    // The points of a front are independent if they may run either way round.
    auto isLegal = [&](int64_t direction) {
      Moment moment{column + row * factor, row * direction};
      return !dependences.findReversed(loop,
                                       [&](Operation *) { return &moment; });
    };
    if (!isLegal(1) || !isLegal(-1))
      continue;
    Builder b(loop->getContext());
    return Choice{{loop},
                  {b.getI64IntegerAttr(factor), b.getI64ArrayAttr(rows)}};
  }
  return refuse("no skew of up to {0} makes the rows independent",
                maxWavefrontSkew);
}

} // namespace tenon
