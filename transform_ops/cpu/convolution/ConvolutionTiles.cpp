#include "tenon/transform_ops/cpu/convolution/ConvolutionTiles.h"

#include "tenon/target/Processor.h"
#include "tenon/transform_ops/cpu/convolution/Winograd.h"
#include "tenon/transform_ops/cpu/nest/Contraction.h"
#include "tenon/transform_ops/cpu/simplify/ConstantReader.h"
#include "tenon/transform_ops/utils/Choices.h"

using namespace mlir;

namespace tenon::cpu {

/// What a dynamic size is taken to be.
constexpr int64_t assumedSize = 64;
/// Each row of a register tile needs an address.
constexpr int64_t maxTileRows = 8, maxTileVectors = 4;
/// Two FMA units with a latency of four cycles, and one sum to spare.
constexpr int64_t sumsInFlight = 9;
/// Loads run beside the FMAs, so they only break ties.
constexpr double loadTime = 0.05;
/// So many pixels hide the loading of a weight from beyond L2.
constexpr int64_t pixelsToHideLoading = 256;
/// Enough tiles to share out evenly among a few threads.
constexpr int64_t wantedTiles = 8;
/// Each element that a tile copies for its windows should serve this many
/// products, and a tile should have whole lines of each pixel.
constexpr int64_t usesForEachCopy = 1152, minTileChannels = 64;
/// Fewer terms would not hide the loads and stores of their sums.
constexpr int64_t minPieceTerms = 96;
/// Each tile computes again the rows that it shares with the one above. It
/// is taller the more those cost.
constexpr int64_t rowsForEachRepeat = 16, termsForEachRow = 4, minBandRows = 4;
/// Winograd's weight is four times as large, and each is used for 16 pixels.
constexpr int64_t winogradSide = 4, minWinogradSide = 10;
constexpr int64_t minWinogradChannels = 16;

static int64_t estimate(int64_t size) {
  return ShapedType::isDynamic(size) ? assumedSize
                                     : std::min(size, maxOptionSize);
}

static RegisterTile chooseRegisters(int64_t channels, Type sum,
                                    bool mixesChannels, int64_t panelWidth,
                                    const Processor &processor) {
  int64_t bytes = std::max<int64_t>(getElementBytes(sum),
                                    isa<FloatType>(sum) ? sizeof(float) : 1);
  int64_t lanes = std::clamp<int64_t>(
      llvm::bit_floor<uint64_t>(processor.vectorBytes / bytes), 1,
      llvm::PowerOf2Ceil(channels));
  lanes = std::gcd(lanes, panelWidth);
  auto countRows = [&](int64_t vectors) {
    return std::clamp<int64_t>((processor.vectorRegisters - 1) / vectors - 1, 1,
                               maxTileRows);
  };
  // Neighbours in a row read the same pixels, which a tall tile loads once.
  if (!mixesChannels && (!panelWidth || panelWidth == lanes))
    return {maxTileRows, lanes, lanes};
  if (panelWidth && panelWidth / lanes <= 2 * maxTileVectors)
    return {countRows(panelWidth / lanes), panelWidth, lanes};

  int64_t vectors = llvm::divideCeil(channels, lanes), best = 1;
  auto estimateTime = [&](int64_t width) {
    int64_t rows = countRows(width);
    auto timePanel = [&](int64_t own) {
      return (std::max(rows * own, sumsInFlight) +
              loadTime * (rows + 3 * own)) /
             rows;
    };
    int64_t whole = vectors / width, rest = vectors % width;
    return whole * timePanel(width) + (rest ? timePanel(rest) : 0);
  };
  for (int64_t width : llvm::seq_inclusive<int64_t>(1, maxTileVectors))
    if (width <= vectors && estimateTime(width) < estimateTime(best))
      best = width;
  return {countRows(best), best * lanes, lanes};
}

/// Panels that exist fix the columns.
static RegisterTile takeChoices(const Choices &choices, RegisterTile tile,
                                int64_t panelWidth) {
  RegisterTile chosen = tile;
  chosen.rows = choices.getSize("tile_rows", tile.rows);
  if (!panelWidth)
    chosen.columns =
        tile.lanes * choices.getSize("tile_vectors", tile.columns / tile.lanes);
  return chosen.rows * chosen.columns <= RegisterTile::maxVectors * tile.lanes
             ? chosen
             : tile;
}

/// Whether the weight comes from beyond L2, in pieces that are worth a
/// prefetch.
static bool isStreamed(const Contraction &contraction, const Member &member,
                       const Processor &processor) {
  std::optional<Weight> weight = contraction.findWeight(member);
  return weight && !weight->isTransposed &&
         contraction.getStaticSize(member.getReductionLoops().back()) >=
             minPieceTerms &&
         llvm::any_of(contraction.reads.getLoads(weight->operand),
                      [&](const Reads::Load *load) {
                        return estimateBytes(load->access.tensor, 1) >
                               2 * processor.l2Bytes;
                      });
}

Verdict<ConvolutionRegisters::Plan>
ConvolutionRegisters::analyze(Operation *target, const Options &options) {
  Verdict<Contraction> found = findContraction(target);
  if (found.isRefused())
    return found.takeRefusal();
  Verdict<Processor> processor = findProcessor(target);
  if (processor.isRefused())
    return processor.takeRefusal();
  const Nest &nest = found->nest;
  const Member &member = *nest.find(target);
  if (llvm::count_if(member.op.getDpsInputOperands(),
                     [](OpOperand *input) { return isReadByBody(*input); }) < 2)
    return refuse("the op has no weight").neverApplies();
  bool mixesChannels =
      llvm::any_of(member.op.getDpsInputOperands(), [&](OpOperand *input) {
        Indices read = accessOperand(*input, member.loops, nest.space).indices;
        return isReadByBody(*input) && !read.empty() &&
               !dependsOn(read, found->columnAxis);
      });
  int64_t channels =
      found->columnAxis
          ? nest.space.getRange(nest.space.getCount(found->columnAxis)).max
          : 1;
  Plan plan{target->getContext(),
            chooseRegisters(channels > maxOptionSize ? assumedSize : channels,
                            getElementTypeOrSelf(target->getResult(0)),
                            mixesChannels, found->panelWidth, *processor),
            {}};
  plan.tile = takeChoices(Choices(target), plan.tile, found->panelWidth);
  Indices terms = member.getReductionLoops();
  for (AffineExpr loop : member.loops)
    plan.piece.push_back(loop == found->columnAxis
                             ? plan.tile.columns
                             : terms.size() > 1 && loop == terms.front());
  if (options.minTerms &&
      (terms.empty() ||
       estimate(nest.getStaticSize(terms.back())) < options.minTerms))
    return refuse("the innermost loop has fewer than {0} terms",
                  options.minTerms);
  if (options.streamed &&
      (terms.size() < 2 || !isStreamed(*found, member, *processor)))
    return refuse(
        "the weight stays in the cache, or has no window of long pieces");
  return plan;
}

void ConvolutionRegisters::describe(const Plan &plan, Produced &produced) {
  produced.add(0, plan.tile.toAttribute(plan.context));
  produced.add(1,
               DenseI64ArrayAttr::get(plan.context, {0, plan.tile.columns, 0}));
  produced.add(2, DenseI64ArrayAttr::get(plan.context, plan.piece));
}

namespace {

/// The sizes that decide, with an estimate for each dynamic one.
struct Shape {
  explicit Shape(const Layers &layers);

