// The loops over the tiles of a nest's result.

#ifndef TENON_TRANSFORM_OPS_CPU_TILING_TILELOOPS_H
#define TENON_TRANSFORM_OPS_CPU_TILING_TILELOOPS_H

#include "tenon/transform_ops/cpu/tiling/BlockBuilder.h"

namespace tenon::cpu {

/// An axis in `count` pieces of `step`, of which the last may be shorter.
struct Cut {
  mlir::AffineExpr axis, step, count;
};

inline Cut cutBy(const Nest &nest, mlir::AffineExpr axis,
                 mlir::AffineExpr step) {
  return {axis, step,
          nest.space.simplify(nest.space.getCount(axis).ceilDiv(step))};
}

/// Builds an `scf.forall`, or with `isSerial` a nest of `scf.for`, and returns
/// the outermost loop. `buildMembers` fills in one tile.
mlir::Operation *buildTileLoops(mlir::RewriterBase &rewriter, const Nest &nest,
                                llvm::ArrayRef<Cut> cuts, bool isSerial,
                                BlockBuilder &block,
                                llvm::function_ref<void()> buildMembers);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_TILING_TILELOOPS_H
