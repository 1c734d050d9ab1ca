#ifndef TENON_TRANSFORM_OPS_LOOPS_STENCIL_TIMETILES_H
#define TENON_TRANSFORM_OPS_LOOPS_STENCIL_TIMETILES_H

#include "tenon/transform_ops/loops/schedule/Choice.h"

namespace tenon {

/// Chooses how to skew and tile a loop that sweeps the same rows many times.
class TimeTiles : public Chooser<TimeTiles> {
public:
  using Chooser::Chooser;

  struct Options {
    void read(OptionReader &reader);
    std::optional<int64_t> steps, rows, cacheBytes;
  };
  Verdict<Choice> choose(CountedLoop time, const Options &options);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_STENCIL_TIMETILES_H
