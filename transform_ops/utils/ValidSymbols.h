// `affine.apply` takes any index as a symbol except an affine dimension. These
// hide an index that a rewrite turns into one behind an addition of 0.

#ifndef TENON_TRANSFORM_OPS_UTILS_VALIDSYMBOLS_H
#define TENON_TRANSFORM_OPS_UTILS_VALIDSYMBOLS_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/PatternMatch.h"

namespace tenon {

/// `value`, in a form that can stand for `replaced`.
mlir::Value keepValidAsSymbol(mlir::OpBuilder &builder, mlir::Value replaced,
                              mlir::Value value);

/// For an op whose operands have moved: an index becomes a dimension when what
/// it is computed from turns into a symbol.
void mendAffineApply(mlir::RewriterBase &rewriter,
                     mlir::affine::AffineApplyOp apply);

/// Replaces a loop whose iterations have all been rebuilt.
void replaceLoop(mlir::RewriterBase &rewriter, mlir::Operation *loop,
                 mlir::ValueRange results);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_UTILS_VALIDSYMBOLS_H
