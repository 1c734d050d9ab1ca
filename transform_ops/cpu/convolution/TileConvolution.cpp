#include "tenon/transform_ops/cpu/convolution/TileConvolution.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/transform_ops/cpu/kernels/KernelPlan.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"
#include "tenon/transform_ops/cpu/simplify/ConstantReader.h"
#include "tenon/transform_ops/cpu/tiling/TileLoops.h"

using namespace mlir;

namespace tenon::cpu {

/// Fewer channels are not worth a transpose.
constexpr int64_t minTransposedChannels = 8;

void TileConvolution::Options::read(OptionReader &reader) {
  readSizes(reader, "tile", {&tile.rows, &tile.columns, &tile.channels});
}

bool TileConvolution::isCandidate(Operation *op, const Options &) {
  return isa<linalg::LinalgOp>(op) && !op->getParentOfType<scf::ForallOp>() &&
         !findConvolutionKernel(op).isRefused();
}

Verdict<TileConvolution::Plan>
TileConvolution::analyze(Operation *target, const Options &options) {
  Verdict<ConvolutionKernel> kernel = findConvolutionKernel(target);
  if (kernel.isRefused())
    return kernel.takeRefusal();
  if (options.tile.channels && !kernel->layers.channelAxis)
    return refuse("each tile needs all the channels, since they are reshaped "
                  "or several layers are fused");
  if (options.tile.columns && kernel->source)
    return refuse(
        "each tile needs whole rows, which the layer before computes");
  return Plan{std::move(*kernel), options.tile};
}

namespace {

/// What is left to do once the loops stand.
struct Made {
  SmallVector<Operation *> convolutions, copies;
};

/// Builds the members of some layers for one tile.
class LayerBuilder {
public:
  LayerBuilder(const Layers &layers, BlockBuilder &block, Made &made)
      : layers(layers), nest(layers.nest), space(nest.space),
        reads(nest, /*repeatsCheapOps=*/false), block(block), made(made) {
    block.spreadsRows = true;
  }

  /// A `window` stands for the image of the first convolution.
  Value build(const Access &window = {});

private:
  Access copy(const Access &source, const Indices &order);
  Access bufferImage(const Convolution &convolution, Access image);
  Access bufferWeight(const Convolution &convolution, const Access &weight);

  const Layers &layers;
  const Nest &nest;
  IndexSpace &space;
  Reads reads;
  BlockBuilder &block;
  Made &made;
};

/// Builds a tile row by row. The source's rows go round a buffer that is as
/// tall as a window, the ring, so each is computed once.
class RowBuilder {
public:
  RowBuilder(RewriterBase &rewriter, const ConvolutionKernel &kernel,
             BlockBuilder &band, Made &made);

  Value build();

private:
  AffineExpr span(int64_t size) {
    return space.addVariable(space.constant(size));
  }
  Value fill(Value slice) {
    return linalg::FillOp::create(rewriter, location, padding, slice)
        .getResult(0);
  }
  Value computeSourceRow(AffineExpr row, Value slot);
  Value fillSlot(AffineExpr paddedRow, Value ring);
  Value computeRow(AffineExpr step, Value ring, const Access &tile);

