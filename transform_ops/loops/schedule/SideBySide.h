// Chooses how the iterations of innermost loops run side by side: in vectors,
// in jammed rows, or along a wavefront.

#ifndef TENON_TRANSFORM_OPS_LOOPS_SCHEDULE_SIDEBYSIDE_H
#define TENON_TRANSFORM_OPS_LOOPS_SCHEDULE_SIDEBYSIDE_H

#include "tenon/transform_ops/loops/schedule/Choice.h"

namespace tenon {

struct RowOptions {
  void read(OptionReader &reader) { readSize(reader, "rows", rows); }
  void take(const Choices &choices) { takeSize(choices, "joined_rows", rows); }
  std::optional<int64_t> rows;
};

class VectorSizes : public Chooser<VectorSizes> {
public:
  using Chooser::Chooser;

  struct Options {
    void read(OptionReader &reader);
    void take(const Choices &choices) {
      takeSize(choices, outer ? "outer_vectors" : "vectors", vectors);
    }
    bool outer = false;
    std::optional<int64_t> vectors, lanes;
  };
  Verdict<Choice> choose(CountedLoop loop, const Options &options);
};

class JamFactor : public Chooser<JamFactor> {
public:
  using Chooser::Chooser;
  using Options = RowOptions;
  Verdict<Choice> choose(CountedLoop loop, const Options &options);
};

class TriangleRows : public Chooser<TriangleRows> {
public:
  using Chooser::Chooser;
  using Options = RowOptions;
  Verdict<Choice> choose(CountedLoop loop, const Options &options);
};

class Wavefront : public Chooser<Wavefront> {
public:
  using Chooser::Chooser;
  using Options = RowOptions;
  Verdict<Choice> choose(CountedLoop loop, const Options &options);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_SCHEDULE_SIDEBYSIDE_H
