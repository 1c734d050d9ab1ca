#include "tenon/transform_ops/loops/schedule/LoopOrder.h"

#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "tenon/analysis/memory/OverlapTest.h"
#include "tenon/target/Processor.h"
#include "tenon/transform_ops/loops/reorder/Reorder.h"

using namespace mlir;

namespace tenon {

/// The most nests that share one test of overlap, by default.
constexpr int64_t defaultRunLength = 32;
/// A shorter loop fills no vector, and makes a poor innermost one.
constexpr uint64_t leastInnerTrips = 8;
constexpr uint64_t maxUnrolledOps = 512;
/// A row of a panel, which is enough work for each element of the other operand
/// that comes from beyond L2.
constexpr int64_t panelCacheLines = 6;
/// More rows than this would not stay in L1 together.
constexpr int64_t maxProductRows = 8;

Verdict<Choice> LoopRun::choose(CountedLoop loop, const Options &options) {
  for (Operation *op = loop->getParentOp(); op; op = op->getParentOp())
    if (isLoop(op))
      return refuse("the target is inside another loop");
  if (!ends.contains(loop)) {
    Operation *first = nullptr;
    int64_t length = 0;
    DenseSet<const void *> buffers;
    for (Operation &op : *loop->getBlock()) {
      if (!CountedLoop::is(&op)) {
        if (op.getNumRegions() || isa<CallOpInterface>(op))
          first = nullptr;
        continue;
      }
      DenseSet<const void *> own;
      for (const Access &access : collectAccesses(&op, effects))
        if (!access.buffer.isPrivate())
          own.insert(access.buffer.getKey());
      buffers.insert_range(own);
      if (!first || buffers.size() > maxTestedBuffers ||
          length == options.length.value_or(defaultRunLength)) {
        first = &op;
        length = 0;
        buffers = own;
      }
      ++length;
      ends[&op] = nullptr;
      ends[first] = &op;
    }
  }
  if (Operation *last = ends.lookup(loop))
    return Choice{{loop, last}, {}};
  return refuse("the target continues the run of an earlier loop");
}

/// The ops that `op` has once all its loops are unrolled. Nothing unless they
/// are all short.
static std::optional<uint64_t> countUnrolled(Operation *op) {
  uint64_t trips = 1, count = 0;
  if (isLoop(op))
    trips = inferTripCount(op).exact.value_or(leastInnerTrips);
  if (trips >= leastInnerTrips)
    return std::nullopt;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps()) {
      std::optional<uint64_t> more = countUnrolled(&nested);
      if (!more || (count += *more) * trips > maxUnrolledOps)
        return std::nullopt;
    }
  return count * trips + 1;
}

Verdict<Choice> ShortLoop::choose(CountedLoop loop, const Options &) {
  if (!CountedLoop::is(loop->getParentOp()) || !countUnrolled(loop))
    return refuse("the target is not an inner loop of few iterations and ops")
        .neverApplies();
  return Choice{{loop}, {}};
}

/// The positions in `loops`, which go outwards, of those that would be a better
/// innermost loop than the first. The best comes first.
static SmallVector<size_t> findBetterInnermost(ArrayRef<CountedLoop> loops,
                                               Strides &strides) {
  SmallVector<std::pair<unsigned, size_t>> costs;
  unsigned current = strides.getCost(loops.front());
  for (size_t position : llvm::seq<size_t>(1, loops.size())) {
    const CountedLoop &loop = loops[position];
    unsigned cost = strides.getCost(loop);
    // Only a stride through memory is worth an interchange.
    if (cost < current && !isShorterThan(loop, leastInnerTrips) &&
        strides.any(loop, Stride::Unit) &&
        strides.any(loops.front(), Stride::Other))
      costs.emplace_back(cost, position);
  }
  llvm::sort(costs);
  return llvm::to_vector(llvm::make_second_range(costs));
}

namespace {

struct Product {
  /// The positions of the columns, the rows and the depth among the loops.
  std::array<size_t, 3> roles;
  /// How many loads all rows share.
  int64_t sharedOperands;
  /// Whether the rows take turns in one temporary, for their results.
  bool reusesBuffer;
};

} // namespace

/// Whether the accesses are those of a matrix product: results that stay in
/// place along the depth, and an operand that all rows read.
static std::optional<Product> findProduct(ArrayRef<CountedLoop> loops,
                                          Strides &strides) {
  if (loops.size() < 3 || strides.hasVectors() || strides.countStores() == 0)
    return std::nullopt;
  std::array<size_t, 3> roles{0, 1, 2};
  do {
    int64_t shared = 0;
    bool reusesBuffer = false;
    auto fits = [&](const Strides::Reference &reference) {
      Stride column = strides.get(reference, loops[roles[0]]);
      Stride row = strides.get(reference, loops[roles[1]]);
      Stride depth = strides.get(reference, loops[roles[2]]);
      if (reference.writes) {
        reusesBuffer |= row == Stride::None;
        return column == Stride::Unit && depth == Stride::None &&
               (row != Stride::None || (roles[1] == 2 && reference.isLocal));
      }
      bool isShared = column != Stride::None && depth != Stride::None &&
                      row == Stride::None;
      shared += isShared;
      return isShared || column != Stride::Other;
    };
    if (llvm::all_of(strides.getReferences(), fits) && shared > 0 &&
        !isShorterThan(loops[roles[0]], leastInnerTrips) &&
        !isShorterThan(loops[roles[1]], leastInnerTrips))
      return Product{roles, shared, reusesBuffer};
  } while (std::next_permutation(roles.begin(), roles.end()));
  return std::nullopt;
}

