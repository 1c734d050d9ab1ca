#ifndef TENON_TRANSFORM_OPS_LOOPS_PARALLEL_PARALLELIZE_H
#define TENON_TRANSFORM_OPS_LOOPS_PARALLEL_PARALLELIZE_H

#include "tenon/transform_ops/loops/common/Reduction.h"
#include "tenon/transform_ops/loops/parallel/PrivateBuffer.h"
#include "tenon/transform_ops/loops/parallel/Workload.h"

namespace tenon {

/// Turns a loop whose iterations are independent into an `scf.forall`.
class Parallelize : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  struct Options {
    void read(OptionReader &reader);
    bool reassociate = false;
    int64_t minOps = 0;
  };
  struct Plan {
    CountedLoop loop;
    llvm::SmallVector<Reduction, 1> reductions;
    llvm::SmallVector<PrivateBuffer, 1> privates;
    bool isUneven;
    /// With fewer, threads would not pay.
    int64_t minIterations;
  };

  static constexpr mlir::WalkOrder walkOrder = mlir::WalkOrder::PreOrder;

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);

protected:
  Verdict<Plan> plan(mlir::Operation *target, const Options &options,
                     DependenceAnalysis &dependences);
};

/// Finds the nests in which a test of overlap would let a loop be parallel.
class ParallelizeIfDisjoint : public Parallelize {
public:
  using Parallelize::Parallelize;

  struct Plan {
    mlir::Operation *nest;
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void describe(const Plan &plan, Produced &produced) {
    produced.add(0, plan.nest);
  }

private:
  bool needsTest(mlir::Operation *nest, const Options &options);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_PARALLEL_PARALLELIZE_H
