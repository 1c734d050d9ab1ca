#ifndef TENON_TRANSFORM_OPS_LOOPS_STENCIL_ALIGNEDRANGE_H
#define TENON_TRANSFORM_OPS_LOOPS_STENCIL_ALIGNEDRANGE_H

#include "tenon/analysis/memory/Effects.h"

namespace tenon {

/// Counts the iterations to peel so that a loop's vectors start at multiples of
/// their size in each row.
class AlignedRange : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  struct Options {
    void read(OptionReader &reader);
    std::optional<int64_t> lanes;
  };
  struct Plan {
    mlir::Operation *loop;
    int64_t first, last;
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void describe(const Plan &plan, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_STENCIL_ALIGNEDRANGE_H
