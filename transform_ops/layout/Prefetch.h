// Makes a loop prefetch what a later iteration of an outer loop will read.

#ifndef TENON_TRANSFORM_OPS_LAYOUT_PREFETCH_H
#define TENON_TRANSFORM_OPS_LAYOUT_PREFETCH_H

#include "mlir/Interfaces/LoopLikeInterface.h"
#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/layout/ReadAddress.h"

namespace tenon {

class Prefetch : public Rule {
public:
  using Rule::Rule;

  struct Options {
    mlir::Operation *outer = nullptr;
    int64_t distance = 1;
    int64_t locality = 2;
    int64_t minStride = 0;
    int64_t minBytes = 0;
    std::optional<int64_t> maxLines;
    int64_t streamLead = 0;
    bool streamsOnly = false;
    void read(OptionReader &reader);
  };

  /// A loop with one induction variable and a constant step.
  struct Counter {
    mlir::Operation *getOp() const { return loop; }

    mlir::LoopLikeOpInterface loop;
    mlir::Value variable;
    int64_t step;
  };

  /// Reads at constant distances from each other.
  struct Group {
    /// One for each cache line, in the order of their addresses.
    llvm::SmallVector<ReadAddress, 4> lines;
    /// The elements that the reads move by in one iteration.
    int64_t stride;
    /// Whether the reads leave no line out, and are prefetched as a stream.
    bool isStream = false;
    /// Of a stream: the parent loop, if it reads the same range each time.
    std::optional<Counter> repeater;
    /// Of other reads: the outer loop that moves them.
    std::optional<Counter> mover;
  };

  struct Plan {
    Counter inner;
    llvm::SmallVector<Group, 1> groups;
    Options options;
    /// Gives the addresses their meaning.
    std::unique_ptr<IndexAlgebra> algebra;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LAYOUT_PREFETCH_H
