#ifndef TENON_TRANSFORM_OPS_LOOPS_STENCIL_REREADROWS_H
#define TENON_TRANSFORM_OPS_LOOPS_STENCIL_REREADROWS_H

#include "tenon/transform_ops/loops/schedule/SideBySide.h"

namespace tenon {

/// Chooses how many iterations to jam, of a loop whose windows overlap.
class RereadRows : public Chooser<RereadRows> {
public:
  using Chooser::Chooser;
  using Options = RowOptions;
  Verdict<Choice> choose(CountedLoop loop, const Options &options);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_STENCIL_REREADROWS_H
