// Loops that visit the points of an iteration space in a given order.

#ifndef TENON_TRANSFORM_OPS_LOOPS_REORDER_SCAN_H
#define TENON_TRANSFORM_OPS_LOOPS_REORDER_SCAN_H

#include "tenon/transform_ops/loops/reorder/FormWriter.h"

namespace tenon {

/// Removes `variable` from `constraints`, as Fourier and Motzkin do. Returns
/// whether each point of the result comes from a point of the original.
bool eliminate(Forms &constraints, unsigned variable);

/// A new loop over the variable of a level.
Dimension getDimension(const IterationSpace &space, size_t level);

class Scan {
public:
  using Values = llvm::SmallVector<mlir::Value>;

  /// `constraints` must bound each dimension, and have no other variable. The
  /// body of the loops gets the value of each of `wanted`.
  static Verdict<Scan> plan(IterationSpace &space,
                            llvm::ArrayRef<Dimension> dimensions,
                            Forms constraints,
                            llvm::ArrayRef<LinearForm> wanted);

  /// Gets the wanted values and the carried ones, and returns what to carry on.
  using BodyBuilder = llvm::function_ref<Values(mlir::ValueRange wanted,
                                                mlir::ValueRange carried)>;

  /// Returns the loops, outermost first, and leaves `builder` after them.
  llvm::SmallVector<mlir::Operation *> build(mlir::OpBuilder &builder,
                                             const mlir::IRMapping &parameters,
                                             mlir::ValueRange inits,
                                             BodyBuilder buildBody) const;

private:
  /// The maps are a `FormWriter`'s.
  struct Loop {
    mlir::AffineMap lower, upper;
    Dimension dimension;
    CountedLoop original;
  };

  llvm::SmallVector<Loop> loops;
  mlir::AffineMap wanted;
  /// By unknown, and null for all but parameters.
  Values parameterValues;
  bool isAffine;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_REORDER_SCAN_H
