// An index is a valid affine symbol if it is defined at the top level of its
// function, or computed from symbols alone. So to move an op can change that.

#ifndef TENON_ANALYSIS_INDEX_AFFINESYMBOLS_H
#define TENON_ANALYSIS_INDEX_AFFINESYMBOLS_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace tenon {

/// Whether every index that `block` defines is a symbol.
bool isAffineTopLevel(mlir::Block *block);

/// Whether the indices that `op` takes must be affine dimensions or symbols.
bool needsAffineOperands(mlir::Operation *op);
/// Those indices.
llvm::SmallVector<mlir::Value> getAffineOperands(mlir::Operation *op);

} // namespace tenon

#endif // TENON_ANALYSIS_INDEX_AFFINESYMBOLS_H