  RewriterBase &rewriter;
  const Layers &layers;
  const RowSource &source;
  IndexSpace &space;
  Location location;
  BlockBuilder &band;
  Made &made;
  AffineExpr rowAxis;
  /// The row, the column and the channel that the first convolution reads.
  Indices window;
  Value image, padding;
  int64_t ringRows;
};

} // namespace

Access LayerBuilder::copy(const Access &source, const Indices &order) {
  Access buffer = block.copy(
      source, block.createScratch(order, getElementTypeOrSelf(source.tensor)));
  made.copies.push_back(buffer.getProducer());
  return buffer;
}

static bool readsPieces(const Reads &reads, Value tensor) {
  Operation *op = tensor.getDefiningOp();
  while (isView(op))
    op = op->getOperand(0).getDefiningOp();
  return reads.inlined.contains(op);
}

/// The kernel then finds no padding to test for, nothing to convert, and the
/// channels of a pixel side by side.
Access LayerBuilder::bufferImage(const Convolution &convolution, Access image) {
  const Member &member = *nest.find(convolution.op);
  unsigned loop = convolution.summedChannels.empty()
                      ? convolution.channels.front()
                      : convolution.summedChannels.back();
  AffineExpr channel = block.getLocal(member.loops[loop]);
  if (!isa<AffineDimExpr>(channel) ||
      !llvm::is_contained(image.indices, channel))
    channel = nullptr;
  int64_t channels = channel ? space.getRange(space.getCount(channel)).max : 1;
  bool isApart = isStrided(nest, reads, convolution.image, loop);
  bool transposes =
      isApart && channel &&
      (convolution.summedChannels.empty() || channels >= minTransposedChannels);
  if (!transposes && !readsPieces(reads, convolution.image->get()))
    return image;

  // A dimension that windows slide along is copied whole. In any other, the
  // elements between the strides are left out.
  Substitution read;
  for (auto [dimension, index] : llvm::enumerate(image.indices))
    if (getVariables(index).size() > 1) {
      AffineExpr whole =
          space.addVariable(space.getSize(image.tensor, dimension));
      read[whole] = std::exchange(index, whole);
    }
  Indices order = getVariables(image.indices);
  if (order.empty())
    return image;
  if (transposes) {
    llvm::erase(order, channel);
    order.push_back(channel);
  }
  Access buffer = copy(image, order);
  for (AffineExpr &index : buffer.indices)
    index = index.replace(read);
  return buffer;
}

/// A constant is left for `pack_weights` to lay out at compile time.
Access LayerBuilder::bufferWeight(const Convolution &convolution,
                                  const Access &weight) {
  const Member &member = *nest.find(convolution.op);
  unsigned loop = convolution.channels.back();
  AffineExpr channel = block.getLocal(member.loops[loop]);
  if (ConstantReader::find(convolution.weight->get()) ||
      !isStrided(nest, reads, convolution.weight, loop) ||
      !llvm::is_contained(weight.indices, channel))
    return weight;
  Indices order = getVariables(weight.indices);
  Indices last = member.getReductionLoops();
  last.push_back(channel);
  for (AffineExpr variable : last)
    if (AffineExpr *found = llvm::find(order, variable); found != order.end())
      std::rotate(found, found + 1, order.end());
  return copy(weight, order);
}

Value LayerBuilder::build(const Access &window) {
  const Convolution *convolution = &layers.convolutions.back();
  for (const Member &member : llvm::reverse(nest.members)) {
    if (!member.reduces()) {
      if (member.op == nest.root)
        block.buildMember(member, block.readInputs(member),
                          block.createInits(member));
      else
        block.buildMember(member);
      continue;
    }
    bool hasWindow = window.tensor && &member == &layers.getFirst();
    SmallVector<Access> inputs =
        block.readInputs(member, hasWindow ? convolution->image : nullptr);
    Access &image = inputs[convolution->image->getOperandNumber()];
    image = hasWindow ? window : bufferImage(*convolution, image);
    if (convolution->weight) {
      Access &weight = inputs[convolution->weight->getOperandNumber()];
      weight = bufferWeight(*convolution, weight);
    }
    made.convolutions.push_back(
        block.buildMember(member, inputs, block.createInits(member))[0]
            .getDefiningOp());
    convolution = &layers.convolutions.front();
  }
  return block.finish()[0];
}

RowBuilder::RowBuilder(RewriterBase &rewriter, const ConvolutionKernel &kernel,
                       BlockBuilder &band, Made &made)
    : rewriter(rewriter), layers(kernel.layers), source(*kernel.source),
      space(layers.nest.space), location(layers.nest.root->getLoc()),
      band(band), made(made), rowAxis(layers.pixelAxes.end()[-2]) {
  Access read = accessOperand(*layers.convolutions.back().image,
                              layers.getFirst().loops, space);
  image = read.tensor;
  window.assign(read.indices.end() - 3, read.indices.end());
  ringRows =
      space
          .getRange(space.substitute(window[0], {{rowAxis, space.constant(0)}}))
          .max +
      1;
}

static Value insertBack(OpBuilder &builder, Value tile, Value slice) {
  auto taken = slice.getDefiningOp<tensor::ExtractSliceOp>();
  return tensor::InsertSliceOp::create(
      builder, taken.getLoc(), tile, taken.getSource(), taken.getMixedOffsets(),
      taken.getMixedSizes(), taken.getMixedStrides());
}

Value RowBuilder::computeSourceRow(AffineExpr row, Value slot) {
  const Nest &nest = source.layers.nest;
  BlockBuilder block(rewriter, nest);
  for (auto [axis, own] :
       llvm::drop_end(llvm::zip(source.layers.pixelAxes, layers.pixelAxes))) {
    AffineExpr offset = own == rowAxis ? row : band.getOffset(own);
    block.cut(axis, nest.space.get(space.build(rewriter, location, offset)),
              space.constant(1));
  }
  block.setDestination({slot, Indices(ArrayRef(nest.axes).take_back(2))});
  return LayerBuilder(source.layers, block, made).build();
}

Value RowBuilder::fillSlot(AffineExpr paddedRow, Value ring) {
  const Nest &nest = source.layers.nest;
  auto getSize = [&](int fromEnd) {
    return nest.getStaticSize(nest.axes.end()[-fromEnd]);
  };
  AffineExpr row = paddedRow - source.top;
  auto update = [&](function_ref<Value(Value)> build) {
    Value slot =
        band.slice({ring,
                    {space.simplify(paddedRow % ringRows),
                     span(getSize(2)) + source.left, span(getSize(1))}},
                   /*always=*/true)
            .tensor;
    return insertBack(rewriter, build(slot), slot);
  };
  auto compute = [&](Value slot) { return computeSourceRow(row, slot); };
  if (!padding)
    return update(compute);

  Value position = space.buildValue(rewriter, location, row);
  Value isInside = arith::CmpIOp::create(
      rewriter, location, arith::CmpIPredicate::ult, position,
      space.buildValue(rewriter, location, space.constant(getSize(3))));
  auto branch = scf::IfOp::create(rewriter, location, ring.getType(), isInside,
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(rewriter, location, update(compute));
  rewriter.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(rewriter, location,
                       update([&](Value slot) { return fill(slot); }));
  return branch.getResult(0);
}

Value RowBuilder::computeRow(AffineExpr step, Value ring, const Access &tile) {
  BlockBuilder block = band;
  block.cut(rowAxis, band.getOffset(rowAxis) + step, space.constant(1));
  Access row = tile;
  llvm::replace(row.indices, band.getLocal(rowAxis), step);
  row = block.slice(row, /*always=*/true);
  block.setDestination(row);
  Indices indices = block.place(window);
  indices[0] = space.simplify(indices[0] % ringRows);
  Value computed =
      LayerBuilder(layers, block, made).build(block.gather({ring, indices}));
  return insertBack(rewriter, computed, row.tensor);
}

Value RowBuilder::build() {
  auto type = cast<RankedTensorType>(image.getType());
  ArrayRef<int64_t> shape = type.getShape().take_back(2);
  Value ring = tensor::EmptyOp::create(rewriter, location,
                                       {ringRows, shape[0], shape[1]},
                                       type.getElementType());
  if (source.pad) {
    padding = buildPaddingValue(rewriter, source.pad);
    int64_t right = source.left + source.layers.nest.getStaticSize(
                                      source.layers.pixelAxes.back());
    for (auto [start, end] : {std::pair<int64_t, int64_t>(0, source.left),
                              std::pair(right, shape[0])})
      if (start < end) {
        Value margin = band.slice({ring,
                                   {span(ringRows), span(end - start) + start,
                                    span(shape[1])}})
                           .tensor;
        ring = insertBack(rewriter, fill(margin), margin);
      }
  }

  Access tile = band.createTiles(layers.nest.members[0])[0];
  AffineExpr local = band.getLocal(rowAxis), one = space.constant(1);
  int64_t stride = *space.getSlope(window[0], rowAxis);
  int64_t shared = std::max<int64_t>(ringRows - stride, 0);
  LoopBuilder loops(rewriter, location, space);
  auto buildStep = [&](AffineExpr step, Carried carried) {
    // After the first step, the ring has the rows that two windows share.
    AffineExpr kept = space.buildMin(rewriter, location, step, one) * shared;
    AffineExpr first = (band.getOffset(rowAxis) + step) * stride + kept;
    Value filled = loops.repeat(space.constant(ringRows) - kept, {carried[1]},
                                [&](AffineExpr row, Carried now) {
                                  return Carried{fillSlot(first + row, now[0])};
                                })[0];
    return Carried{computeRow(step, filled, {carried[0], tile.indices}),
                   filled};
  };
  return loops.repeat(isa<AffineDimExpr>(local) ? space.getCount(local) : one,
                      {tile.tensor, ring}, buildStep)[0];
}

static SmallVector<Cut> findCuts(const Layers &layers, const ImageTile &tile) {
  const Nest &nest = layers.nest;
  SmallVector<Cut> cuts;
  auto cut = [&](AffineExpr axis, int64_t size) {
    int64_t all = nest.getStaticSize(axis);
    if (size && (ShapedType::isDynamic(all) || size < all))
      cuts.push_back(cutBy(nest, axis, nest.space.constant(size)));
  };
  for (auto [position, axis] : llvm::enumerate(layers.pixelAxes)) {
    size_t after = layers.pixelAxes.size() - position - 1;
    cut(axis, after == 0 ? tile.columns : after == 1 ? tile.rows : 1);
  }
  if (layers.channelAxis)
    cut(layers.channelAxis, tile.channels);
  return cuts;
}

void TileConvolution::commit(Plan &plan, RewriterBase &rewriter,
                             Produced &produced) {
  const Layers &layers = plan.kernel.layers;
  const Nest &nest = layers.nest;
  rewriter.setInsertionPoint(nest.root);
  BlockBuilder block(rewriter, nest);
  Made made;
  Operation *loop = buildTileLoops(
      rewriter, nest, findCuts(layers, plan.tile), /*isSerial=*/false, block,
      [&] {
        if (plan.kernel.source)
          block.setTiles(
              nest.members[0],
              RowBuilder(rewriter, plan.kernel, block, made).build());
        else
          LayerBuilder(layers, block, made).build();
      });
  replaceNest(rewriter, nest, loop->getResults());
  produced.add(0, loop);
  for (Operation *convolution : made.convolutions)
    produced.add(1, convolution);

  // A copy that stayed a linalg op would be read through.
  SmallVector<Operation *> noReductions;
  for (Operation *copy : made.copies)
    if (Verdict<KernelPlan> kernel = planKernel(copy, {}, {});
        !kernel.isRefused())
      buildKernel(rewriter, *kernel, noReductions);
}

} // namespace tenon::cpu
