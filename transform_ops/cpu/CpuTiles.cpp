#include "tenon/transform_ops/cpu/CpuTiles.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "tenon/target/Processor.h"
#include "tenon/transform_ops/cpu/Tiling.h"

#include <numeric>

using namespace mlir;

namespace tenon {
namespace {

/// A chain's sizes, with a long loop for each dynamic one.
struct Shape {
  int64_t batches = 1, rows = 1, columns, depth;
  /// Of the sums, and of the wider of those and the weight.
  int64_t elementBytes, weightBytes;
  int64_t panelWidth = 0;
  /// Whether there may be too few rows to hide the packing of a weight.
  bool mayBeShort;
  bool isTransposed;
};

} // namespace

constexpr int maxReshapes = 4;
constexpr int64_t longLoop = 1 << 14;
/// More rows than a cache has ways evict each other when their stride is a
/// power of two.
constexpr int64_t maxTileRows = 8;
/// A wide tile needs some of those ways for its weight.
constexpr int64_t maxWideTileRows = 6;
/// Enough blocks to share out evenly among a few threads.
constexpr int64_t wantedBlocks = 16;
/// Wider tiles need more of a weight per cycle than L2 gives.
constexpr int64_t maxTileVectors = 4;
/// Two FMA units with a latency of four cycles, and one sum to spare.
constexpr int64_t sumsInFlight = 9;
/// Loads run beside the FMAs, so they only break ties.
constexpr double loadTime = 0.2;
/// Once loading a panel is hidden, what counts is how fast L2 gives it again.
constexpr double tallWeightLoads = 2.5;
/// So few rows wait for memory, which gives several streams faster than one.
constexpr int64_t fewRows = 2;
constexpr int64_t maxStreams = 4;
constexpr int64_t maxRowVectors = 8;
/// More rows repay the packing of a weight.
constexpr int64_t mostSweptRows = 8;
constexpr int64_t minBlockRows = 24;
constexpr int64_t rowsToHideLoading = 132;
constexpr int64_t rowsToHidePacking = 384;
/// Rows of a weight may all fall into one set of an eight-way cache.
constexpr int64_t sweptDepth = 8;
/// Rows that are a multiple of this apart share a few of a cache's sets.
constexpr int64_t collidingStride = 2048;
/// The run of each row that a wide block copies.
constexpr int64_t wideRunBytes = 1024;

void CpuTiles::Options::read(OptionReader &reader) {
  reader.read("triple", triple);
  reader.read("cpu", cpu);
  int64_t l1Kib = 0, l2Kib = 0;
  readSizes(reader, "cache_kib", {&l1Kib, &l2Kib});
  l1Bytes = l1Kib * 1024;
  l2Bytes = l2Kib * 1024;
  readSizes(reader, "register_tile", {&tile.rows, &tile.columns, &tile.lanes});
  block.read(reader);
  reader.read("always_pack", alwaysPack);
}

static Shape measure(const Chain &chain) {
  const Step &deepest = chain.getDeepest();
  auto getSize = [&](Axis axis) {
    int64_t size = chain.getStaticSize(deepest, axis);
    return ShapedType::isDynamic(size) ? longLoop
                                       : std::clamp<int64_t>(size, 1, 1 << 24);
  };
  Shape shape;
  shape.columns = getSize(chain.getColumnAxis());
  shape.depth = getSize(depthAxis);
  for (Axis axis : llvm::seq(chain.getColumnAxis())) {
    if (axis == chain.rowAxis)
      shape.rows = getSize(axis);
    else
      shape.batches = std::min(shape.batches * getSize(axis), longLoop);
  }
  shape.elementBytes = deepest.getElementType().getIntOrFloatBitWidth() / 8;
  shape.weightBytes = shape.elementBytes;
  if (std::optional<unsigned> weight = chain.findPanelOperand(deepest)) {
    Type element = getElementTypeOrSelf(deepest.operands[*weight].value);
    shape.weightBytes = std::max<int64_t>(shape.weightBytes,
                                          element.getIntOrFloatBitWidth() / 8);
  }
  shape.isTransposed = chain.hasTransposedWeight(deepest);
  shape.panelWidth = chain.panelWidth;
  shape.mayBeShort = shape.rows < 2 * rowsToHideLoading ||
                     ShapedType::isDynamic(chain.getStaticRows());
  return shape;
}

/// Whether the rows fill several blocks.
static bool isTall(const Shape &shape) {
  return shape.rows > 2 * rowsToHideLoading;
}

/// The largest piece of at most `most` that splits `total` into equal pieces.
static int64_t splitEvenly(int64_t total, int64_t most) {
  return llvm::divideCeil(total,
                          llvm::divideCeil(total, std::max<int64_t>(most, 1)));
}

/// The same, for an even number of pieces, which two threads can share.
static int64_t splitInPairs(int64_t total, int64_t most) {
  return splitEvenly(llvm::divideCeil(total, 2), most);
}

/// The time of one step of the reduction over the whole result, in FMAs.
static double estimateTime(const Shape &shape, const RegisterTile &tile) {
  auto timeTile = [&](int64_t rows, int64_t vectors) {
    return std::max(rows * vectors, sumsInFlight) +
           loadTime * (rows + (isTall(shape) ? tallWeightLoads : 1) * vectors);
  };
  // The rows are shared out evenly among a panel's tiles.
  auto timePanel = [&](int64_t vectors) {
    int64_t tiles = llvm::divideCeil(shape.rows, tile.rows);
    int64_t least = shape.rows / tiles, larger = shape.rows % tiles;
    return larger * timeTile(least + 1, vectors) +
           (tiles - larger) * timeTile(least, vectors);
  };
  int64_t vectors = llvm::divideCeil(shape.columns, tile.lanes);
  int64_t width = tile.columns / tile.lanes;
  int64_t whole = vectors / width, rest = vectors % width;
  return whole * timePanel(width) + (rest ? timePanel(rest) : 0);
}

/// The panels that one tile reads side by side.
static int64_t countPanels(const Shape &shape, const Processor &processor,
                           int64_t lanes) {
  if (shape.rows > fewRows || shape.isTransposed)
    return 1;
  // One row takes its weight straight from memory, and more need registers.
  int64_t vectors = shape.rows == 1
                        ? maxRowVectors
                        : (processor.vectorRegisters - 1) / (shape.rows + 1);
  return std::clamp<int64_t>(
      vectors * lanes / shape.panelWidth, 1,
      std::min(maxStreams,
               llvm::divideCeilSigned(shape.columns, shape.panelWidth)));
}

static RegisterTile chooseTile(const Shape &shape, const Processor &processor,
                               RegisterTile given) {
  if (!given.lanes) {
    given.lanes = std::min<int64_t>(processor.vectorBytes / shape.elementBytes,
                                    llvm::PowerOf2Ceil(shape.columns));
    given.lanes = std::gcd(given.lanes,
                           shape.panelWidth ? shape.panelWidth : given.columns);
  }
  if (shape.panelWidth && (!given.columns || given.columns % shape.panelWidth))
    given.columns =
        shape.panelWidth * countPanels(shape, processor, given.lanes);
  // With the registers for it, one tile takes all the rows, and the weight is
  // read once.
  bool isOnePass = shape.rows > 6 && shape.rows <= maxTileRows &&
                   processor.vectorRegisters >= 32;
  int64_t mostVectors =
      std::min<int64_t>(isOnePass ? 2 : maxTileVectors,
                        llvm::divideCeil(shape.columns, given.lanes));

  std::optional<RegisterTile> best;
  for (int64_t width : llvm::seq_inclusive<int64_t>(1, mostVectors)) {
    RegisterTile tile = given;
    tile.columns = given.columns ? given.columns : width * given.lanes;
    int64_t vectors = llvm::divideCeil(tile.columns, tile.lanes);
    // The weight's vectors and one element of a row need registers too.
    int64_t fitting = (processor.vectorRegisters - 1) / vectors - 1;
    int64_t mostRows = std::clamp<int64_t>(
        fitting, 1,
        std::min(shape.rows, vectors > 2 ? maxWideTileRows : maxTileRows));
    for (int64_t rows : llvm::seq_inclusive<int64_t>(1, mostRows)) {
      tile.rows = given.rows ? given.rows : rows;
      if (!best || estimateTime(shape, tile) <= estimateTime(shape, *best))
        best = tile;
    }
  }
  return *best;
}

namespace {

enum class WeightUse {
  /// It lies in panels already, or is small.
  InPlace,
  /// It is copied into panels at run time.
  Packed,
  /// It is copied in blocks that are several tiles wide.
  PackedWide,
  /// A few of its rows at a time are read from end to end.
  Swept,
};

} // namespace

static WeightUse chooseWeightUse(const Chain &chain, const Shape &shape,
                                 const RegisterTile &tile,
                                 const Processor &processor, bool alwaysPack) {
  std::optional<unsigned> position = chain.findPanelOperand(chain.getDeepest());
  if (!position)
    return WeightUse::InPlace;
  if (alwaysPack || shape.isTransposed)
    return WeightUse::Packed;
  if (chain.getDeepest().operands[*position].has(inPanelAxis) ||
      shape.columns <= tile.columns ||
      shape.depth * shape.columns * shape.elementBytes <= processor.l1Bytes)
    return WeightUse::InPlace;
  // Colliding rows are slow to copy a line at a time.
  if (shape.rows > mostSweptRows)
    return !shape.panelWidth && shape.mayBeShort &&
                   shape.columns * shape.elementBytes % collidingStride == 0
               ? WeightUse::PackedWide
               : WeightUse::Packed;
  return shape.panelWidth || shape.columns <= 2 * tile.columns
             ? WeightUse::InPlace
             : WeightUse::Swept;
}

static CacheBlock chooseBlock(const Shape &shape, const RegisterTile &tile,
                              const Processor &processor, WeightUse use) {
  // The piece of the panel that is being read and the next one share L2 with
  // the rows.
  int64_t pieceBytes = std::min<int64_t>(processor.l2Bytes / 4, 256 << 10);
  if (use == WeightUse::Swept) {
    // The partial sums stay in L2.
    int64_t fitting = pieceBytes / 2 / (shape.rows * shape.elementBytes);
    int64_t columns = splitInPairs(shape.columns, fitting);
    return {shape.rows, columns, sweptDepth};
  }
  if (use == WeightUse::PackedWide)
    return {rowsToHidePacking,
            splitInPairs(shape.columns, wideRunBytes / shape.weightBytes),
            std::max<int64_t>(pieceBytes / wideRunBytes, 1)};
  CacheBlock block;
  if (use == WeightUse::Packed || shape.rows > tile.rows)
    block.depth = llvm::alignTo(
        splitEvenly(shape.depth,
                    pieceBytes / (tile.columns * shape.weightBytes)),
        16);

  // Rows that fit in L2 are read from there for every panel. Short of enough
  // rows to hide the loading of a panel, they are streamed instead.
  int64_t fitting = processor.l2Bytes / 2 / (shape.depth * shape.elementBytes);
  int64_t least =
      use == WeightUse::Packed ? rowsToHidePacking : rowsToHideLoading;
  int64_t most = least + rowsToHideLoading;
  int64_t rows = isTall(shape) ? most : std::clamp(fitting, least, most);
  int64_t otherBlocks =
      shape.batches * llvm::divideCeil(shape.columns, tile.columns);
  int64_t shared =
      llvm::divideCeil(shape.rows, llvm::divideCeil(wantedBlocks, otherBlocks));
  block.rows = std::min(rows, std::max(shared, minBlockRows));
  return block;
}

static int64_t choosePanelWidth(const Shape &shape, const RegisterTile &tile) {
  int64_t line = std::max(cacheLineBytes / shape.elementBytes, tile.lanes);
  return shape.rows <= fewRows && line % tile.lanes == 0
             ? std::min(tile.columns, line)
             : tile.columns;
}

static void chooseForFewRows(const Chain &chain, Shape shape,
                             const Processor &processor, CpuTiles::Plan &plan) {
  // On the panels that suit many rows, only one row is too slow.
  shape.rows = shape.panelWidth ? 1 : fewRows;
  plan.fewRowsTile = chooseTile(shape, processor, {0, 0, plan.tile.lanes});
  WeightUse use = chooseWeightUse(chain, shape, plan.fewRowsTile, processor,
                                  /*alwaysPack=*/false);
  if (use == WeightUse::Swept) {
    shape.rows = mostSweptRows;
    plan.fewRowsTile = chooseTile(shape, processor, {0, 0, plan.tile.lanes});
  }
  plan.fewRowsBlock = chooseBlock(shape, plan.fewRowsTile, processor, use);
  plan.fewRowsBlock.rows = shape.rows;
}

Verdict<CpuTiles::Plan> CpuTiles::analyze(Operation *target,
                                          const Options &options) {
  Verdict<Chain> chain = findChain(target);
  if (chain.isRefused())
    return chain.takeRefusal();
  Verdict<Processor> processor =
      findProcessor(target, options.triple, options.cpu);
  if (processor.isRefused())
    return processor.takeRefusal();
  if (options.l1Bytes)
    processor->l1Bytes = options.l1Bytes;
  if (options.l2Bytes)
    processor->l2Bytes = options.l2Bytes;

  Shape shape = measure(*chain);
  Plan plan;
  plan.context = target->getContext();
  plan.tile = chooseTile(shape, *processor, options.tile);
  if (plan.tile.rows * plan.tile.columns >
      RegisterTile::maxVectors * plan.tile.lanes)
    return refuse("a register tile of {0} by {1} would be too large",
                  plan.tile.rows, plan.tile.columns);
  WeightUse use =
      chooseWeightUse(*chain, shape, plan.tile, *processor, options.alwaysPack);
  plan.pack = use == WeightUse::Packed || use == WeightUse::PackedWide;
  plan.block = chooseBlock(shape, plan.tile, *processor, use);
  for (auto size :
       {&CacheBlock::rows, &CacheBlock::columns, &CacheBlock::depth})
    if (options.block.*size)
      plan.block.*size = options.block.*size;
  // A script that skips refusals would lose its kernels without a word.
  if (options.tile.columns || options.block.rows || options.block.columns ||
      options.block.depth)
    if (Verdict<Tiling> tiling = planTiling(*chain, plan.tile, plan.block,
                                            plan.pack, /*packOthers=*/false);
        tiling.isRefused())
      return tiling.takeRefusal();
  if (ShapedType::isDynamic(chain->getStaticRows()))
    chooseForFewRows(*chain, shape, *processor, plan);
  plan.layout = {0, 0, 0};
  for (const Step &step : chain->steps)
    if (std::optional<unsigned> weight = chain->findPanelOperand(step);
        weight && step.op == target)
      plan.layout[*weight] = options.tile.columns
                                 ? plan.tile.columns
                                 : choosePanelWidth(shape, plan.tile);
  return plan;
}

void CpuTiles::describe(const Plan &plan, Produced &produced) {
  produced.add(0, plan.tile.toAttribute(plan.context));
  produced.add(1, plan.block.toAttribute(plan.context));
  produced.add(2, BoolAttr::get(plan.context, plan.pack));
  produced.add(3, DenseI64ArrayAttr::get(plan.context, plan.layout));
  produced.add(4, plan.fewRowsTile.toAttribute(plan.context));
  produced.add(5, plan.fewRowsBlock.toAttribute(plan.context));
}

static bool isConstant(Value tensor) {
  for (int reshapes = 0; reshapes < maxReshapes; ++reshapes)
    if (Operation *op = tensor.getDefiningOp();
        isa_and_present<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(op))
      tensor = op->getOperand(0);
  return matchPattern(tensor, m_Constant());
}

Verdict<ConstantWeight::Plan> ConstantWeight::analyze(Operation *target,
                                                      const Options &) {
  Verdict<Chain> chain = findChain(target);
  if (chain.isRefused())
    return chain.takeRefusal();
  const Step *step = llvm::find_if(
      chain->steps, [&](const Step &step) { return step.op == target; });
  std::optional<unsigned> weight = chain->findPanelOperand(*step);
  if (!weight || !isConstant(target->getOperand(*weight)))
    return refuse("the operand that the rows share is not a constant");
  if (step->panelWidth)
    return refuse("the weight is already blocked");
  return Plan{};
}

} // namespace tenon
