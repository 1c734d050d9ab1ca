// An integer that is a value, a constant, or an affine map of values.

#ifndef TENON_INTERFACES_APPLIEDMAP_H
#define TENON_INTERFACES_APPLIEDMAP_H

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/OpDefinition.h"

namespace tenon {

/// A map applied to values. In a loop's bound, it may have several results.
struct AppliedMap {
  AppliedMap(mlir::AffineMap map, mlir::ValueRange operands)
      : map(map), operands(operands) {}
  /// One value, of any integer type, or one constant.
  AppliedMap(mlir::OpFoldResult value);
  AppliedMap(mlir::Value value) : AppliedMap(mlir::OpFoldResult(value)) {}
  template <typename T>
  AppliedMap(mlir::TypedValue<T> value) : AppliedMap(mlir::Value(value)) {}

  /// What `op` computes: the map of an `affine.apply`, `min` or `max`, the
  /// constraints of an `affine.if`, or each result of an
  /// `affine.linearize_index` or `delinearize_index`. Nothing for other ops.
  static std::optional<AppliedMap> of(mlir::Operation *op);

  AppliedMap with(mlir::AffineExpr result) const {
    return {mlir::AffineMap::get(map.getNumDims(), map.getNumSymbols(), result),
            operands};
  }

  /// The value, if the map does nothing but give one. Otherwise null.
  mlir::Value getValue() const;

  mlir::AffineMap map;
  llvm::SmallVector<mlir::Value, 2> operands;
};

} // namespace tenon

#endif // TENON_INTERFACES_APPLIEDMAP_H
