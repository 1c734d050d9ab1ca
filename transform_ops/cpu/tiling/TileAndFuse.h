// Cuts any linalg op into tiles, each of which computes its own producers.

#ifndef TENON_TRANSFORM_OPS_CPU_TILING_TILEANDFUSE_H
#define TENON_TRANSFORM_OPS_CPU_TILING_TILEANDFUSE_H

#include "mlir/IR/Iterators.h"
#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/cpu/tiling/TileLoops.h"

namespace tenon::cpu {

class TileAndFuse : public Rule {
public:
  using Rule::Rule;
  using WalkIterator = mlir::ReverseIterator;

  struct Options {
    llvm::SmallVector<int64_t> sizes;
    bool threads = false;
    bool alone = false;
    int64_t innermost = -1;
    void read(OptionReader &reader);
  };
  struct Plan {
    Nest nest;
    llvm::SmallVector<Cut> cuts;
    /// The steps of the first reduction loop in one tile; 0 for all.
    int64_t depth;
    mlir::AffineExpr innermost;
    bool threads;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return llvm::isa<mlir::linalg::LinalgOp>(op) && !isView(op);
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void getFootprint(mlir::Operation *, const Plan &plan,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint) {
    plan.nest.getFootprint(footprint);
  }
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_TILING_TILEANDFUSE_H
