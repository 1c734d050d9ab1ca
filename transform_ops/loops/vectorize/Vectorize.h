#ifndef TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_VECTORIZE_H
#define TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_VECTORIZE_H

#include "tenon/analysis/dependence/Dependence.h"
#include "tenon/transform_ops/loops/common/Reduction.h"

namespace tenon {

/// Runs the iterations of a loop, or of a nest, in the lanes of vectors.
class Vectorize : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  struct Options {
    void read(OptionReader &reader);

    /// The lanes for each loop from the target inwards; 0 leaves a loop scalar.
    /// If empty, the target's widest elements fill a hardware vector.
    llvm::SmallVector<int64_t> sizes;
    /// The levels of loops in a candidate. Absent means one for each size.
    std::optional<int64_t> height;
    bool reassociate = false;
  };

  /// A loop that becomes a dimension of the vectors.
  struct Dimension {
    CountedLoop loop;
    int64_t size;
    /// One for each carried value.
    llvm::SmallVector<Reduction, 1> reductions;
  };
  struct Plan {
    /// The first is the target.
    llvm::SmallVector<Dimension, 2> dimensions;
    /// The values that may differ between lanes.
    llvm::DenseSet<mlir::Value> varying;
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
  void describe(const Plan &plan, Produced &produced);

protected:
  Verdict<Plan> plan(mlir::Operation *target, const Options &options,
                     DependenceAnalysis &dependences);
};

/// Matches the candidates that only a possible overlap of buffers keeps from
/// being vectorized.
class VectorizeIfDisjoint : public Vectorize {
public:
  using Vectorize::Vectorize;

  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_VECTORIZE_H
