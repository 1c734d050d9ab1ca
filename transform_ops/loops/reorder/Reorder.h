// Tiling and interchange: the loops of a nest, in a new order.

#ifndef TENON_TRANSFORM_OPS_LOOPS_REORDER_REORDER_H
#define TENON_TRANSFORM_OPS_LOOPS_REORDER_REORDER_H

#include "tenon/analysis/memory/Effects.h"
#include "tenon/transform_ops/loops/reorder/Band.h"
#include "tenon/transform_ops/loops/reorder/Scan.h"

namespace tenon {

/// What the two rewrites share.
class Reorder : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  /// Has an entry for each level of the nest, from the target inwards.
  struct Schedule {
    /// The iterations in a tile; 0 for a loop that is not tiled.
    llvm::SmallVector<int64_t> sizes;
    /// The levels, as the loops inside the tile loops nest.
    llvm::SmallVector<int64_t> order;
    bool reassociate = false;
  };
  struct Plan {
    Band band;
    /// One for each part. None where the loops keep their own bounds.
    llvm::SmallVector<Scan, 1> scans;
    llvm::SmallVector<Parameter> parameters;
    Schedule schedule;
  };

  Verdict<Plan> plan(mlir::Operation *target, const Schedule &schedule);

protected:
  /// Returns the new loops of each part that has all the levels.
  llvm::SmallVector<llvm::SmallVector<mlir::Operation *>>
  rebuild(Plan &plan, mlir::RewriterBase &rewriter);
};

class TileLoopNest : public Reorder {
public:
  using Reorder::Reorder;

  struct Options : Schedule {
    void read(OptionReader &reader);
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options) {
    return plan(target, options);
  }
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

class Interchange : public Reorder {
public:
  using Reorder::Reorder;

  struct Options : Schedule {
    void read(OptionReader &reader);
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options) {
    return plan(target, options);
  }
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_REORDER_REORDER_H
