#ifndef TENON_TRANSFORM_OPS_LOOPS_STENCIL_GUARDEDLOOP_H
#define TENON_TRANSFORM_OPS_LOOPS_STENCIL_GUARDEDLOOP_H

#include "tenon/transform_ops/loops/schedule/Choice.h"

namespace tenon {

/// Finds the loops that have guards to peel.
class GuardedLoop : public Chooser<GuardedLoop> {
public:
  using Chooser::Chooser;

  Verdict<Choice> choose(CountedLoop loop, const Options &options);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_STENCIL_GUARDEDLOOP_H
