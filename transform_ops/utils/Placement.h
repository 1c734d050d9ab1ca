// Some ops take their meaning from the op around them, as `linalg.index` does.
// MLIR has no trait for that, but their verifiers insist on it. So these put an
// op in another place for a moment, and verify it there.

#ifndef TENON_TRANSFORM_OPS_UTILS_PLACEMENT_H
#define TENON_TRANSFORM_OPS_UTILS_PLACEMENT_H

#include "mlir/IR/Operation.h"

namespace tenon {

/// Whether `op` may be put in a region of a new op that stands in its place.
/// The scf dialect must be loaded.
bool mayBeNested(mlir::Operation *op);

/// Whether `op` may stand before `other`, its operands aside.
bool mayStandBefore(mlir::Operation *op, mlir::Operation *other);

/// Checks `op` by itself, which unlike `verify` reads no other op's insides. It
/// reports nothing.
bool verifiesAlone(mlir::Operation *op);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_UTILS_PLACEMENT_H
