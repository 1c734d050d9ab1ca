#include "tenon/transform_ops/cpu/BlockBuilder.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "tenon/transform_ops/cpu/Cover.h"
#include "tenon/transform_ops/cpu/PanelCopy.h"

using namespace mlir;

namespace tenon {

TensorAccess sliceAccess(OpBuilder &builder, Location location,
                         const TensorAccess &access, const AxisSpans &spans,
                         ArrayRef<Axis> kept) {
  if (access.axes.empty())
    return access;
  TensorAccess sliced;
  SmallVector<OpFoldResult> offsets, sizes;
  SmallVector<int64_t> shape;
  for (auto [dimension, axis] : llvm::enumerate(access.axes)) {
    AxisSpan span = spans.lookup(axis);
    if (!span.size)
      span = {builder.getIndexAttr(0),
              tensor::getMixedSize(builder, location, access.value, dimension)};
    offsets.push_back(span.offset);
    sizes.push_back(span.size);
    if (llvm::is_contained(kept, axis)) {
      sliced.axes.push_back(axis);
      shape.push_back(isa<Value>(span.size) ? ShapedType::kDynamic
                                            : *getConstantIntValue(span.size));
    }
  }
  SmallVector<OpFoldResult> strides(sizes.size(), builder.getIndexAttr(1));
  auto type = RankedTensorType::get(shape, getElementTypeOrSelf(access.value));
  sliced.value = tensor::ExtractSliceOp::create(
      builder, location, type, access.value, offsets, sizes, strides);
  return sliced;
}

namespace {

class BlockBuilder {
public:
  BlockBuilder(OpBuilder &builder, const Chain &chain, const Tiling &tiling,
               const AxisSpans &spans,
               SmallVectorImpl<Operation *> &contractions)
      : builder(builder), chain(chain), tiling(tiling),
        location(chain.getResult().getLoc()), math{builder, location},
        spans(spans), contractions(contractions) {
    if (chain.rowAxis)
      axes.push_back(*chain.rowAxis);
    axes.push_back(chain.getColumnAxis());
  }

  Value build(Value destination);

private:
  TensorAccess read(const TensorAccess &access, AxisSpan depth = {});
  TensorAccess readPanels(const TensorAccess &access, AxisSpans window);
  Value createEmpty(Type element);
  Value createScratch(Type element);
  Value createGeneric(Location at, ArrayRef<TensorAccess> inputs, Value init,
                      bool reduces,
                      function_ref<Value(OpBuilder &, ValueRange)> body);
  Value copyInto(const TensorAccess &source, Value init);
  Value buildElementwise(const Step &step, Value init);
  Value buildContraction(const Step &step, Value accumulator,
                         AxisSpan depth = {});
  std::pair<Value, AxisSpan> buildLeadingDepths(const Step &step);

