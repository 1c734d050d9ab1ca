// Bounds linear forms, and turns them back into IR.

#ifndef TENON_TRANSFORM_OPS_LOOPS_COMMON_FORMEMITTER_H
#define TENON_TRANSFORM_OPS_LOOPS_COMMON_FORMEMITTER_H

#include "mlir/IR/Builders.h"
#include "tenon/analysis/memory/AccessedElements.h"

namespace tenon {

/// The subscripts of the first element, as the op gives them.
llvm::SmallVector<LinearForm, 2> getForms(const Subscripts &given,
                                          IndexAlgebra &algebra);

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

/// Whether `FormEmitter` can compute `form`, for an affine op if `isAffine`.
bool canEmit(const LinearForm &form, const IndexAlgebra &algebra,
             bool isAffine);

struct FormEmitter {
  /// An expression of the values in `dims`, to which it adds those it needs.
  mlir::AffineExpr toExpr(const LinearForm &form,
                          llvm::SmallVectorImpl<mlir::Value> &dims);
  /// A map with one result for each form. Sets `operands`.
  mlir::AffineMap toMap(llvm::ArrayRef<LinearForm> forms,
                        llvm::SmallVectorImpl<mlir::Value> &operands);
  /// An `index`: a valid affine dimension if `isAffine`, else made of `arith`.
  mlir::Value toValue(const LinearForm &form, bool isAffine);

  mlir::OpBuilder &builder;
  mlir::Location location;
  const IndexAlgebra &algebra;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_COMMON_FORMEMITTER_H
