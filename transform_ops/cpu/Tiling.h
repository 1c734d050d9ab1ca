// The sizes with which one chain is cut into blocks, checked against its shape.

#ifndef TENON_TRANSFORM_OPS_CPU_TILING_H
#define TENON_TRANSFORM_OPS_CPU_TILING_H

#include "tenon/transform_ops/cpu/Chain.h"
#include "tenon/transform_ops/cpu/Tiles.h"
#include "llvm/ADT/MapVector.h"

namespace tenon {

struct Tiling {
  /// Of a buffer for a packed weight. It may have spare ones.
  int64_t getBufferColumns(mlir::Type element) const;

  RegisterTile tile;
  CacheBlock block;
  /// The contractions whose weight is copied into a buffer, with the depth of
  /// that buffer.
  llvm::SmallMapVector<mlir::Operation *, int64_t, 2> packedDepths;
};

/// `pack` is for the weight of the deepest contraction, and `packOthers` for
/// those of the rest.
Verdict<Tiling> planTiling(const Chain &chain, RegisterTile tile,
                           CacheBlock block, bool pack, bool packOthers);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_TILING_H