  OpBuilder &builder;
  const Chain &chain;
  const Tiling &tiling;
  Location location;
  IndexMath math;
  const AxisSpans &spans;
  SmallVectorImpl<Operation *> &contractions;
  SmallVector<Axis, 4> axes;
  /// The blocks of the steps built so far, and of the old destination.
  DenseMap<Value, Value> blocks;
  DenseMap<Operation *, Value> panelBuffers;
};

} // namespace

TensorAccess BlockBuilder::read(const TensorAccess &access, AxisSpan depth) {
  if (Value block = blocks.lookup(access.value);
      block && chain.isIdentity(access))
    return {block, axes};
  AxisSpans window = spans;
  window[depthAxis] = depth;
  if (access.has(panelAxis))
    return readPanels(access, window);
  SmallVector<Axis, 4> kept = axes;
  kept.push_back(depthAxis);
  return sliceAccess(builder, location, access, window, kept);
}

/// The block's panels of a blocked operand, side by side.
TensorAccess BlockBuilder::readPanels(const TensorAccess &access,
                                      AxisSpans window) {
  Axis columnAxis = chain.getColumnAxis();
  SmallVector<Axis, 4> kept = axes;
  kept.append({depthAxis, inPanelAxis});
  OpFoldResult zero = math.constant(0), columns = spans.at(columnAxis).size;
  int64_t count = tiling.tile.columns / chain.panelWidth;
  window[inPanelAxis] = {zero, count == 1 ? columns
                                          : math.constant(chain.panelWidth)};
  TensorAccess joined = sliceAccess(builder, location, access, window, kept);
  if (count > 1) {
    int64_t last = (chain.getStaticSize(chain.getDeepest(), columnAxis) - 1) /
                   chain.panelWidth;
    SmallVector<Value> panels{joined.value};
    for (int64_t panel : llvm::seq<int64_t>(1, count)) {
      // The panels past the last repeat it, and are cropped away.
      window[panelAxis].offset = math.min(
          math.add(spans.at(panelAxis).offset, panel), math.constant(last));
      panels.push_back(
          sliceAccess(builder, location, access, window, kept).value);
    }
    joined.value = tensor::ConcatOp::create(
        builder, location,
        llvm::find(joined.axes, inPanelAxis) - joined.axes.begin(), panels);
    window = {{inPanelAxis, {zero, columns}}};
    for (auto [axis, size] : llvm::zip(
             joined.axes, tensor::getMixedSizes(builder, location, panels[0])))
      window.try_emplace(axis, AxisSpan{zero, size});
    joined = sliceAccess(builder, location, joined, window, kept);
  }
  llvm::replace(joined.axes, inPanelAxis, columnAxis);
  return joined;
}

Value BlockBuilder::createEmpty(Type element) {
  auto sizes =
      llvm::map_to_vector(axes, [&](Axis axis) { return spans.at(axis).size; });
  return tensor::EmptyOp::create(builder, location, sizes, element);
}

/// A block inside a buffer of static size, which can live on the stack.
Value BlockBuilder::createScratch(Type element) {
  SmallVector<int64_t> shape{tiling.block.columns};
  if (chain.rowAxis)
    shape.insert(shape.begin(), tiling.block.rows);
  AxisSpans window;
  for (Axis axis : axes)
    window[axis] = {math.constant(0), spans.at(axis).size};
  TensorAccess buffer{
      tensor::EmptyOp::create(builder, location, shape, element), axes};
  return sliceAccess(builder, location, buffer, window, axes).value;
}

Value BlockBuilder::createGeneric(
    Location at, ArrayRef<TensorAccess> inputs, Value init, bool reduces,
    function_ref<Value(OpBuilder &, ValueRange)> body) {
  SmallVector<Axis, 4> loops = axes;
  SmallVector<utils::IteratorType> iterators(axes.size(),
                                             utils::IteratorType::parallel);
  if (reduces) {
    loops.push_back(depthAxis);
    iterators.push_back(utils::IteratorType::reduction);
  }
  auto getMap = [&](ArrayRef<Axis> indexedBy) {
    auto positions = llvm::map_to_vector(indexedBy, [&](Axis axis) -> unsigned {
      return llvm::find(loops, axis) - loops.begin();
    });
    return AffineMap::getMultiDimMapWithTargets(loops.size(), positions,
                                                builder.getContext());
  };
  SmallVector<Value> values;
  SmallVector<AffineMap> maps;
  for (const TensorAccess &input : inputs) {
    values.push_back(input.value);
    maps.push_back(getMap(input.axes));
  }
  maps.push_back(getMap(axes));
  auto generic = linalg::GenericOp::create(
      builder, at, init.getType(), values, init, maps, iterators,
      [&](OpBuilder &inner, Location, ValueRange arguments) {
        linalg::YieldOp::create(inner, at, body(inner, arguments));
      });
  return generic.getResult(0);
}

Value BlockBuilder::copyInto(const TensorAccess &source, Value init) {
  if (source.value == init)
    return init;
  return createGeneric(
      location, source, init, false,
      [](OpBuilder &, ValueRange arguments) { return arguments[0]; });
}

/// Clones the step's body, with `arguments` for those of its operands it reads.
static Value cloneBody(OpBuilder &builder, const Step &step,
                       ValueRange arguments) {
  Block &body = step.op->getRegion(0).front();
  IRMapping mapping;
  for (auto [argument, access] : llvm::zip(body.getArguments(), step.operands))
    if (access.value) {
      mapping.map(argument, arguments.front());
      arguments = arguments.drop_front();
    }
  for (Operation &op : body.without_terminator())
    builder.clone(op, mapping);
  return mapping.lookupOrDefault(body.getTerminator()->getOperand(0));
}

Value BlockBuilder::buildElementwise(const Step &step, Value init) {
  SmallVector<TensorAccess> inputs;
  for (const TensorAccess &access : step.operands)
    if (access.value)
      inputs.push_back(read(access));
  return createGeneric(step.op->getLoc(), inputs, init, false,
                       [&](OpBuilder &inner, ValueRange arguments) {
                         return cloneBody(inner, step, arguments);
                       });
}

Value BlockBuilder::buildContraction(const Step &step, Value accumulator,
                                     AxisSpan depth) {
  SmallVector<TensorAccess> inputs{read(step.operands[0], depth),
                                   read(step.operands[1], depth)};
  if (Value buffer = panelBuffers.lookup(step.op)) {
    TensorAccess &panel = inputs[*chain.findPanelOperand(step)];
    panel = copyPanel(builder, location, panel, buffer, tiling.tile.lanes);
  }
  Value result = createGeneric(step.op->getLoc(), inputs, accumulator, true,
                               [&](OpBuilder &inner, ValueRange arguments) {
                                 return cloneBody(inner, step, arguments);
                               });
  contractions.push_back(result.getDefiningOp());
  return result;
}

/// Sums all of the reduction but its last block, which is left to fuse with the
/// steps that follow. Returns the partial sums and that block.
std::pair<Value, AxisSpan> BlockBuilder::buildLeadingDepths(const Step &step) {
  int64_t size = tiling.block.depth;
  OpFoldResult total = chain.buildSize(builder, step, depthAxis);
  OpFoldResult end =
      math.max(math.apply((math.operand(0).ceilDiv(size) - 1) * size, total),
               math.constant(0));
  Value start = copyInto(read(step.operands.back()),
                         createScratch(step.getElementType()));
  auto addPiece = [&](Value depth, Value sums) {
    return buildContraction(step, sums, {depth, math.constant(size)});
  };
  return {buildTensorLoop(math, end, size, start, addPiece),
          {end, math.apply(math.operand(0) - math.operand(1), {total, end})}};
}

Value BlockBuilder::build(Value destination) {
  if (chain.destination)
    blocks[chain.destination] = destination;
  for (const Step &step : chain.steps) {
    if (const auto *packed = tiling.packedDepths.find(step.op);
        packed != tiling.packedDepths.end()) {
      Type element = getElementTypeOrSelf(
          step.operands[*chain.findPanelOperand(step)].value);
      panelBuffers[step.op] = createPanelBuffer(
          builder, location, packed->second, tiling.getBufferColumns(element),
          tiling.tile.lanes, element);
    }
    Value init = &step == &chain.steps.back()
                     ? destination
                     : createEmpty(step.getElementType());
    Value block;
    if (!step.reduces) {
      block = buildElementwise(step, init);
    } else if (&step == &chain.getDeepest() && tiling.block.depth) {
      auto [sums, last] = buildLeadingDepths(step);
      block = buildContraction(step, copyInto({sums, axes}, init), last);
    } else {
      block =
          buildContraction(step, copyInto(read(step.operands.back()), init));
    }
    blocks[step.result] = block;
  }
  return blocks[chain.getResult()];
}

Value buildBlock(OpBuilder &builder, const Chain &chain, const Tiling &tiling,
                 const AxisSpans &spans, Value destination,
                 SmallVectorImpl<Operation *> &contractions) {
  return BlockBuilder(builder, chain, tiling, spans, contractions)
      .build(destination);
}

} // namespace tenon
