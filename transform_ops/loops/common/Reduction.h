// Values that a loop only accumulates into, in an order that does not matter.

#ifndef TENON_TRANSFORM_OPS_LOOPS_COMMON_REDUCTION_H
#define TENON_TRANSFORM_OPS_LOOPS_COMMON_REDUCTION_H

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/transform_ops/loops/common/CountedLoop.h"

namespace tenon {

struct Reduction {
  /// Follows carried value number `position` through branches and inner loops.
  /// `reassociate` lets floats be reordered whatever their ops' flags.
  static Verdict<Reduction> find(CountedLoop loop, unsigned position,
                                 bool reassociate);

  /// What a partial result starts from, if it is to be combined with `init`.
  mlir::Value createStart(mlir::ImplicitLocOpBuilder &b,
                          mlir::Value init) const;
  mlir::Value combine(mlir::ImplicitLocOpBuilder &b, mlir::Value first,
                      mlir::Value second) const;

  mlir::vector::CombiningKind kind;
  /// The ops that accumulate.
  llvm::SmallVector<mlir::Operation *, 1> combiners;
};

/// A partial sum may overflow where the whole one does not.
void dropOverflowFlags(mlir::Operation *combiner);

bool isBranch(mlir::Operation *op);

/// The results and carried values that a counted loop, a branch or the
/// terminator of either hands `use` on to. Empty for any other use.
llvm::SmallVector<mlir::Value, 2> getReceivers(mlir::OpOperand &use);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_COMMON_REDUCTION_H
