// Keeps slices from crossing a call or a return as if they were contiguous.
//
// Where functions take identity layouts, MLIR's bufferization casts a buffer
// with dynamic strides to that layout, though its rows may have gaps. The other
// side then reads the wrong elements.

#ifndef TENON_ANALYSIS_MEMORY_STRIDEDVIEWS_H
#define TENON_ANALYSIS_MEMORY_STRIDEDVIEWS_H

#include "mlir/IR/Builders.h"

namespace tenon {

/// Whether `value` may be such a slice, and so can't be passed or returned.
bool needsCopyToCross(mlir::Value value);

/// Whether a slice in place of `tensor` may get to a call or a return that way.
bool mayCrossAsView(mlir::Value tensor);

} // namespace tenon

#endif // TENON_ANALYSIS_MEMORY_STRIDEDVIEWS_H
