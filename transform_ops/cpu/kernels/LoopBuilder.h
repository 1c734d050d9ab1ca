// Loops that cover one axis with tiles of static size.

#ifndef TENON_TRANSFORM_OPS_CPU_KERNELS_LOOPBUILDER_H
#define TENON_TRANSFORM_OPS_CPU_KERNELS_LOOPBUILDER_H

#include "tenon/transform_ops/cpu/nest/IndexSpace.h"

namespace tenon::cpu {

/// What loops and branches pass along: tensors being written, or sums.
using Carried = llvm::SmallVector<mlir::Value>;

class LoopBuilder {
public:
  /// Where a tile lies.
  struct Span {
    mlir::AffineExpr offset;
    /// How many elements it has, or else the most that it can have.
    int64_t size;
    /// How many it has, at least 1, where only the run time knows.
    mlir::AffineExpr actualSize = nullptr;
  };
  using Body = llvm::function_ref<Carried(mlir::AffineExpr, Carried)>;
  using TileBody = llvm::function_ref<Carried(Span, Carried)>;

  LoopBuilder(mlir::OpBuilder &builder, mlir::Location location,
              IndexSpace &space)
      : builder(builder), location(location), space(space) {}

  /// Builds no loop for a count of 0 or 1.
  Carried repeat(mlir::AffineExpr count, Carried carried, Body body);

  /// Takes as few tiles of at most `tileSize` as it can, with sizes that differ
  /// by at most one. A lone thin tile would have too few sums to keep a core
  /// busy. With `setsLoneTileApart`, a size that fits one tile gets no loop.
  Carried coverEvenly(mlir::AffineExpr size, int64_t tileSize,
                      bool setsLoneTileApart, Carried carried, TileBody body);

  /// Takes whole tiles, then one for the rest. If only the run time knows the
  /// rest, it takes that one vector at a time.
  Carried coverInVectors(mlir::AffineExpr size, int64_t tileSize, int64_t lanes,
                         Carried carried, TileBody body);

  /// The innermost loops that were built.
  llvm::SmallVector<mlir::Operation *> innermost;

private:
  using CaseBody = llvm::function_ref<Carried(int64_t)>;

  void fill(mlir::Block &block, llvm::function_ref<Carried()> body);
  /// With no `other`, the size is always one of `sizes`.
  Carried branchOnSize(mlir::AffineExpr size, llvm::SmallVector<int64_t> sizes,
                       Carried carried, CaseBody body,
                       llvm::function_ref<Carried()> other = nullptr);
  Carried loopEvenly(mlir::AffineExpr size, int64_t tileSize,
                     llvm::SmallVector<int64_t> sizes, Carried carried,
                     TileBody body);

  mlir::OpBuilder &builder;
  mlir::Location location;
  IndexSpace &space;
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_KERNELS_LOOPBUILDER_H
