// Which overlaps between buffers a test at run time can rule out.

#ifndef TENON_ANALYSIS_MEMORY_OVERLAPTEST_H
#define TENON_ANALYSIS_MEMORY_OVERLAPTEST_H

#include "mlir/IR/Operation.h"

#include <optional>

namespace tenon {

/// One test compares every pair, so it grows with the square of this.
constexpr size_t maxTestedBuffers = 16;

/// How `split_on_disjoint` records a passed test. The first arm of its `scf.if`
/// names each tested memref anew. Those with different tags don't overlap:
///
///   scf.if %apart {
///     %p = memref.assume_alignment %a, 1 {tenon.disjoint = distinct[0]<>}
///     %q = memref.assume_alignment %b, 1 {tenon.disjoint = distinct[1]<>}
///   } {tenon.disjoint = [distinct[0]<>, distinct[1]<>]}
///
/// This tells other tools nothing, and a pass that takes it apart only loses
/// the knowledge. `memref.distinct_objects` would claim two allocations.
constexpr llvm::StringLiteral disjointAttrName = "tenon.disjoint";

/// Whether `op` gives such a new name, in the arm of its own test.
bool isTestedMemref(mlir::Operation *op);

/// Whether `a` and `b`, which are tested memrefs, were found not to overlap.
bool wereTestedApart(mlir::Operation *a, mlir::Operation *b);

/// Whether `op` makes a view that has only elements of its first operand.
bool staysInsideSource(mlir::Operation *op);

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
