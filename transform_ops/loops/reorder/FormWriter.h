// Turns the forms of an iteration space into IR.

#ifndef TENON_TRANSFORM_OPS_LOOPS_REORDER_FORMWRITER_H
#define TENON_TRANSFORM_OPS_LOOPS_REORDER_FORMWRITER_H

#include "tenon/transform_ops/loops/reorder/IterationSpace.h"

namespace tenon {

/// A loop whose induction variable is `origin + step * variable`.
struct Dimension {
  unsigned variable;
  LinearForm origin;
  int64_t step;
  /// The level that it comes from.
  size_t level;
  /// Whether it stands for that level's loop, and so gets its attributes.
  bool isHeir = true;
};

/// Dimension `n` of its expressions is unknown `n` of the space, except that a
/// variable's stands for the induction variable of its loop.
struct FormWriter {
  mlir::AffineExpr write(const LinearForm &form) const;
  mlir::AffineMap toMap(llvm::ArrayRef<mlir::AffineExpr> results) const;

  const IterationSpace &space;
  llvm::ArrayRef<Dimension> dimensions;
  mlir::MLIRContext *context;
};

/// Applies `map` to those of `operands` that it uses. The others may be null.
AppliedMap applyToUsed(mlir::AffineMap map, mlir::ValueRange operands);

/// Writes `forms` for a copy of the space's own loops. `copies` has the
/// parameters, and the induction variables that the forms need.
AppliedMap express(mlir::OpBuilder &builder, const IterationSpace &space,
                   llvm::ArrayRef<LinearForm> forms,
                   const mlir::IRMapping &parameters,
                   const mlir::IRMapping &copies);

/// An empty loop over an `index`. It is of the kind of `model` if it can be.
CountedLoop createLoop(mlir::OpBuilder &builder, CountedLoop model,
                       bool isAffine, const AppliedMap &lower,
                       const AppliedMap &upper, int64_t step,
                       mlir::ValueRange inits);

/// Copies the ops in `loop`, and returns what the copy yields.
llvm::SmallVector<mlir::Value>
copyBody(mlir::OpBuilder &builder, CountedLoop loop, mlir::IRMapping &copies);

/// Ends new loops, of which each holds the next, with the innermost yielding
/// `values`. Leaves `builder` after them.
void closeLoops(mlir::OpBuilder &builder,
                llvm::ArrayRef<mlir::Operation *> loops,
                mlir::ValueRange values);

/// `value`, in a form that can stand for the variable of `loop`.
mlir::Value toIndexOf(mlir::OpBuilder &builder, CountedLoop loop,
                      mlir::Value value);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_REORDER_FORMWRITER_H
