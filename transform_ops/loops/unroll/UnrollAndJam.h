#ifndef TENON_TRANSFORM_OPS_LOOPS_UNROLL_UNROLLANDJAM_H
#define TENON_TRANSFORM_OPS_LOOPS_UNROLL_UNROLLANDJAM_H

#include "tenon/analysis/memory/Effects.h"
#include "tenon/transform_ops/loops/common/Reduction.h"
#include "tenon/transform_ops/loops/unroll/IterationGroups.h"

namespace tenon {

/// Repeats the body of an outer loop, and merges the copies of its inner loops.
class UnrollAndJam : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  struct Options : GroupOptions {
    void read(OptionReader &reader);
    bool reassociate = false;
    /// The levels of loops in a candidate. Absent means two or three.
    std::optional<int64_t> height;
  };
  struct Plan {
    IterationGroups groups;
    /// The inner loops, and their guards, whose copies become one.
    llvm::DenseSet<mlir::Operation *> jammed;
    /// For each carried value, a reduction if each copy must keep its own part.
    llvm::SmallVector<std::optional<Reduction>, 1> split;
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_UNROLL_UNROLLANDJAM_H
