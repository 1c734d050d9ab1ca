// Covers one side of a tensor with tiles of static size.

#ifndef TENON_TRANSFORM_OPS_CPU_COVER_H
#define TENON_TRANSFORM_OPS_CPU_COVER_H

#include "tenon/transform_ops/cpu/IndexMath.h"

namespace tenon {

/// Where a tile lies along the rows or the columns.
struct TileSide {
  mlir::OpFoldResult offset;
  /// How many there are, or else the most that there can be.
  int64_t size;
  /// How many there are, where only the run time knows. Never for rows.
  mlir::Value actualSize = nullptr;
};

/// Writes one tile into a tensor, and returns the new tensor.
using TileBuilder = llvm::function_ref<mlir::Value(TileSide, mlir::Value)>;

/// A loop from 0, whose `body` takes the index and the tensor so far.
mlir::Value
buildTensorLoop(const IndexMath &math, mlir::OpFoldResult end, int64_t step,
                mlir::Value tensor,
                llvm::function_ref<mlir::Value(mlir::Value, mlir::Value)> body);

/// Takes as few tiles of at most `tileSize` as it can, with sizes that differ
/// by at most one. A lone thin tile would have too few sums to keep a core
/// busy.
mlir::Value coverEvenly(const IndexMath &math, mlir::OpFoldResult size,
                        int64_t tileSize, mlir::Value tensor,
                        TileBuilder buildTile);

/// Takes whole tiles, then one for the rest, which has an `actualSize` if only
/// the run time knows it.
mlir::Value coverWithMask(const IndexMath &math, mlir::OpFoldResult size,
                          int64_t tileSize, mlir::Value tensor,
                          TileBuilder buildTile);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_COVER_H
