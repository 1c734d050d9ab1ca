#ifndef TENON_TRANSFORM_OPS_LOOPS_STENCIL_TIMETILES_H
#define TENON_TRANSFORM_OPS_LOOPS_STENCIL_TIMETILES_H

#include "tenon/analysis/memory/Effects.h"

namespace tenon {

/// Chooses how to skew and tile a loop that sweeps the same rows many times.
class TimeTiles : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  struct Options {
    void read(OptionReader &reader);
    std::optional<int64_t> steps, cacheBytes;
    int64_t rows = 4;
  };
  struct Plan {
    mlir::Operation *rowLoop;
    int64_t skew, steps, rows;
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void describe(const Plan &plan, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_STENCIL_TIMETILES_H
