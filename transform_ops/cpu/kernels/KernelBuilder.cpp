// The loops over a nest's result, and each register tile in them.

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/transform_ops/cpu/kernels/ReductionBuilder.h"
#include "tenon/transform_ops/cpu/nest/Contraction.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"

using namespace mlir;

namespace tenon::cpu {

/// So few rows come from a tile of a larger kernel, whose weight is in a cache.
constexpr int64_t maxShortRows = 64;
/// Rows that fill fewer tiles than this would leave some of them thin.
constexpr int64_t maxMergedTiles = 4;

namespace {

class KernelBuilder {
public:
  KernelBuilder(RewriterBase &rewriter, const KernelPlan &plan,
                SmallVectorImpl<Operation *> &reductions)
      : plan(plan), nest(plan.nest), space(nest.space), reductions(reductions),
        elements(rewriter, nest, plan.reads, plan.liberties.fma),
        loops(rewriter, elements.location, space) {}

  Carried build();

private:
  Carried cover(AffineExpr axis, AffineExpr count, Carried tensors,
                LoopBuilder::TileBody body);
  AffineExpr findOuterRowAxis() const;
  Carried buildAxes(ArrayRef<AffineExpr> axes, Carried tensors);
  SmallVector<Register> createRegisters();
  SmallVector<const Member *> orderReductions() const;
  Carried buildTile(Carried tensors);

