// Replaces linalg ops, and erases what only served the old ones.

#ifndef TENON_TRANSFORM_OPS_LAYOUT_OPREPLACEMENT_H
#define TENON_TRANSFORM_OPS_LAYOUT_OPREPLACEMENT_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/SetVector.h"

namespace tenon {

/// A `linalg.generic` with the body and the discardable attributes of `op`,
/// which is left without a body.
mlir::linalg::GenericOp
moveIntoGeneric(mlir::RewriterBase &rewriter, mlir::linalg::LinalgOp op,
                mlir::ValueRange operands, llvm::ArrayRef<mlir::AffineMap> maps,
                llvm::ArrayRef<mlir::utils::IteratorType> iterators);

/// Replaces `op`, and erases what only served to build its operands.
void replaceAndClean(mlir::RewriterBase &rewriter, mlir::Operation *op,
                     mlir::ValueRange replacements);

/// Erases the packs, fills, constants, sizes and the like among `pending` that
/// nothing uses, and then those that they used.
void eraseUnused(mlir::RewriterBase &rewriter,
                 llvm::SetVector<mlir::Operation *> pending);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LAYOUT_OPREPLACEMENT_H
