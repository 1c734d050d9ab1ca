// What ops declare about sizes through MLIR's `ValueBoundsOpInterface`.
//
// Its models take `arith` not to wrap and every loop to be signed, so they are
// not asked about those.

#ifndef TENON_ANALYSIS_INDEX_DECLAREDBOUNDS_H
#define TENON_ANALYSIS_INDEX_DECLAREDBOUNDS_H

#include "mlir/IR/Value.h"
#include "tenon/analysis/index/ConstraintSystem.h"

namespace tenon {

struct DeclaredBounds {
  /// About a dimension of `value`, or about an index that it `covers`.
  static DeclaredBounds of(mlir::Value value, std::optional<int64_t> dim);
  static bool covers(mlir::Value index);

  /// What each unknown of `system` is: an index, a dimension, or else null.
  llvm::SmallVector<std::pair<mlir::Value, std::optional<int64_t>>> unknowns;
  ConstraintSystem system;
};

} // namespace tenon

#endif // TENON_ANALYSIS_INDEX_DECLAREDBOUNDS_H
