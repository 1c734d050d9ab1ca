#include "tenon/transform_ops/cpu/tiling/CpuTiles.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/target/Processor.h"
#include "tenon/transform_ops/cpu/kernels/KernelPlan.h"
#include "tenon/transform_ops/cpu/nest/DotProduct.h"
#include "tenon/transform_ops/utils/Choices.h"

#include <numeric>

using namespace mlir;

namespace tenon::cpu {
namespace {

/// A contraction's sizes, with a long loop for each dynamic one.
struct Shape {
  int64_t batches = 1, rows = 1, columns, depth;
  /// Of the sums, and of the wider of those and the weight.
  int64_t elementBytes, weightBytes;
  int64_t panelWidth = 0;
  /// Whether there may be too few rows to hide the packing of a weight.
  bool mayBeShort;
  bool isTransposed;
  /// Whether the weight is computed from narrower elements, and those from
  /// parts of words.
  bool isConverted, hasParts = false;
  /// Beyond those for the sums, the weight and one element of a row.
  int64_t spareRegisters = 0;
  /// The terms in one step of the first reduction loop.
  int64_t termsInStep = 1;
  /// Whether it is one thread's part of a larger kernel.
  bool isSerial;
};

} // namespace

constexpr int64_t longLoop = 1 << 14, hugeLoop = 1 << 24;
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
/// More rows repay expanding a narrow weight into a buffer.
constexpr int64_t rowsToRepayExpanding = 18;
/// The same for nibbles, whose decoding takes registers from the sums.
constexpr int64_t rowsToRepayDecoding = 4;
/// A block of a narrow weight starts at a group of its scales.
constexpr int64_t commonGroupSize = 128;
constexpr int64_t minBlockRows = 24;
constexpr int64_t rowsToHideLoading = 132;
constexpr int64_t rowsToHidePacking = 384;
/// Rows of a weight may all fall into one set of an eight-way cache.
constexpr int64_t sweptDepth = 8;
/// Rows that are a multiple of this apart share a few of a cache's sets.
constexpr int64_t collidingStride = 2048;
/// The run of each row that a wide block copies.
constexpr int64_t wideRunBytes = 1024;
constexpr int64_t maxResidentRows = 64;
/// More rows repay the transposing of a weight.
constexpr int64_t maxDottedRows = 3;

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

static int64_t getBytes(Value tensor) {
  Type element = getElementTypeOrSelf(tensor);
  return element.isIndex() ? 8
                           : llvm::PowerOf2Ceil(llvm::divideCeil(
                                 element.getIntOrFloatBitWidth(), 8));
}

static Shape measure(const Contraction &contraction) {
  const Nest &nest = contraction.nest;
  const Member &deepest = contraction.getDeepest();
  auto getSize = [&](AffineExpr variable) {
    int64_t size = getMostSteps(nest, variable);
    return ShapedType::isDynamic(size) ? longLoop : std::min(size, hugeLoop);
  };
  Shape shape;
  shape.rows = getSize(contraction.rowAxis);
  shape.columns = getSize(contraction.columnAxis);
  shape.depth = 1;
  for (auto [position, loop] : llvm::enumerate(deepest.getReductionLoops())) {
    shape.depth = std::min(shape.depth * getSize(loop), hugeLoop);
    if (position)
      shape.termsInStep = std::min(shape.termsInStep * getSize(loop), hugeLoop);
  }
  for (AffineExpr axis : nest.axes)
    if (axis != contraction.rowAxis && axis != contraction.columnAxis)
      shape.batches = std::min(shape.batches * getSize(axis), longLoop);
  shape.weightBytes = shape.elementBytes = getBytes(deepest.op->getResult(0));
  std::optional<Weight> weight = contraction.findWeight(deepest);
  Operation *dot = findDotProduct(deepest.op);
  if (weight)
    shape.weightBytes =
        std::max(dot ? 1 : shape.weightBytes, getBytes(weight->operand->get()));
  shape.isConverted = weight && weight->isConverted;
  if (shape.isConverted)
    for (const Reads::Load *load : contraction.reads.getLoads(weight->operand))
      shape.hasParts |= getBytes(load->access.tensor) == 4 &&
                        getElementTypeOrSelf(load->access.tensor).isInteger();
  // Without VNNI, the products of pairs are added in a second step.
  shape.spareRegisters = dot && shape.weightBytes == 2;
  shape.isTransposed = weight && weight->isTransposed;
  shape.panelWidth = contraction.panelWidth;
  shape.mayBeShort =
      shape.rows < 2 * rowsToHideLoading ||
      ShapedType::isDynamic(contraction.getStaticSize(contraction.rowAxis));
  shape.isSerial = nest.root->getParentOfType<scf::ForallOp>() != nullptr;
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
  int64_t vectors = shape.rows == 1 && shape.hasParts ? maxTileVectors
                    : shape.rows == 1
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
    given.lanes = std::min<int64_t>(
        std::max<int64_t>(processor.vectorBytes / shape.elementBytes, 1),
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
    int64_t fitting =
        (processor.vectorRegisters - 1 - shape.spareRegisters) / vectors - 1;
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
  /// Its rows are short, and in a cache. They are read a few at a time.
  Resident,
  /// It is transposed, and each vector holds terms of one column.
  Dotted,
};

} // namespace

static WeightUse chooseWeightUse(const Contraction &contraction,
                                 const Shape &shape, const RegisterTile &tile,
                                 const Processor &processor, bool alwaysPack) {
  std::optional<Weight> weight =
      contraction.findWeight(contraction.getDeepest());
  if (!weight)
    return WeightUse::InPlace;
  if (alwaysPack || shape.isTransposed ||
      (shape.isConverted &&
       shape.rows >
           (shape.hasParts ? rowsToRepayDecoding : rowsToRepayExpanding)))
    return WeightUse::Packed;
  if (weight->panelWidth || shape.columns <= tile.columns ||
      shape.depth * shape.columns * shape.elementBytes <= processor.l1Bytes)
    return WeightUse::InPlace;
  if (shape.isSerial && shape.columns * shape.elementBytes <= wideRunBytes &&
      shape.rows <= maxResidentRows)
    return WeightUse::Resident;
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
  // A piece of the weight stays in L1, with the rows that read it.
  if (use == WeightUse::Resident)
    return {0, shape.columns,
            std::max<int64_t>(
                llvm::bit_floor<uint64_t>(processor.l1Bytes / 2 /
                                          (shape.columns * shape.weightBytes)),
                32)};
  if (use == WeightUse::Dotted)
    return {0,
            shape.isSerial
                ? maxOptionSize
                : splitEvenly(shape.columns,
                              llvm::divideCeil(shape.columns, wantedBlocks)),
            0};
  if (use == WeightUse::PackedWide)
    return {rowsToHidePacking,
            splitInPairs(shape.columns, wideRunBytes / shape.weightBytes),
            std::max<int64_t>(pieceBytes / wideRunBytes, 1)};
  CacheBlock block;
  if (use == WeightUse::Packed || shape.rows > tile.rows)
    block.depth = llvm::alignTo(
        splitEvenly(shape.depth,
                    pieceBytes / (tile.columns * shape.weightBytes)),
        shape.isConverted ? commonGroupSize : 16);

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
  if (shape.isSerial && (!block.depth || block.depth >= shape.depth)) {
    block.rows = 0;
    // A small weight is packed whole, and serves all the rows.
    if (!shape.panelWidth &&
        shape.columns * shape.depth * shape.weightBytes <= processor.l1Bytes)
      block.columns = shape.columns;
  }
  return block;
}

/// Few rows read several narrow panels side by side. A weight of nibbles takes
/// so long to decode that one prefetched stream is faster.
static int64_t choosePanelWidth(const Shape &shape, const RegisterTile &tile) {
  int64_t line = std::max(cacheLineBytes / shape.elementBytes, tile.lanes);
  return shape.rows <= fewRows && line % tile.lanes == 0 && !shape.hasParts
             ? std::min(tile.columns, line)
             : tile.columns;
}

static void chooseForFewRows(const Contraction &contraction, Shape shape,
                             const Processor &processor, CpuTiles::Plan &plan) {
  // On the panels that suit many rows, only one row is too slow.
  shape.rows = shape.panelWidth ? 1 : fewRows;
  plan.fewRowsTile = chooseTile(shape, processor, {0, 0, plan.tile.lanes});
  WeightUse use =
      chooseWeightUse(contraction, shape, plan.fewRowsTile, processor,
                      /*alwaysPack=*/false);
  if (use == WeightUse::Swept) {
    shape.rows = mostSweptRows;
    plan.fewRowsTile = chooseTile(shape, processor, {0, 0, plan.tile.lanes});
  }
  plan.fewRowsBlock = chooseBlock(shape, plan.fewRowsTile, processor, use);
  plan.fewRowsBlock.rows = shape.rows;
  plan.fewRowsBlock.depth =
      llvm::divideCeil(plan.fewRowsBlock.depth, shape.termsInStep);
}

static bool isDotted(const Contraction &contraction, const Shape &shape,
                     const CpuTiles::Options &options) {
  std::optional<Weight> weight =
      contraction.findWeight(contraction.getDeepest());
  return shape.rows <= maxDottedRows && !options.alwaysPack &&
         !(weight && weight->isConstant) &&
         sumsAcrossLanes(contraction.nest, contraction.reads,
                         contraction.getDeepest(), /*reassociate=*/true);
}

/// Fills in the sizes that the options leave open.
static void takeChoices(const Choices &choices, const Shape &shape,
                        const Processor &processor,
                        CpuTiles::Options &options) {
  auto fill = [](int64_t &size, int64_t chosen) {
    size = size ? size : chosen;
  };
  int64_t lanes = chooseTile(shape, processor, options.tile).lanes;
  fill(options.tile.rows, std::min(choices.getSize("tile_rows"), shape.rows));
  fill(options.tile.columns,
       lanes * std::min(choices.getSize("tile_vectors"),
                        llvm::divideCeilSigned(shape.columns, lanes)));
  fill(options.block.rows, choices.getSize("block_rows"));
  fill(options.block.columns, choices.getSize("block_columns"));
  fill(options.block.depth,
       llvm::divideCeil(choices.getSize("block_depth"), shape.termsInStep));
}

static Verdict<CpuTiles::Plan>
choose(Operation *target, CpuTiles::Options options, const Choices &choices) {
  Verdict<Contraction> found = findContraction(target);
  if (found.isRefused())
    return found.takeRefusal();
  Verdict<Processor> processor =
      findProcessor(target, options.triple, options.cpu);
  if (processor.isRefused())
    return processor.takeRefusal();
  if (options.l1Bytes)
    processor->l1Bytes = options.l1Bytes;
  if (options.l2Bytes)
    processor->l2Bytes = options.l2Bytes;

  Shape shape = measure(*found);
  bool setsPanels = options.tile.columns;
  if (!choices.empty())
    takeChoices(choices, shape, *processor, options);
  CpuTiles::Plan plan;
  plan.context = target->getContext();
  plan.serial = shape.isSerial;
  plan.tile = chooseTile(shape, *processor, options.tile);
  if (plan.tile.rows * plan.tile.columns >
      RegisterTile::maxVectors * plan.tile.lanes)
    return refuse("a register tile of {0} by {1} would be too large",
                  plan.tile.rows, plan.tile.columns);
  WeightUse use =
      chooseWeightUse(*found, shape, plan.tile, *processor, options.alwaysPack);
  if (std::optional<bool> pack = choices.getFlag("pack");
      pack && !options.alwaysPack && !shape.panelWidth)
    use = *pack ? WeightUse::Packed : WeightUse::InPlace;
  if (!options.tile.rows && isDotted(*found, shape, options)) {
    // Each result has a vector of sums, and twelve of them fit in registers.
    int64_t columns = shape.rows == 1 ? 8 : 4;
    plan.tile = {shape.rows, columns, columns};
    use = WeightUse::Dotted;
  }
  plan.pack = use == WeightUse::Packed || use == WeightUse::PackedWide;
  plan.block = chooseBlock(shape, plan.tile, *processor, use);
  plan.block.depth = llvm::divideCeil(plan.block.depth, shape.termsInStep);
  for (auto size :
       {&CacheBlock::rows, &CacheBlock::columns, &CacheBlock::depth}) {
    plan.block.*size = std::min(plan.block.*size, maxOptionSize);
    if (options.block.*size)
      plan.block.*size = options.block.*size;
  }
  if (Verdict<ContractionBlocks> blocks = planBlocks(
          *found, plan.tile, plan.block, plan.pack, /*packOthers=*/false);
      blocks.isRefused()) {
    // A script that skips refusals would lose its kernels without a word.
    if (options.tile.columns || options.block.rows || options.block.columns ||
        options.block.depth)
      return blocks.takeRefusal();
    // One step of the first reduction loop is too large for a buffer.
    plan.pack = false;
    plan.block.depth = 0;
  }
  if (ShapedType::isDynamic(getMostSteps(found->nest, found->rowAxis)) &&
      !shape.isSerial &&
      (shape.termsInStep == 1 || findDotProduct(found->getDeepest().op)))
    chooseForFewRows(*found, shape, *processor, plan);
  plan.layout = {0, 0, 0};
  if (std::optional<Weight> weight =
          found->findWeight(*found->nest.find(target)))
    plan.layout[weight->operand->getOperandNumber() > 0] =
        setsPanels ? plan.tile.columns : choosePanelWidth(shape, plan.tile);
  return plan;
}

Verdict<CpuTiles::Plan> CpuTiles::analyze(Operation *target,
                                          const Options &options) {
  if (Choices choices(target); !choices.empty())
    if (Verdict<Plan> plan = choose(target, options, choices);
        !plan.isRefused())
      return plan;
  return choose(target, options, Choices());
}

void CpuTiles::describe(const Plan &plan, Produced &produced) {
  produced.add(0, plan.tile.toAttribute(plan.context));
  produced.add(1, plan.block.toAttribute(plan.context));
  produced.add(2, BoolAttr::get(plan.context, plan.pack));
  produced.add(3, DenseI64ArrayAttr::get(plan.context, plan.layout));
  produced.add(4, plan.fewRowsTile.toAttribute(plan.context));
  produced.add(5, plan.fewRowsBlock.toAttribute(plan.context));
  produced.add(6, BoolAttr::get(plan.context, plan.serial));
}

} // namespace tenon::cpu
