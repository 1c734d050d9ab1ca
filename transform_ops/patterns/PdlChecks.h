// Faults in a pattern that MLIR's verifier lets through, and that its compiler
// or its bytecode crashes on. Each is reported as an error at its place.

#ifndef TENON_TRANSFORM_OPS_PATTERNS_PDLCHECKS_H
#define TENON_TRANSFORM_OPS_PATTERNS_PDLCHECKS_H

#include "mlir/Dialect/PDL/IR/PDLOps.h"
#include "tenon/transform_ops/patterns/PdlNatives.h"

namespace tenon {

mlir::LogicalResult checkPdlMatch(mlir::pdl::PatternOp pattern);

/// Null if there is no such native, or if the call does not fit its signature.
const PdlConstraint *findCalledNative(mlir::pdl::ApplyNativeConstraintOp call);
const PdlRewrite *findCalledNative(mlir::pdl::ApplyNativeRewriteOp call);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_PATTERNS_PDLCHECKS_H
