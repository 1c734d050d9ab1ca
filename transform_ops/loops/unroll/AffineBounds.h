// The bounds of an `affine.for`, as expressions that can be combined.

#ifndef TENON_TRANSFORM_OPS_LOOPS_UNROLL_AFFINEBOUNDS_H
#define TENON_TRANSFORM_OPS_LOOPS_UNROLL_AFFINEBOUNDS_H

#include "tenon/transform_ops/loops/common/CountedLoop.h"

namespace tenon {

/// The bounds over one list of operands, less those that another bound makes
/// redundant.
struct AffineBounds {
  static AffineBounds of(CountedLoop affineLoop);

  /// A bound that takes just the operands that it needs.
  AppliedMap apply(llvm::ArrayRef<mlir::AffineExpr> results) const;
  /// `a - b`, if that is a constant.
  std::optional<int64_t> getDistance(mlir::AffineExpr a,
                                     mlir::AffineExpr b) const;
  /// Whether no overflow can come of subtracting one bound from another, nor of
  /// then subtracting `below` or adding `above`. The quick answer goes by
  /// constant ranges alone.
  bool haveRoom(int64_t below, int64_t above, bool isQuick) const;

  llvm::SmallVector<mlir::AffineExpr> lower, upper;
  llvm::SmallVector<mlir::Value> operands;
  unsigned dimCount = 0;

private:
  mlir::AffineMap getMap(llvm::ArrayRef<mlir::AffineExpr> results) const;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_UNROLL_AFFINEBOUNDS_H
