// Peeling and isolating: a loop, cut into loops over consecutive ranges.

#ifndef TENON_TRANSFORM_OPS_LOOPS_REORDER_SPLIT_H
#define TENON_TRANSFORM_OPS_LOOPS_REORDER_SPLIT_H

#include "tenon/analysis/memory/Effects.h"
#include "tenon/transform_ops/loops/reorder/Scan.h"

namespace tenon {

/// What the two rewrites share.
class Split : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  struct Plan {
    CountedLoop loop;
    /// Each new loop, with the result of the op that gets it.
    llvm::SmallVector<std::pair<Scan, unsigned>, 0> pieces;
    llvm::SmallVector<Parameter> parameters;
    bool changesNothing = false;
  };

  template <typename OptionsT>
  bool isCandidate(mlir::Operation *op, const OptionsT &) {
    return CountedLoop::is(op);
  }
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);

protected:
  /// The iterations that meet some constraints, and the result for their loop.
  struct Piece {
    Forms constraints;
    unsigned result;
  };
  /// `pieces` follow each other, and cover the one level of `space`.
  static Verdict<Plan> planPieces(IterationSpace &space,
                                  llvm::ArrayRef<Piece> pieces);
};

class Peel : public Split {
public:
  using Split::Split;

  struct Options {
    void read(OptionReader &reader);
    int64_t first = 0, last = 0;
    bool common = false;
  };

  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
};

class Isolate : public Split {
public:
  using Split::Split;

  struct Options {
    void read(OptionReader &reader) { reader.read("whole_line", wholeLine); }
    bool wholeLine = false;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_REORDER_SPLIT_H
