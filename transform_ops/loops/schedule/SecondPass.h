#ifndef TENON_TRANSFORM_OPS_LOOPS_SCHEDULE_SECONDPASS_H
#define TENON_TRANSFORM_OPS_LOOPS_SCHEDULE_SECONDPASS_H

#include "tenon/transform_ops/loops/schedule/Choice.h"

namespace tenon {

/// Finds the loops that leave the memory idle, since the sums before them have
/// brought their rows into the cache.
class SecondPass : public Chooser<SecondPass> {
public:
  using Chooser::Chooser;
  Verdict<Choice> choose(CountedLoop loop, const Options &);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_SCHEDULE_SECONDPASS_H
