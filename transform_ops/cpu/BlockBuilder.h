// Builds a chain's ops over one block of its result.

#ifndef TENON_TRANSFORM_OPS_CPU_BLOCKBUILDER_H
#define TENON_TRANSFORM_OPS_CPU_BLOCKBUILDER_H

#include "tenon/transform_ops/cpu/IndexMath.h"
#include "tenon/transform_ops/cpu/Tiling.h"

namespace tenon {

/// Where a block lies along one axis.
struct AxisSpan {
  mlir::OpFoldResult offset;
  mlir::OpFoldResult size;
};
using AxisSpans = llvm::SmallDenseMap<Axis, AxisSpan>;

/// Slices `access` to `spans`, and drops all axes but `kept`. An axis with no
/// span is taken whole.
TensorAccess sliceAccess(mlir::OpBuilder &builder, mlir::Location location,
                         const TensorAccess &access, const AxisSpans &spans,
                         llvm::ArrayRef<Axis> kept);

/// Returns the block of the result, written into `destination`. The new ops
/// have only the row and column axes, and the contractions go into
/// `contractions`.
mlir::Value buildBlock(mlir::OpBuilder &builder, const Chain &chain,
                       const Tiling &tiling, const AxisSpans &spans,
                       mlir::Value destination,
                       llvm::SmallVectorImpl<mlir::Operation *> &contractions);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_BLOCKBUILDER_H