  const KernelPlan &plan;
  const Nest &nest;
  IndexSpace &space;
  SmallVectorImpl<Operation *> &reductions;
  ElementBuilder elements;
  LoopBuilder loops;
  Carried destinations;
  /// Whether the kernel writes to the whole buffer that its destination is in.
  bool isInScratch = false;
  /// An axis that is covered together with the rows, as if they were one.
  AffineExpr mergedAxis;
  DenseMap<AffineExpr, LoopBuilder::Span> spans;
};

} // namespace

SmallVector<Register> KernelBuilder::createRegisters() {
  Substitution position;
  for (auto [axis, span] : spans)
    position[axis] = span.offset;
  LoopBuilder::Span one{space.constant(0), 1};
  LoopBuilder::Span rows = plan.rowAxis ? spans.at(plan.rowAxis) : one;
  LoopBuilder::Span columns = plan.columnAxis ? spans.at(plan.columnAxis) : one;
  int64_t width = plan.tile.lanes;
  SmallVector<Lanes> vectors;
  for (int64_t done = 0; done < columns.size; done += width)
    vectors.emplace_back(elements.rewriter, elements.location, space, width,
                         columns.actualSize ? columns.actualSize
                                            : space.constant(std::min(
                                                  width, columns.size - done)));
  SmallVector<Register> registers;
  for (int64_t row : llvm::seq(rows.size)) {
    for (auto [vector, lanes] : llvm::enumerate(vectors)) {
      if (plan.rowAxis)
        position[plan.rowAxis] = rows.offset + row;
      if (mergedAxis) {
        AffineExpr length = space.getCount(plan.rowAxis);
        position[mergedAxis] = (rows.offset + row).floorDiv(length);
        position[plan.rowAxis] = (rows.offset + row) % length;
      }
      if (plan.columnAxis)
        position[plan.columnAxis] =
            columns.offset + vector * width + lanes.variable;
      registers.push_back({position, lanes});
    }
  }
  return registers;
}

/// Producers come first. So does the longest loop, if it can: LLVM would sink
/// arithmetic past it, and spill everything that was loaded for that.
SmallVector<const Member *> KernelBuilder::orderReductions() const {
  const Member *deepest = findDeepest(nest);
  SmallPtrSet<Operation *, 8> needed;
  for (const Member &member : nest.members)
    if (&member == deepest ||
        llvm::any_of(member.readers, [&](OpOperand *reader) {
          return reader && needed.contains(reader->getOwner());
        }))
      needed.insert(member.op);
  SmallVector<const Member *> order;
  for (bool isNeeded : {true, false})
    for (const Member &member : llvm::reverse(nest.members))
      if (member.reduces() && needed.contains(member.op) == isNeeded)
        order.push_back(&member);
  return order;
}

Carried KernelBuilder::buildTile(Carried tensors) {
  SmallVector<Register> registers = createRegisters();
  DenseMap<Operation *, Carried> sums;
  size_t current = 0;
  std::optional<int64_t> currentLane;
  auto select = [&](size_t index, std::optional<int64_t> lane) {
    current = index;
    currentLane = lane;
    elements.overwritten.clear();
    for (auto [old, result, now] :
         llvm::zip(destinations, nest.results, tensors))
      elements.overwritten.push_back(
          {{old, space.substitute(result.indices, registers[index].position)},
           now});
  };
  elements.readSum = [&](OpResult result) {
    Operation *op = result.getOwner();
    Value sum =
        sums[op][current * op->getNumResults() + result.getResultNumber()];
    return currentLane ? elements.mover.extractLane(sum, *currentLane,
                                                    registers[current].lanes)
                       : sum;
  };
  for (const Member *member : orderReductions()) {
    Carried results =
        buildReduction(elements, plan, *member, registers, select, reductions);
    sums[member->op] = std::move(results);
  }

  for (auto [index, at] : llvm::enumerate(registers)) {
    select(index, std::nullopt);
    Carried values;
    for (auto [result, place] : llvm::zip(nest.results, elements.overwritten))
      values.push_back(elements.widen(
          elements.read({result.tensor, place.first.indices}, at.lanes),
          at.lanes));
    for (auto [value, tensor, place] :
         llvm::zip(values, tensors, elements.overwritten))
      tensor = elements.mover.store(value, {tensor, place.first.indices},
                                    at.lanes, isInScratch);
  }
  return tensors;
}

Carried KernelBuilder::cover(AffineExpr axis, AffineExpr count, Carried tensors,
                             LoopBuilder::TileBody body) {
  const RegisterTile &tile = plan.tile;
  if (axis == plan.columnAxis)
    return loops.coverInVectors(count, tile.columns, tile.lanes, tensors, body);
  if (axis == plan.rowAxis && plan.sharesWeight) {
    // Only a weight of static size is prefetched, and that goes by whether a
    // loop reads it again.
    bool isStatic = plan.columnAxis &&
                    space.getRange(count).max > maxShortRows &&
                    !space.getChoices(space.getCount(plan.columnAxis)).empty();
    return loops.coverEvenly(count, tile.rows, isStatic, tensors, body);
  }
  if (axis == plan.rowAxis && tile.rows > 1)
    return loops.coverInVectors(count, tile.rows, 1, tensors, body);
  return loops.repeat(count, tensors, [&](AffineExpr index, Carried current) {
    return body({index, 1}, current);
  });
}

Carried KernelBuilder::buildAxes(ArrayRef<AffineExpr> axes, Carried tensors) {
  if (axes.empty())
    return elements.inScope([&] { return buildTile(tensors); });
  return elements.forEachPiece(
      axes[0], tensors,
      [&](AffineExpr start, AffineExpr count, Carried before) {
        if (mergedAxis && axes[0] == plan.rowAxis)
          count = count * space.getCount(mergedAxis);
        return cover(axes[0], count, before,
                     [&](LoopBuilder::Span span, Carried now) {
                       span.offset = start + span.offset;
                       spans[axes[0]] = span;
                       return buildAxes(axes.drop_front(), now);
                     });
      });
}

/// Whether the slice is the start of a buffer whose other elements are unused.
static bool startsScratch(tensor::ExtractSliceOp slice) {
  return slice && slice.hasZeroOffset() && slice.hasUnitStride() &&
         slice.getDroppedDims().none() && slice.getSource().hasOneUse() &&
         slice.getSourceType().getRank() &&
         slice.getSourceType().getShape().back() > 0 &&
         isa_and_present<tensor::EmptyOp, scf::ForOp, scf::IndexSwitchOp,
                         vector::TransferWriteOp>(
             slice.getSource().getDefiningOp());
}

/// Another axis along which the weight stays the same, as an image's height is.
AffineExpr KernelBuilder::findOuterRowAxis() const {
  const Member *deepest = findDeepest(nest);
  if (!plan.sharesWeight || !plan.rowAxis || !deepest)
    return nullptr;
  Indices axes = nest.getLongAxes();
  for (AffineExpr axis : llvm::reverse(axes))
    if (axis != plan.rowAxis && axis != plan.columnAxis &&
        llvm::none_of(deepest->op.getDpsInputOperands(), [&](OpOperand *input) {
          Indices read = accessOperand(*input, deepest->loops, space).indices;
          return dependsOn(read, plan.columnAxis) && dependsOn(read, axis);
        }))
      return axis;
  return nullptr;
}

Carried KernelBuilder::build() {
  destinations = createDestinations(elements.rewriter, nest);
  Indices axes = nest.getLongAxes();
  Indices innermost{plan.rowAxis, plan.columnAxis};
  if (plan.sharesWeight)
    std::swap(innermost[0], innermost[1]);
  // The rows of a transpose are then written from end to end.
  if (plan.isTransposing && axes.front() == plan.rowAxis)
    innermost = {plan.columnAxis};
  if (AffineExpr outer = findOuterRowAxis()) {
    int64_t rows = nest.getStaticSize(plan.rowAxis);
    if (rows > 0 && rows < maxMergedTiles * plan.tile.rows &&
        rows % plan.tile.rows && nest.getStaticSize(outer) > 0 &&
        plan.reads.crossings.empty())
      llvm::erase(axes, mergedAxis = outer);
    else
      innermost.insert(innermost.begin() + 1, outer);
  }
  for (AffineExpr axis : innermost) {
    llvm::erase(axes, axis);
    if (axis)
      axes.push_back(axis);
  }
  // In the buffer itself strides are static, and vectors can be whole.
  auto slice = destinations[0].getDefiningOp<tensor::ExtractSliceOp>();
  isInScratch = destinations.size() == 1 && startsScratch(slice) &&
                !plan.reads.findCrossing(plan.columnAxis, space);
  if (!isInScratch)
    return buildAxes(axes, destinations);
  Value buffer = buildAxes(axes, {slice.getSource()})[0];
  return {tensor::ExtractSliceOp::create(
      elements.rewriter, elements.location, slice.getType(), buffer,
      slice.getMixedOffsets(), slice.getMixedSizes(), slice.getMixedStrides())};
}

SmallVector<Value> buildKernel(RewriterBase &rewriter, const KernelPlan &plan,
                               SmallVectorImpl<Operation *> &reductions) {
  rewriter.setInsertionPoint(plan.nest.root);
  Carried results = KernelBuilder(rewriter, plan, reductions).build();
  replaceNest(rewriter, plan.nest, results);
  return results;
}

} // namespace tenon::cpu
