// Shares a parallel loop's iterations among OpenMP's threads.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_LOWERTOOPENMP_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_LOWERTOOPENMP_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/interfaces/Rule.h"

namespace tenon {

class LowerToOpenMp : public Rule {
public:
  using Rule::Rule;

  struct Options {
    bool reassociate = false, onlyMarked = false;
    void read(OptionReader &reader);
  };
  struct Plan {
    mlir::LoopLikeOpInterface loop;
    /// The op that combines two values, for each result.
    llvm::SmallVector<mlir::Operation *> combiners;
  };

  static constexpr mlir::WalkOrder walkOrder = mlir::WalkOrder::PreOrder;

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_LOWERTOOPENMP_H