  /// Of the windows and the results of one tile.
  int64_t countBytes(int64_t tileRows, int64_t tileColumns) const {
    return ((tileRows - 1) * stride + windowSide) *
               ((tileColumns - 1) * stride + windowSide) * imageBytes +
           tileRows * tileColumns * resultBytes;
  }

  int64_t batches = 1, rows = 1, columns = 1, channels = 1;
  int64_t stride = 1, windowSide = 1;
  /// For each pixel.
  int64_t imageBytes, resultBytes = 0;
  int64_t weightBytes = 0;
};

} // namespace

Shape::Shape(const Layers &layers) {
  const Nest &nest = layers.nest;
  for (AffineExpr axis : layers.pixelAxes) {
    batches = std::min(batches * rows, maxOptionSize);
    rows = std::exchange(columns, estimate(nest.getStaticSize(axis)));
  }
  auto countSteps = [](const Convolution &of, ArrayRef<unsigned> loops) {
    int64_t steps = 1;
    for (unsigned loop : loops)
      steps = estimate(steps * estimate(of.op.getStaticLoopRanges()[loop]));
    return steps;
  };
  for (const Convolution &layer : layers.convolutions) {
    channels = countSteps(layer, layer.channels);
    resultBytes += channels * getElementBytes(layer.op->getResult(0).getType());
    if (layer.weight)
      weightBytes += estimateBytes(layer.weight->get(), assumedSize);
  }
  const Convolution &first = layers.convolutions.back();
  imageBytes =
      getElementBytes(first.image->get().getType()) *
      (first.summedChannels.empty() ? channels
                                    : countSteps(first, first.summedChannels));
  if (layers.pixelAxes.empty() || first.window.empty())
    return;
  AffineExpr axis =
      layers.pixelAxes.end()[layers.pixelAxes.size() > 1 ? -2 : -1];
  for (AffineExpr index :
       accessOperand(*first.image, layers.getFirst().loops, nest.space).indices)
    if (dependsOn(index, axis)) {
      stride =
          std::min(nest.space.getSlope(index, axis).value_or(1), assumedSize);
      index = nest.space.substitute(index, {{axis, nest.space.constant(0)}});
      windowSide = std::min(nest.space.getRange(index).max + 1, assumedSize);
    }
}

/// A size of at most `most` for pieces that two threads can share evenly, if
/// there are `others` tiles for each. It is a multiple of `step`.
static int64_t splitForTwo(int64_t total, int64_t most, int64_t others,
                           int64_t step = 1) {
  int64_t best = step;
  double bestTime = std::numeric_limits<double>::max();
  for (int64_t size = step; size <= std::min(most, total + step - 1);
       size += step) {
    int64_t pieces = llvm::divideCeil(total, size);
    int64_t tiles = pieces * others, last = total - (pieces - 1) * size;
    // The first thread takes the first half. Each tile has a cost of its own,
    // and so has a last one that is thin.
    int64_t half = llvm::divideCeil(tiles, 2);
    int64_t first = half / pieces * total + half % pieces * size;
    double time =
        std::max(first, total * others - first) *
        (1 + 0.02 * pieces * most / total + 0.1 * (size - last) / size);
    if (time < bestTime)
      std::tie(best, bestTime) = std::pair(size, time);
  }
  return best;
}

static ImageTile chooseTile(const Layers &layers, Shape shape,
                            const Processor &processor) {
  ImageTile tile;
  Choices choices(layers.nest.root);
  const Convolution &first = layers.convolutions.back();
  bool mixesChannels = !first.summedChannels.empty();
  int64_t room = processor.l2Bytes / 2, others = shape.batches;
  // A large weight is read once for each tile of pixels, so those are few.
  bool isHeavy = shape.weightBytes > room / 2;
  int64_t pixels = shape.rows * shape.columns;
  if (layers.channelAxis && first.channels.size() == 1 &&
      (isHeavy || !mixesChannels) && shape.channels > minTileChannels) {
    int64_t width =
        takeChoices(
            choices,
            chooseRegisters(shape.channels,
                            getElementTypeOrSelf(first.op->getResult(0)),
                            mixesChannels, 0, processor),
            0)
            .columns;
    int64_t pixelTiles =
        shape.batches * llvm::divideCeil(pixels, pixelsToHideLoading);
    int64_t most = minTileChannels;
    if (mixesChannels)
      most = std::max(
          {most,
           shape.channels / llvm::divideCeilSigned(wantedTiles, pixelTiles),
           usesForEachCopy / (shape.windowSide * shape.windowSide)});
    tile.channels =
        splitForTwo(shape.channels, choices.getSize("thread_channels", most),
                    pixelTiles, width);
    int64_t pieces = llvm::divideCeil(shape.channels, tile.channels);
    others *= pieces;
    shape.resultBytes /= pieces;
    // Each panel's results are written once, and only pass through the cache.
    if (mixesChannels)
      shape.resultBytes /= 4;
    shape.imageBytes /= mixesChannels ? 1 : pieces;
  }

  if (!isHeavy)
    room -= shape.weightBytes / 2;
  else if (pixels <= assumedSize)
    room = processor.l2Bytes;
  int64_t columns = std::min(shape.columns, pixelsToHideLoading);
  while (columns > assumedSize && shape.countBytes(2, columns) > room)
    columns /= 2;
  bool isDynamic =
      !layers.pixelAxes.empty() &&
      ShapedType::isDynamic(layers.nest.getStaticSize(layers.pixelAxes.back()));
  if (isDynamic || columns < shape.columns) {
    tile.columns = columns =
        isDynamic ? 2 * assumedSize
                  : splitForTwo(shape.columns, columns, others * shape.rows);
    others *= llvm::divideCeil(shape.columns, columns);
  }
  int64_t rows = 1;
  while (rows < shape.rows && shape.countBytes(rows + 1, columns) <= room &&
         (rows + 1) * columns <= 2 * pixelsToHideLoading)
    ++rows;
  tile.rows = splitForTwo(shape.rows, rows, others);
  return tile;
}

static Verdict<ImageTile> chooseForWinograd(const ConvolutionKernel &kernel,
                                            const Shape &shape) {
  const Convolution &first = kernel.layers.convolutions.back();
  if (Verdict<Winograd::Plan> plan = Winograd().analyze(first.op, {});
      plan.isRefused())
    return plan.takeRefusal();
  if (std::min(shape.rows, shape.columns) < minWinogradSide ||
      std::min<int64_t>(shape.channels, shape.imageBytes / sizeof(float)) <
          minWinogradChannels)
    return refuse("the image is too small, or has too few channels, to repay "
                  "Winograd's transforms");
  ImageTile tile;
  int64_t columns = shape.columns;
  if (columns > 2 * assumedSize ||
      ShapedType::isDynamic(
          kernel.layers.nest.getStaticSize(kernel.layers.pixelAxes.back())))
    tile.columns = columns = assumedSize;
  int64_t rows = llvm::alignTo(
      llvm::divideCeil(pixelsToHideLoading * 3 / 4, columns), winogradSide);
  tile.rows = splitForTwo(shape.rows, rows, shape.batches, winogradSide);
  return tile;
}

Verdict<ConvolutionTiles::Plan>
ConvolutionTiles::analyze(Operation *target, const Options &options) {
  Verdict<ConvolutionKernel> kernel = findConvolutionKernel(target);
  if (kernel.isRefused())
    return kernel.takeRefusal();
  Processor processor = *findProcessor(target);
  Shape shape(kernel->layers);
  Plan plan{target->getContext(), {}};
  if (options.winograd) {
    Verdict<ImageTile> tile = chooseForWinograd(*kernel, shape);
    if (tile.isRefused())
      return tile.takeRefusal();
    plan.tile = *tile;
  } else if (kernel->source) {
    int64_t repeated = std::max<int64_t>(shape.windowSide - shape.stride, 0);
    const Layers &source = kernel->source->layers;
    int64_t rows = repeated * std::max<int64_t>(
                                  rowsForEachRepeat,
                                  countTerms(source.nest, source.getFirst()) /
                                      termsForEachRow);
    plan.tile.rows = splitForTwo(
        shape.rows, std::max(rows / shape.stride, minBandRows), shape.batches);
  } else {
    plan.tile = chooseTile(kernel->layers, shape, processor);
  }
  plan.tile.rows = Choices(target).getSize("thread_rows", plan.tile.rows);
  return plan;
}

void ConvolutionTiles::describe(const Plan &plan, Produced &produced) {
  auto [rows, columns, channels] = plan.tile;
  produced.add(0,
               DenseI64ArrayAttr::get(plan.context, {rows, columns, channels}));
}

} // namespace tenon::cpu
