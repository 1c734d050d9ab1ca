#include "tenon/transform_ops/cpu/grouping/ConvolutionKernel.h"

#include "tenon/target/Processor.h"
#include "tenon/transform_ops/cpu/nest/Contraction.h"
#include "tenon/transform_ops/cpu/simplify/ConstantReader.h"

using namespace mlir;

namespace tenon::cpu {

/// Each elementwise op is written out for each vector of a register tile.
constexpr size_t maxMembers = 32;
constexpr size_t maxPathOps = 8;
/// A layer with more terms hides the time that its result takes to store.
constexpr uint64_t maxSourceTerms = 256;
/// A shorter row would leave a register tile partly empty too often.
constexpr int64_t minRowPixels = 12;
constexpr int64_t hugeSize = int64_t{1} << 40;

int64_t estimateBytes(Value tensor, int64_t assumed) {
  uint64_t bytes = getElementBytes(tensor.getType());
  for (int64_t size : cast<ShapedType>(tensor.getType()).getShape())
    bytes = llvm::SaturatingMultiply<uint64_t>(
        bytes, ShapedType::isDynamic(size) ? assumed : size);
  return std::min<uint64_t>(bytes, hugeSize);
}

bool isStrided(const Nest &nest, const Reads &reads, OpOperand *operand,
               unsigned loop) {
  Indices variables = getVariables(nest.find(operand->getOwner())->loops[loop]);
  return variables.size() == 1 &&
         llvm::any_of(reads.getLoads(operand), [&](const Reads::Load *load) {
           return findMotion(load->access, variables[0], 2, nest.space) ==
                  Motion::Strided;
         });
}

/// Null unless each position is an axis of its own.
static std::optional<Indices> findPixelAxes(const Nest &nest,
                                            const Member &member,
                                            const Convolution &convolution) {
  Indices axes;
  for (unsigned loop : convolution.pixels) {
    AffineExpr axis = member.loops[loop];
    if (isa<AffineConstantExpr>(axis))
      continue;
    if (!llvm::is_contained(nest.axes, axis) || llvm::is_contained(axes, axis))
      return std::nullopt;
    axes.push_back(axis);
  }
  return axes;
}

/// Takes elementwise ops, and as many convolutions as `layers` may have.
/// Without `cutAxes`, it cuts them all.
static Layers grow(Operation *root, const Indices *cutAxes, size_t most) {
  Layers layers{Nest(root), {}, {}, nullptr};
  auto accept = [&](const Nest &nest, const Member &member) -> StringRef {
    if (checkVectorBody(member.op) || !countTerms(nest, member))
      return "its body has no vector form, or it has no terms";
    if (!cutAxes && !nest.isPointwise(member))
      return "each element of its consumer needs many of its elements";
    if (!member.reduces())
      return nest.members.size() < maxMembers
                 ? ""
                 : "the kernel has as many ops as it may";
    Verdict<Convolution> found = findConvolution(member.op);
    if (found.isRefused() || !found->hasChannelsLast() ||
        layers.convolutions.size() == most)
      return "the kernel has a convolution, which needs other tiles";
    std::optional<Indices> axes = findPixelAxes(nest, member, *found);
    if (!axes || (!layers.convolutions.empty() &&
                  (found->isPointwise || nest.isPointwise(member) ||
                   *axes != layers.pixelAxes)))
      return "it is a convolution, which needs other tiles";
    layers.pixelAxes = *axes;
    layers.convolutions.push_back(*found);
    return "";
  };
  Nest &nest = layers.nest;
  nest.cut = cutAxes ? *cutAxes : nest.axes;
  if (accept(nest, nest.members[0]).empty())
    nest.grow(Indices(nest.cut), accept);
  return layers;
}

static Verdict<Layers> findOneLayer(Operation *root) {
  if (!isa<linalg::LinalgOp>(root))
    return refuse("the op is not a linalg op").neverApplies();
  if (std::optional<Refusal> refusal = checkRoot(root))
    return std::move(*refusal);
  Layers layers = grow(root, nullptr, 1);
  if (layers.convolutions.empty())
    return refuse("the op is not a convolution with its channels last, nor an "
                  "elementwise op after one; see 'put_channels_last'")
        .neverApplies();
  if (layers.nest.hasNoElements() || root->getNumResults() != 1)
    return refuse("the op has several results, or one with no elements");
  const Member &member = layers.getFirst();
  for (unsigned loop : layers.convolutions[0].channels)
    if (!layers.channelAxis &&
        llvm::is_contained(layers.nest.axes, member.loops[loop]))
      layers.channelAxis = member.loops[loop];
  if (layers.channelAxis)
    return layers;
  // The channels of groups are reshaped, so each tile takes them all.
  Layers whole = grow(root, &layers.pixelAxes, 1);
  if (whole.convolutions.empty())
    return refuse("the channels and the positions are reshaped together");
  return whole;
}

/// Adds the layer before a pointwise one, if both weights stay in the cache.
static void addEarlierLayer(Layers &layers, const Processor &processor) {
  if (!layers.convolutions[0].isPointwise)
    return;
  Layers both = grow(layers.nest.root, &layers.pixelAxes, 2);
  int64_t bytes = 0;
  for (const Convolution &convolution : both.convolutions)
    if (convolution.weight)
      bytes += estimateBytes(convolution.weight->get(), processor.l2Bytes);
  if (both.convolutions.size() == 2 &&
      both.convolutions[0].op == layers.convolutions[0].op &&
      bytes <= processor.l2Bytes / 2)
    layers = std::move(both);
}

/// Only a layer that does little for each element waits for memory.
static std::optional<RowSource> findRowSource(const Layers &layers,
                                              const Processor &processor) {
  const Convolution &reader = layers.convolutions.back();
  const Member &member = layers.getFirst();
  Access access = accessOperand(*reader.image, member.loops, layers.nest.space);
  auto type = cast<RankedTensorType>(access.tensor.getType());
  size_t rank = type.getRank();
  if (!reader.summedChannels.empty() || reader.channels.size() != 1 ||
      rank < 3 || layers.pixelAxes.size() != rank - 1 ||
      access.indices.back() != member.loops[reader.channels[0]] ||
      ShapedType::isDynamicShape(type.getShape().take_back(3)) ||
      layers.nest.getStaticSize(layers.pixelAxes.back()) < minRowPixels ||
      llvm::any_of(
          member.getReductionLoops(),
          [&](AffineExpr loop) {
            return ShapedType::isDynamic(layers.nest.getStaticSize(loop));
          }))
    return std::nullopt;
  for (auto [dimension, axis] : llvm::enumerate(layers.pixelAxes))
    if (dimension + 3 < rank ? access.indices[dimension] != axis
                             : !dependsOn(access.indices[dimension], axis))
      return std::nullopt;

  IndexSpace space(type.getContext());
  for (auto [dimension, index] : llvm::enumerate(access.indices))
    index = space.addVariable(space.getSize(access.tensor, dimension));
  Indices padded = access.indices;
  SmallVector<Operation *> path;
  tensor::PadOp pad;
  Operation *op = access.getProducer();
  for (; op; op = access.getProducer()) {
    if (countReads(op, 2) != 1 || op->getBlock() != member.op->getBlock() ||
        path.size() == maxPathOps)
      return std::nullopt;
    if (isReshape(op)) {
      access = stepThroughView(access, space);
    } else if (!pad && isa<tensor::PadOp>(op) && isPiecewise(op)) {
      pad = cast<tensor::PadOp>(op);
      access = stepIntoInput(access, 0, space);
    } else {
      break;
    }
    path.push_back(op);
  }
  if (!op || access.indices.size() != rank)
    return std::nullopt;
  Verdict<Layers> source = findOneLayer(op);
  if (source.isRefused() || source->pixelAxes.size() != rank - 1 ||
      source->pixelAxes != ArrayRef(source->nest.axes).drop_back() ||
      countTerms(source->nest, source->getFirst()) > maxSourceTerms ||
      estimateBytes(access.tensor, 1) <= processor.l2Bytes ||
      llvm::any_of(source->nest.members,
                   [](auto &inner) { return !isMemoryEffectFree(inner.op); }))
    return std::nullopt;

  // Only rows and columns may be padded, by a static amount.
  SmallVector<int64_t> margins;
  for (size_t dimension : llvm::seq(rank)) {
    auto measure = [&](AffineExpr from, AffineExpr to) {
      return getStatic(space.simplify(to - from));
    };
    int64_t before = measure(access.indices[dimension], padded[dimension]);
    int64_t both = measure(space.getSize(access.tensor, dimension),
                           space.getCount(padded[dimension]));
    bool mayBePadded = dimension + 3 == rank || dimension + 2 == rank;
    if (before < 0 || both < before || (both && !mayBePadded))
      return std::nullopt;
    margins.push_back(before);
  }
  return RowSource{std::move(*source), path, pad, margins[rank - 3],
                   margins[rank - 2]};
}

Verdict<ConvolutionKernel> findConvolutionKernel(Operation *root) {
  Verdict<Layers> layers = findOneLayer(root);
  if (layers.isRefused())
    return layers.takeRefusal();
  Verdict<Processor> processor = findProcessor(root);
  if (processor.isRefused())
    return processor.takeRefusal();
  addEarlierLayer(*layers, *processor);
  std::optional<RowSource> source = findRowSource(*layers, *processor);
  if (source)
    layers->channelAxis = nullptr;
  return ConvolutionKernel{std::move(*layers), std::move(source)};
}

} // namespace tenon::cpu
