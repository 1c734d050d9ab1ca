// Makes the busiest pass over a tile prefetch the next tile.

#ifndef TENON_TRANSFORM_OPS_LAYOUT_PREFETCHTILE_H
#define TENON_TRANSFORM_OPS_LAYOUT_PREFETCHTILE_H

#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/layout/ReadAddress.h"

namespace tenon {

class PrefetchTile : public Rule {
public:
  using Rule::Rule;

  struct Options {
    int64_t minBytes = 0;
    void read(OptionReader &reader) { reader.read("min_bytes", minBytes); }
  };

  struct Plan {
    /// Where the next tile has what the pass reads first.
    ReadAddress ahead;
    /// The elements that the pass reads in one iteration.
    int64_t stride;
    /// The input, and the outputs of its shape.
    llvm::SmallVector<mlir::Value, 2> buffers;
    /// Gives the address its meaning.
    std::unique_ptr<IndexAlgebra> algebra;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LAYOUT_PREFETCHTILE_H
