// Chooses which loops to test for overlap, to unroll, to distribute, to
// interchange, and to tile as a matrix product.

#ifndef TENON_TRANSFORM_OPS_LOOPS_SCHEDULE_LOOPORDER_H
#define TENON_TRANSFORM_OPS_LOOPS_SCHEDULE_LOOPORDER_H

#include "tenon/transform_ops/loops/schedule/Choice.h"

namespace tenon {

class LoopRun : public Chooser<LoopRun> {
public:
  using Chooser::Chooser;

  struct Options {
    void read(OptionReader &reader) { readSize(reader, "length", length); }
    std::optional<int64_t> length;
  };
  Verdict<Choice> choose(CountedLoop loop, const Options &options);

private:
  /// For each outermost loop of the blocks seen, the last of the run that it
  /// starts, or null if it starts none.
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> ends;
};

class ShortLoop : public Chooser<ShortLoop> {
public:
  using Chooser::Chooser;
  Verdict<Choice> choose(CountedLoop loop, const Options &);
};

class WorthDistributing : public Chooser<WorthDistributing> {
public:
  using Chooser::Chooser;
  Verdict<Choice> choose(CountedLoop loop, const Options &);
};

class LoopOrder : public Chooser<LoopOrder> {
public:
  using Chooser::Chooser;
  Verdict<Choice> choose(CountedLoop loop, const Options &);
};

class ProductTiles : public Chooser<ProductTiles> {
public:
  using Chooser::Chooser;

  struct Options {
    void read(OptionReader &reader);
    void take(const Choices &choices) {
      takeSize(choices, "tile_rows", rows);
      takeSize(choices, "tile_vectors", vectors);
      takeSize(choices, "block_columns", columns);
      takeSize(choices, "block_depth", depth);
    }
    std::optional<int64_t> rows, vectors, columns, depth;
  };
  Verdict<Choice> choose(CountedLoop loop, const Options &options);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_SCHEDULE_LOOPORDER_H
