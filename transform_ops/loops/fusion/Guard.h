// Branches that keep a part of a loop's body to some of its iterations.

#ifndef TENON_TRANSFORM_OPS_LOOPS_FUSION_GUARD_H
#define TENON_TRANSFORM_OPS_LOOPS_FUSION_GUARD_H

#include "tenon/transform_ops/loops/fusion/Span.h"

namespace tenon {

/// A guard to be made.
struct Guard {
  /// Keeps to `part` the iterations of a loop over `whole`, which has one lower
  /// edge. An end of `part` may have no edge.
  static Guard of(Span part, const Span &whole, bool inAffineLoop);

  /// Its arms are empty, and have no terminator if there are `types`.
  mlir::Operation *createBranch(mlir::OpBuilder &builder,
                                mlir::Location location, mlir::Value index,
                                mlir::TypeRange types, bool hasElse) const;

  /// Builds at the insertion point, and returns what to yield.
  using BodyBuilder = llvm::function_ref<llvm::SmallVector<mlir::Value>()>;

  /// Returns what the body yields where it runs, and elsewhere `otherwise`.
  /// Without an edge there is no branch.
  llvm::SmallVector<mlir::Value>
  build(mlir::OpBuilder &builder, mlir::Location location, mlir::Value index,
        mlir::ValueRange otherwise, BodyBuilder buildBody) const;

  Span span;
  /// An `affine.if` subtracts where an `scf.if` compares, so it could overflow.
  bool isAffine;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_FUSION_GUARD_H