Verdict<Choice> WorthDistributing::choose(CountedLoop loop, const Options &) {
  if (isInnermost(loop)) {
    Strides strides(loop);
    if (!strides.hasVectors() &&
        (strides.anyStore(loop, Stride::Unit) ||
         strides.anyStore(loop, Stride::Other)) &&
        (strides.anyStore(loop, Stride::None) || loop->getNumResults()))
      return Choice{{loop}, {}};
    return refuse("no reduction keeps another statement from being vectorized")
        .neverApplies();
  }
  if (CountedLoop::getHeight(loop, Band::maxDepth + 1) > Band::maxDepth)
    return refuse("the nest has more than {0} levels", Band::maxDepth);
  for (const CountedLoop &inner : findInnermost(loop)) {
    SmallVector<CountedLoop> loops = getLoopsOutwards(inner, Band::maxDepth);
    size_t own =
        llvm::find_if(loops,
                      [&](CountedLoop other) {
                        return other.getOperation() == loop.getOperation();
                      }) -
        loops.begin();
    Strides strides(inner);
    if (own == loops.size() || strides.hasVectors())
      continue;
    SmallVector<size_t> better = findBetterInnermost(loops, strides);
    std::optional<Product> product =
        own < 3 ? findProduct(loops, strides) : std::nullopt;
    if (product && product->reusesBuffer && own == 2)
      return Choice{{loop, loop}, {}};
    if (product || (!better.empty() && better.front() >= own))
      return Choice{{loop}, {}};
  }
  return refuse("no inner loop would gain by moving past the target")
      .neverApplies();
}

static bool isLegal(Reorder &&rule, CountedLoop outer,
                    const Reorder::Schedule &schedule) {
  Verdict<Reorder::Plan> plan = rule.plan(outer, schedule);
  return !plan.isRefused() && plan->band.parts.size() == 1;
}

Verdict<Choice> LoopOrder::choose(CountedLoop loop, const Options &) {
  if (!isInnermost(loop))
    return refuse("the target is not an innermost loop").neverApplies();
  SmallVector<CountedLoop> loops = getLoopsOutwards(loop, Band::maxDepth);
  Strides strides(loop);
  if (strides.hasVectors())
    return refuse("the loop already works on vectors");
  for (size_t position : findBetterInnermost(loops, strides)) {
    Reorder::Schedule schedule;
    schedule.sizes.assign(position + 1, 0);
    llvm::append_range(schedule.order, llvm::seq<int64_t>(1, position + 1));
    schedule.order.push_back(0);
    if (isLegal(ask<Reorder>(), loops[position], schedule))
      return Choice{
          {loops[position]},
          {Builder(loop->getContext()).getI64ArrayAttr(schedule.order)}};
  }
  return refuse("no loop that may become the innermost has better strides")
      .neverApplies();
}

void ProductTiles::Options::read(OptionReader &reader) {
  readSize(reader, "rows", rows);
  readSize(reader, "vectors", vectors);
  readSize(reader, "columns", columns);
  readSize(reader, "depth", depth);
}

Verdict<Choice> ProductTiles::choose(CountedLoop loop, const Options &options) {
  if (CountedLoop::getHeight(loop, 4) != 3)
    return refuse("the target is not a nest of three loops").neverApplies();
  SmallVector<CountedLoop> inner = findInnermost(loop);
  SmallVector<CountedLoop> loops;
  if (inner.size() == 1)
    loops = getLoopsOutwards(inner.front(), 3);
  Strides strides(loop);
  std::optional<Product> product = findProduct(loops, strides);
  if (!product || product->reusesBuffer)
    return refuse("the accesses are not those of a matrix product");
  Reorder::Schedule schedule{{2, 2, 2}, {}};
  for (size_t position : product->roles)
    schedule.order.push_back(2 - position);
  if (!isLegal(ask<Reorder>(), loop, schedule))
    return refuse("the nest is not perfect, or may not be tiled");
  Verdict<Processor> processor = findProcessor(loop);
  if (processor.isRefused())
    return processor.takeRefusal();

  // Each result needs a register, as do the vectors of the shared operand, one
  // row's factor and one product.
  int64_t stores = strides.countStores(), bytes = strides.getElementBytes();
  int64_t vectors = options.vectors.value_or(processor->vectorRegisters / 8);
  int64_t rows = options.rows.value_or(std::clamp<int64_t>(
      (processor->vectorRegisters - 2 - vectors * product->sharedOperands) /
          (vectors * stores),
      1, maxProductRows));
  // Where the units split a wider vector, its broadcasts take their time too.
  int64_t lanes = std::max<int64_t>(processor->datapathBytes / bytes, 1);
  int64_t columns =
      llvm::alignTo(options.columns.value_or(panelCacheLines *
                                             processor->cacheLineBytes / bytes),
                    vectors * lanes);
  // The panels take at most half of L2.
  int64_t depth = std::max<int64_t>(
      processor->l2Bytes / 2 / (columns * bytes * product->sharedOperands), 1);
  if (std::optional<uint64_t> trips =
          loops[product->roles[2]].getTripCount().max;
      trips && *trips)
    depth = llvm::divideCeil(*trips, llvm::divideCeil(*trips, depth));

  Builder b(loop->getContext());
  return Choice{{loop},
                {b.getI64ArrayAttr(schedule.order),
                 b.getI64ArrayAttr({columns, 0, options.depth.value_or(depth)}),
                 b.getI64IntegerAttr(rows), b.getI64IntegerAttr(vectors),
                 b.getI64IntegerAttr(lanes)}};
}

} // namespace tenon
