// Turns linear forms back into IR.

#ifndef TENON_TRANSFORM_OPS_LOOPS_COMMON_FORMEMITTER_H
#define TENON_TRANSFORM_OPS_LOOPS_COMMON_FORMEMITTER_H

#include "mlir/IR/Builders.h"
#include "tenon/analysis/index/IndexAlgebra.h"

namespace tenon {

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
