#ifndef TENON_TRANSFORM_OPS_LOOPS_STENCIL_ALIGNEDRANGE_H
#define TENON_TRANSFORM_OPS_LOOPS_STENCIL_ALIGNEDRANGE_H

#include "tenon/transform_ops/loops/schedule/Choice.h"

namespace tenon {

/// Counts the iterations to peel so that a loop's vectors start at multiples of
/// their size in each row.
class AlignedRange : public Chooser<AlignedRange> {
public:
  using Chooser::Chooser;

  struct Options {
    void read(OptionReader &reader) { readSize(reader, "lanes", lanes); }
    std::optional<int64_t> lanes;
  };
  Verdict<Choice> choose(CountedLoop loop, const Options &options);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_STENCIL_ALIGNEDRANGE_H
