// Puts one value for another without making an affine op invalid.

#ifndef TENON_TRANSFORM_OPS_LOOPS_REPLACEMENT_H
#define TENON_TRANSFORM_OPS_LOOPS_REPLACEMENT_H

#include "mlir/IR/PatternMatch.h"

namespace tenon {

/// `value`, in a form that can stand for `replaced` in `affine.apply`, which
/// takes any index as a symbol except one that is an affine dimension.
mlir::Value keepValidAsSymbol(mlir::OpBuilder &builder, mlir::Value replaced,
                              mlir::Value value);

/// Replaces a loop whose iterations have all been rebuilt.
void replaceLoop(mlir::RewriterBase &rewriter, mlir::Operation *loop,
                 mlir::ValueRange results);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_REPLACEMENT_H
