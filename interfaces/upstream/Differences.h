// What Tenon needs of MLIR that differs between release 22 and upstream's head.
// Only 22 is tested; the rest was written from upstream's source.

#ifndef TENON_INTERFACES_UPSTREAM_DIFFERENCES_H
#define TENON_INTERFACES_UPSTREAM_DIFFERENCES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/PatternMatch.h"

namespace tenon {

/// Whether `attribute` is a `dense` one of real or complex numbers. After 22,
/// `DenseIntOrFPElementsAttr` has another name and holds other types too.
bool isDenseNumbers(mlir::Attribute attribute);

/// Whether `op` is an arith cast with `nneg`, which comes after 22 and makes
/// poison of a negative operand.
bool hasNonNegativeFlag(mlir::Operation *op);

/// Lowers `vector.multi_reduction` to elementwise ops on its parallel rows.
void populateMultiReductionPatterns(mlir::RewritePatternSet &patterns);

} // namespace tenon

#endif // TENON_INTERFACES_UPSTREAM_DIFFERENCES_H
