// What is known of an integer, wherever it is used, unless it is poison.
//
// A query looks at a bounded number of definitions and keeps no state. `index`
// has 64 bits. Arithmetic in `arith` wraps; in affine maps it does not
// overflow.

#ifndef TENON_ANALYSIS_INDEX_BOUNDS_H
#define TENON_ANALYSIS_INDEX_BOUNDS_H

#include "mlir/IR/AffineMap.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

namespace tenon {

/// A map applied to values. In a loop's bound, it may have several results.
struct AppliedMap {
  AppliedMap(mlir::AffineMap map, mlir::ValueRange operands)
      : map(map), operands(operands) {}
  /// One value, of any integer type, or one constant.
  AppliedMap(mlir::OpFoldResult value);

  /// What `op` computes: the map of an `affine.apply`, `min` or `max`, the
  /// constraints of an `affine.if`, or each result of an
  /// `affine.linearize_index` or `delinearize_index`. Nothing for other ops.
  static std::optional<AppliedMap> of(mlir::Operation *op);

  AppliedMap with(mlir::AffineExpr result) const {
    return {mlir::AffineMap::get(map.getNumDims(), map.getNumSymbols(), result),
            operands};
  }

  mlir::AffineMap map;
  llvm::SmallVector<mlir::Value, 2> operands;
};

/// One dimension of a loop: from the greatest of `lower` to below the least of
/// `upper`.
struct CountedRange {
  AppliedMap lower, upper, step;
  bool isUnsigned = false;
};

/// The dimensions of `loop`, or none if it is not a loop with bounds.
llvm::SmallVector<CountedRange, 1> getCountedRanges(mlir::Operation *loop);

/// The range of an integer, or of all the elements of a vector or a tensor.
mlir::ConstantIntRanges inferRange(mlir::Value value);
/// The range of the first result.
mlir::ConstantIntRanges inferRange(const AppliedMap &applied);

/// Whether the signed result of an `arith` sum, difference, product or left
/// shift is exact, by its flags or by the ranges of its operands.
bool cannotWrap(mlir::Operation *op);

/// Whether the first result of `index` is below the size of a dimension.
bool isBelowSize(const AppliedMap &index, mlir::Value shaped, unsigned dim);
bool isAtLeast(const AppliedMap &value, int64_t least);
bool haveEqualSizes(mlir::Value a, mlir::Value b);

/// Whether the body of `loop` runs at least once.
bool isSureToIterate(mlir::Operation *loop);

/// At most how often the body of `loop` runs, if that is known.
std::optional<uint64_t> inferMaxIterations(mlir::Operation *loop);

} // namespace tenon

#endif // TENON_ANALYSIS_INDEX_BOUNDS_H
