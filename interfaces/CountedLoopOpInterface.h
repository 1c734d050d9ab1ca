// What the analyses and the loop rewrites need to know of a loop.

#ifndef TENON_INTERFACES_COUNTEDLOOPOPINTERFACE_H
#define TENON_INTERFACES_COUNTEDLOOPOPINTERFACE_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"
#include "tenon/interfaces/AppliedMap.h"

namespace tenon {

/// One dimension of a loop: from the greatest of `lower` to below the least of
/// `upper`. A constant stands for an `index`.
struct CountedRange {
  AppliedMap lower, upper, step;
  bool isUnsigned = false;
};

} // namespace tenon

#include "tenon/interfaces/CountedLoopOpInterface.h.inc"

namespace tenon {

/// The dimensions of `op`, or none if it is not a counted loop.
llvm::SmallVector<CountedRange, 1> getCountedRanges(mlir::Operation *op);

/// Nothing unless `value` is an induction variable of a counted loop.
std::optional<CountedRange> getCountedRange(mlir::Value value);

/// Whether `op` is a loop, counted or not.
bool isLoop(mlir::Operation *op);

/// Attaches both interfaces to `scf.for` and `affine.for`, and the first to
/// `scf.parallel`, `scf.forall` and `affine.parallel`.
void registerCountedLoopModels(mlir::DialectRegistry &registry);

} // namespace tenon

#endif // TENON_INTERFACES_COUNTEDLOOPOPINTERFACE_H
