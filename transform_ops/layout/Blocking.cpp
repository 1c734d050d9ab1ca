#include "tenon/transform_ops/layout/Blocking.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace tenon {

Blocking::Blocking(linalg::PackOp pack)
    : Blocking(pack.getSourceType().getRank(), pack.getOuterDimsPerm(),
               pack.getInnerDimsPos()) {}

Blocking::Blocking(linalg::UnPackOp unpack)
    : Blocking(unpack.getDestType().getRank(), unpack.getOuterDimsPerm(),
               unpack.getInnerDimsPos()) {}

Blocking::Blocking(int64_t plainRank, ArrayRef<int64_t> outerPermutation,
                   ArrayRef<int64_t> tiledDims) {
  DimOrder outerPositions = outerPermutation.empty()
                                ? getIdentityOrder(plainRank)
                                : invertPermutationVector(outerPermutation);
  for (int64_t dim = 0; dim < plainRank; ++dim) {
    ReassociationIndices &group = groups.emplace_back();
    auto addViewDim = [&](int64_t blockedDim) {
      group.push_back(static_cast<int64_t>(viewOrder.size()));
      viewOrder.push_back(blockedDim);
    };
    addViewDim(outerPositions[dim]);
    if (const int64_t *tile = llvm::find(tiledDims, dim);
        tile != tiledDims.end())
      addViewDim(plainRank + (tile - tiledDims.begin()));
  }
}

DimOrder getIdentityOrder(int64_t rank) {
  return llvm::to_vector(llvm::seq<int64_t>(rank));
}

DimOrder getOrderBetween(ArrayRef<int64_t> from, ArrayRef<int64_t> to) {
  return applyPermutation(invertPermutationVector(from), to);
}

bool haveSameLayout(ArrayRef<int64_t> shape, ArrayRef<int64_t> from,
                    ArrayRef<int64_t> to) {
  auto isWide = [&](int64_t dim) { return shape[dim] != 1; };
  return llvm::equal(llvm::make_filter_range(from, isWide),
                     llvm::make_filter_range(to, isWide));
}

static bool isInPlainOrder(RankedTensorType blocked, const Blocking &blocking) {
  return haveSameLayout(blocked.getShape(), blocking.viewOrder,
                        getIdentityOrder(blocked.getRank()));
}

bool movesNothing(linalg::PackOp pack) {
  return isInPlainOrder(pack.getDestType(), Blocking(pack));
}

bool movesNothing(linalg::UnPackOp unpack) {
  return isInPlainOrder(unpack.getSourceType(), Blocking(unpack));
}

bool mayPad(linalg::PackOp pack, const Blocking &blocking, int64_t dim) {
  if (!pack.getPaddingValue() || !blocking.isTiled(dim))
    return false;
  int64_t size = pack.getSourceType().getDimSize(dim);
  int64_t tile = pack.getDestType().getDimSize(
      blocking.viewOrder[blocking.groups[dim].back()]);
  if (tile == 1)
    return false;
  return ShapedType::isDynamic(size) || ShapedType::isDynamic(tile) ||
         size % tile != 0;
}

} // namespace tenon
