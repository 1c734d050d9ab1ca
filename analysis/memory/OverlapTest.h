// Which overlaps between buffers a test at run time can rule out.

#ifndef TENON_ANALYSIS_MEMORY_OVERLAPTEST_H
#define TENON_ANALYSIS_MEMORY_OVERLAPTEST_H

#include "mlir/IR/Operation.h"

#include <optional>

namespace tenon {

/// One test compares every pair, so it grows with the square of this.
constexpr size_t maxTestedBuffers = 16;

/// Follows the views that cannot reach outside their source, such as
/// `memref.subview`, and returns the memref that holds them all.
mlir::Value getEnclosingMemref(mlir::Value memref);

/// The bytes from one element of `memref` to the next at stride 1. Nothing if
/// its type does not give the addresses that it spans.
std::optional<int64_t> getElementBytes(mlir::Value memref);

/// Whether `transform.tenon.split_on_disjoint` can compare two memrefs.
bool canTestOverlap(mlir::Value a, mlir::Value b);

/// Whether `op` runs only after a test found that `a` and `b`, or buffers
/// tested with them, overlap. Another test would be wasted there.
bool isOverlapFallback(mlir::Operation *op, mlir::Value a, mlir::Value b);

} // namespace tenon

#endif // TENON_ANALYSIS_MEMORY_OVERLAPTEST_H
