// Gives the statements of a loop a loop each.

#ifndef TENON_TRANSFORM_OPS_LOOPS_REORDER_DISTRIBUTE_H
#define TENON_TRANSFORM_OPS_LOOPS_REORDER_DISTRIBUTE_H

#include "tenon/analysis/memory/Effects.h"
#include "tenon/transform_ops/loops/common/CountedLoop.h"

namespace tenon {

class Distribute : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  struct Options {
    void read(OptionReader &reader) { reader.read("sums_first", sumsFirst); }
    bool sumsFirst = false;
  };

  /// What one new loop does.
  struct Group {
    llvm::SmallVector<mlir::Operation *> ops;
    /// The positions of the values that it carries.
    llvm::SmallVector<unsigned> carried;
  };
  struct Plan {
    CountedLoop loop;
    llvm::SmallVector<Group> groups;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return CountedLoop::is(op);
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_REORDER_DISTRIBUTE_H
