// Copies what a loop reads into contiguous buffers, ahead of it.

#ifndef TENON_TRANSFORM_OPS_LOOPS_REORDER_COPYTILE_H
#define TENON_TRANSFORM_OPS_LOOPS_REORDER_COPYTILE_H

#include "tenon/analysis/memory/Effects.h"
#include "tenon/transform_ops/loops/reorder/Scan.h"

namespace tenon {

class CopyTile : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  struct Options {
    void read(OptionReader &reader);
    llvm::SmallVector<mlir::Operation *> reads;
    int64_t height = 3;
    bool keepRows = false;
  };

  /// The buffer of one read: a load, or arithmetic on loads. It has a dimension
  /// for each loop that the read depends on.
  struct Copy {
    /// The read comes last, after the ops that compute its operands.
    llvm::SmallVector<mlir::Operation *> ops;
    IterationSpace space;
    llvm::SmallVector<size_t> levels;
    /// For each of those levels, the subscript in the buffer, and its size.
    Forms subscripts, sizes;
    /// What holds if the read runs at all.
    Forms conditions;
    /// Its body gets the induction variables, and then the subscripts.
    Scan scan;
  };
  struct Plan {
    CountedLoop loop;
    llvm::SmallVector<Copy, 0> copies;
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_REORDER_COPYTILE_H
