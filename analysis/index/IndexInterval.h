// The values that a form takes over some loops, in terms of the values outside.

#ifndef TENON_ANALYSIS_INDEX_INDEXINTERVAL_H
#define TENON_ANALYSIS_INDEX_INDEXINTERVAL_H

#include "tenon/analysis/index/IndexAlgebra.h"

namespace tenon {

/// The factor of an induction variable in `form`, outside any quotient.
LinearForm::Number getFactor(const LinearForm &form, mlir::Value inductionVar,
                             IndexAlgebra &algebra);

/// Puts the bounds of `range` in terms of those values in the bounds of `model`
/// that like ops compute from the same operands. Each loop that `linalg` is
/// lowered to, for one, has a `memref.dim` of its own.
void adoptTwins(InductionRange &range, InductionRange model,
                IndexAlgebra &algebra);

/// From `low` to `high`, inclusive.
struct IndexInterval {
  /// Grows to hold `other`. Fails unless their ends differ by constants.
  bool join(const IndexInterval &other);

  LinearForm low, high;
};

/// Bounds `form` over all lanes, whose counts are among `limits`, and over the
/// induction variables that `varies`. Nothing if another value in it varies.
std::optional<IndexInterval>
getInterval(const LinearForm &form, llvm::ArrayRef<LinearForm> limits,
            IndexAlgebra &algebra,
            llvm::function_ref<bool(mlir::Value)> varies);

/// Whether `value` changes during one iteration of a `for` loop.
bool variesInIteration(mlir::Value value, mlir::Operation *loop);

} // namespace tenon

#endif // TENON_ANALYSIS_INDEX_INDEXINTERVAL_H
