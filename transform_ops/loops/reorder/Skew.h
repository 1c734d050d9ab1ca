// Shifts the range of an inner loop by a multiple of an outer loop's variable.

#ifndef TENON_TRANSFORM_OPS_LOOPS_REORDER_SKEW_H
#define TENON_TRANSFORM_OPS_LOOPS_REORDER_SKEW_H

#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/loops/reorder/IterationSpace.h"

namespace tenon {

class Skew : public Rule {
public:
  using Rule::Rule;

  struct Options {
    void read(OptionReader &reader);
    int64_t factor = 1;
    int64_t level = 1;
  };
  struct Plan {
    /// Its last level is a loop to skew.
    struct Shifted {
      IterationSpace space;
      LinearForm shift;
    };
    CountedLoop outer;
    llvm::SmallVector<Shifted, 1> loops;
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_REORDER_SKEW_H
