// What vector code still says about the bounds of the loop that it came from.
// Each function adds forms that are not negative when an element is accessed.

#ifndef TENON_ANALYSIS_MEMORY_ENABLEDLANES_H
#define TENON_ANALYSIS_MEMORY_ENABLEDLANES_H

#include "tenon/analysis/index/IndexAlgebra.h"

namespace tenon {

/// A vector load, store or gather may run on from one row into the next. With
/// this attribute, every enabled lane is in bounds along each dimension, as the
/// scalar access was. A pass that drops it only loses the knowledge.
constexpr llvm::StringLiteral lanesInBoundsName = "tenon.in_bounds";

/// The mask of a `vector.maskedload` or `vector.maskedstore`, or else null.
mlir::Value getLaneMask(mlir::Operation *op);

/// For the position `lanes` in `mask` to be enabled.
void addMaskLimits(mlir::Value mask, llvm::ArrayRef<LinearForm> lanes,
                   IndexAlgebra &algebra,
                   llvm::SmallVectorImpl<LinearForm> &limits);

/// For `access` to run, if it is in a branch on one lane of a mask.
void addGuardLimits(mlir::Operation *access, IndexAlgebra &algebra,
                    llvm::SmallVectorImpl<LinearForm> &limits);

/// Unrolled and vectorized loops count their iterations as
/// `max(upper, lower) - lower`. Where there are any, that maximum is `upper`.
void addSpanLimits(mlir::Operation *access,
                   llvm::ArrayRef<LinearForm> subscripts, IndexAlgebra &algebra,
                   llvm::SmallVectorImpl<LinearForm> &limits);

} // namespace tenon

#endif // TENON_ANALYSIS_MEMORY_ENABLEDLANES_H
