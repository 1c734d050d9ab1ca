// The outer levels of a loop nest, taken apart into perfect nests.

#ifndef TENON_TRANSFORM_OPS_LOOPS_REORDER_BAND_H
#define TENON_TRANSFORM_OPS_LOOPS_REORDER_BAND_H

#include "tenon/transform_ops/loops/common/Reduction.h"
#include "tenon/transform_ops/loops/reorder/Statements.h"

namespace tenon {

struct Band {
  static constexpr size_t maxDepth = 8;

  /// The body of a loop at the last level, or some ops between loops.
  struct Part {
    /// The loops around it, from the band's first.
    llvm::SmallVector<CountedLoop> loops;
    llvm::SmallVector<mlir::Operation *> ops;
  };

  /// Takes `depth` levels, of which at least one part has all.
  static Verdict<Band> find(mlir::Operation *target, size_t depth,
                            Statements &statements);

  /// Copies a part for one iteration, and returns the values to carry on.
  /// `indices` has the induction variable of each of its loops.
  llvm::SmallVector<mlir::Value> buildPart(mlir::OpBuilder &builder,
                                           const Part &part,
                                           mlir::ValueRange indices,
                                           mlir::ValueRange carried) const;

  CountedLoop root;
  /// In the order of the text. If the root carries values, there is one.
  llvm::SmallVector<Part, 1> parts;
  /// The reductions of the carried values, if their order changes.
  llvm::SmallVector<Reduction, 0> reductions;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_REORDER_BAND_H
