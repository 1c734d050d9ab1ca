#include "tenon/transform_ops/layout/ConstantLayout.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/transform_ops/layout/TensorShapes.h"

using namespace mlir;

namespace tenon {

/// Bounds the search from each of a long chain of ops on a run-time value.
constexpr size_t maxChainLength = 16;

SmallVector<int64_t> LayoutStep::getSplitShape() const {
  SmallVector<int64_t> split;
  for (auto [size, tile] : llvm::zip_equal(shape, tiles)) {
    if (tile)
      split.append({llvm::divideCeilSigned(size, tile), tile});
    else
      split.push_back(size);
  }
  return split;
}

static void addStep(ConstantLayout &layout, LayoutStep step) {
  layout.shape = applyPermutation(step.getSplitShape(), step.order);
  layout.steps.push_back(std::move(step));
}

void ConstantLayout::permute(ArrayRef<int64_t> order) {
  addStep(*this, {shape, SmallVector<int64_t>(shape.size(), 0), DimOrder(order),
                  nullptr});
}

std::optional<DimOrder> matchTranspose(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured || !structured.hasPureTensorSemantics() ||
      !structured.isSingleInputOutput() ||
      !llvm::hasSingleElement(*structured.getBlock()) ||
      !isa<RankedTensorType>(op->getOperand(0).getType()))
    return std::nullopt;
  Block *body = structured.getBlock();
  SmallVector<AffineMap> maps = structured.getIndexingMapsArray();
  if (body->getTerminator()->getOperand(0) != body->getArgument(0) ||
      !maps[0].isPermutation() || !maps[1].isPermutation())
    return std::nullopt;
  DimOrder order;
  for (AffineExpr loop : maps[1].getResults())
    order.push_back(maps[0].getResultPosition(loop).value_or(0));
  return order;
}

/// Null unless `scalar` is a constant number. The attribute of an
/// `llvm.mlir.constant` may have another width than its value.
static Attribute matchNumber(Value scalar) {
  Attribute number;
  if (!scalar || !matchPattern(scalar, m_Constant(&number)))
    return nullptr;
  bool fits = isa<IntegerAttr, FloatAttr>(number)
                  ? cast<TypedAttr>(number).getType() == scalar.getType()
                  : isa<ArrayAttr>(number);
  return fits ? number : nullptr;
}

static std::optional<Refusal> addPack(ConstantLayout &layout,
                                      linalg::PackOp pack) {
  LayoutStep step{layout.shape, SmallVector<int64_t>(layout.shape.size(), 0),
                  invertPermutationVector(Blocking(pack).viewOrder), nullptr};
  bool pads = false;
  for (auto [dim, size] :
       llvm::zip_equal(pack.getInnerDimsPos(), pack.getMixedTiles())) {
    int64_t tile = getConstantIntValue(size).value_or(0);
    if (tile <= 0)
      return refuse("a tile size is not a positive constant")
          .note(pack, "the pack is here");
    step.tiles[dim] = tile;
    pads |= step.shape[dim] % tile != 0;
  }
  if (pads)
    step.padding = matchNumber(pack.getPaddingValue());
  if (pads && !step.padding)
    return refuse("the padding value is not a constant of the element type")
        .note(pack, "the tiles of this pack are not whole");
  addStep(layout, std::move(step));
  return std::nullopt;
}

/// Whether `op` leaves the elements in their order.
static bool isReshape(Operation *op) {
  if (isa<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(op))
    return getTensorType(op->getResult(0)).hasStaticShape();
  return isa<tensor::CastOp>(op);
}

Verdict<ConstantLayout> traceConstant(Value value) {
  ConstantLayout layout;
  SmallVector<Operation *> chain;
  while (!(layout.constant = value.getDefiningOp<arith::ConstantOp>())) {
    Operation *op = value.getDefiningOp();
    if (!op ||
        !(isa<linalg::PackOp>(op) || isReshape(op) || matchTranspose(op)))
      return refuse("the source is not a constant")
          .note(value.getLoc(), "this value is only known at run time");
    if (!isOnPlainTensors(op) || !isa<RankedTensorType>(value.getType()))
      return refuse("a tensor is unranked or has an encoding")
          .note(op, "this op uses it");
    if (chain.size() == maxChainLength)
      return refuse("no constant is within {0} ops", maxChainLength)
          .note(op, "the search ended here");
    chain.push_back(op);
    value = op->getOperand(0);
  }

  layout.shape = llvm::to_vector(getTensorType(value).getShape());
  for (Operation *op : llvm::reverse(chain)) {
    ArrayRef<int64_t> declared = getTensorType(op->getResult(0)).getShape();
    if (auto pack = dyn_cast<linalg::PackOp>(op)) {
      if (std::optional<Refusal> refusal = addPack(layout, pack))
        return std::move(*refusal);
    } else if (std::optional<DimOrder> order = matchTranspose(op)) {
      layout.permute(*order);
    } else if (!isa<tensor::CastOp>(op)) {
      layout.shape = llvm::to_vector(declared);
    }
    if (failed(verifyCompatibleShape(layout.shape, declared)))
      return refuse("a type contradicts the shape of the constant")
          .note(op, "this op's result has that type");
  }
  return layout;
}

} // namespace tenon
