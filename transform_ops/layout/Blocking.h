// How a pack or an unpack relates a plain tensor to a blocked one.

#ifndef TENON_TRANSFORM_OPS_LAYOUT_BLOCKING_H
#define TENON_TRANSFORM_OPS_LAYOUT_BLOCKING_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/ReshapeOpsUtils.h"

namespace tenon {

/// A permutation of a tensor's dimensions: new dimension `i` is old dimension
/// `order[i]`.
using DimOrder = llvm::SmallVector<int64_t>;

/// A blocked tensor is a permutation of a *view*: the plain tensor, padded,
/// with each tiled dimension split in place into a tile count and a tile.
struct Blocking {
  explicit Blocking(mlir::linalg::PackOp pack);
  explicit Blocking(mlir::linalg::UnPackOp unpack);

  bool isTiled(int64_t plainDim) const { return groups[plainDim].size() == 2; }

  /// The view's dimensions for each plain dimension.
  llvm::SmallVector<mlir::ReassociationIndices> groups;
  /// Takes the blocked tensor to the view.
  DimOrder viewOrder;

private:
  Blocking(int64_t plainRank, llvm::ArrayRef<int64_t> outerPermutation,
           llvm::ArrayRef<int64_t> tiledDims);
};

DimOrder getIdentityOrder(int64_t rank);

/// Takes a tensor that was permuted by `from` to the one permuted by `to`.
DimOrder getOrderBetween(llvm::ArrayRef<int64_t> from,
                         llvm::ArrayRef<int64_t> to);

/// Whether permuting `shape` by `from` and by `to` lays the elements out alike,
/// which is so if the two differ in unit dimensions alone.
bool haveSameLayout(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> from,
                    llvm::ArrayRef<int64_t> to);

/// Whether the blocked tensor's elements are in the plain tensor's order.
bool movesNothing(mlir::linalg::PackOp pack);
bool movesNothing(mlir::linalg::UnPackOp unpack);

/// Whether `pack` may put its padding value into plain dimension `dim`.
bool mayPad(mlir::linalg::PackOp pack, const Blocking &blocking, int64_t dim);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LAYOUT_BLOCKING_H
