#include "tenon/transform_ops/layout/PackViews.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tenon/analysis/memory/StridedViews.h"
#include "tenon/transform_ops/layout/TensorShapes.h"
#include "tenon/transform_ops/utils/ContiguousCopy.h"

using namespace mlir;

namespace tenon {

/// Groups each unit dimension with a wider neighbour.
static SmallVector<ReassociationIndices>
groupUnitDims(ArrayRef<int64_t> shape) {
  SmallVector<ReassociationIndices> groups;
  ReassociationIndices open;
  for (int64_t dim : getIdentityOrder(static_cast<int64_t>(shape.size()))) {
    open.push_back(dim);
    if (shape[dim] != 1)
      groups.push_back(std::exchange(open, {}));
  }
  if (!groups.empty())
    groups.back().append(open);
  return groups;
}

/// Permutes `tensor` by an order that moves only unit dimensions.
static Value moveUnitDims(OpBuilder &builder, Location location, Value tensor,
                          ArrayRef<int64_t> order) {
  RankedTensorType type = getTensorType(tensor);
  SmallVector<int64_t> shape = applyPermutation(type.getShape(), order);
  if (type.getShape().equals(shape))
    return tensor;
  SmallVector<OpFoldResult> sizes =
      applyPermutation(getSizes(builder, location, tensor), order);
  Value dense = tensor::CollapseShapeOp::create(builder, location, tensor,
                                                groupUnitDims(type.getShape()));
  return tensor::ExpandShapeOp::create(builder, location, type.clone(shape),
                                       dense, groupUnitDims(shape), sizes);
}

/// Null if the tiles are whole.
static tensor::PadOp buildPad(OpBuilder &builder, linalg::PackOp pack,
                              const Blocking &blocking,
                              ArrayRef<OpFoldResult> viewSizes) {
  Location location = pack.getLoc();
  Value source = pack.getSource();
  SmallVector<OpFoldResult> low(blocking.groups.size(),
                                builder.getIndexAttr(0));
  SmallVector<OpFoldResult> high = low;
  AffineExpr count, tile, size;
  bindSymbols(builder.getContext(), count, tile, size);
  for (int64_t dim : llvm::seq(pack.getSourceType().getRank())) {
    if (!mayPad(pack, blocking, dim))
      continue;
    const ReassociationIndices &group = blocking.groups[dim];
    high[dim] = affine::makeComposedFoldedAffineApply(
        builder, location, count * tile - size,
        {viewSizes[group[0]], viewSizes[group[1]],
         getSize(builder, location, source, dim)});
  }
  if (high == low)
    return nullptr;
  return tensor::PadOp::create(builder, location, Type(), source, low, high,
                               pack.getPaddingValue());
}

Value buildPackView(OpBuilder &builder, linalg::PackOp pack,
                    ArrayRef<int64_t> order, tensor::PadOp &pad) {
  Location location = pack.getLoc();
  Blocking blocking(pack);
  SmallVector<OpFoldResult> sizes = applyPermutation(
      getSizes(builder, location, pack.getDest()), blocking.viewOrder);
  RankedTensorType viewType = pack.getDestType().clone(
      applyPermutation(pack.getDestType().getShape(), blocking.viewOrder));
  if (!pad)
    pad = buildPad(builder, pack, blocking, sizes);
  // The two sides of a pack may differ in which sizes are static.
  Value view = castIfNeeded(
      builder, location, pad ? pad.getResult() : pack.getSource(),
      tensor::CollapseShapeOp::inferCollapsedType(viewType, blocking.groups));
  if (view.getType() != viewType)
    view = tensor::ExpandShapeOp::create(builder, location, viewType, view,
                                         blocking.groups, sizes);
  return moveUnitDims(builder, location, view,
                      getOrderBetween(blocking.viewOrder, order));
}

Value buildUnpackView(OpBuilder &builder, linalg::UnPackOp unpack,
                      ArrayRef<int64_t> order) {
  Location location = unpack.getLoc();
  Blocking blocking(unpack);
  Value plain = moveUnitDims(builder, location, unpack.getSource(),
                             getOrderBetween(order, blocking.viewOrder));
  if (!unpack.getInnerDimsPos().empty())
    plain = tensor::CollapseShapeOp::create(builder, location, plain,
                                            blocking.groups);

  RankedTensorType type = unpack.getDestType();
  bool mayCrop = llvm::any_of(unpack.getInnerDimsPos(), [&](int64_t dim) {
    return type.isDynamicDim(dim) ||
           type.getDimSize(dim) != getTensorType(plain).getDimSize(dim);
  });
  if (!mayCrop)
    return castIfNeeded(builder, location, plain, type);
  // MLIR takes no slice of a tensor with no elements.
  if (llvm::is_contained(getTensorType(plain).getShape(), 0))
    return unpack.getDest();
  SmallVector<OpFoldResult> offsets(type.getRank(), builder.getIndexAttr(0));
  SmallVector<OpFoldResult> strides(type.getRank(), builder.getIndexAttr(1));
  Value crop = tensor::ExtractSliceOp::create(
      builder, location, type, plain, offsets,
      getSizes(builder, location, unpack.getDest()), strides);
  bool leavesGaps = llvm::any_of(unpack.getInnerDimsPos(),
                                 [](int64_t dim) { return dim > 0; });
  return leavesGaps && mayCrossAsView(unpack.getResult())
             ? createContiguousCopy(builder, crop)
             : crop;
}

Value buildUniform(OpBuilder &builder, Value like, ArrayRef<int64_t> order,
                   Value scalar) {
  Location location = like.getLoc();
  Value empty = tensor::EmptyOp::create(
      builder, location,
      applyPermutation(getSizes(builder, location, like), order),
      getTensorType(like).getElementType());
  if (!scalar)
    return empty;
  return linalg::FillOp::create(builder, location, scalar, empty).getResult(0);
}

} // namespace tenon
