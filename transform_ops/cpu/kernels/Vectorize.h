// The two rewrites that turn linalg ops into register kernels.

#ifndef TENON_TRANSFORM_OPS_CPU_KERNELS_VECTORIZE_H
#define TENON_TRANSFORM_OPS_CPU_KERNELS_VECTORIZE_H

#include "mlir/IR/Iterators.h"
#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/cpu/kernels/KernelPlan.h"

namespace tenon::cpu {

/// What they have in common.
class KernelRule : public Rule {
public:
  using Rule::Rule;
  using Plan = KernelPlan;

  void getFootprint(mlir::Operation *, const Plan &plan,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint) {
    plan.nest.getFootprint(footprint);
  }
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

/// Aims at the last op of a nest.
class VectorizeKernel : public KernelRule {
public:
  using KernelRule::KernelRule;
  using WalkIterator = mlir::ReverseIterator;

  struct Options {
    void read(OptionReader &reader) {
      tile.readOptional(reader, "register_tile");
      liberties.read(reader);
    }
    RegisterTile tile;
    FloatLiberties liberties;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return computesTensor(op);
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options) {
    return planKernel(target, options.tile, options.liberties);
  }
};

/// Aims at a contraction, and takes its consumers too.
class VectorizeContraction : public KernelRule {
public:
  using KernelRule::KernelRule;

  struct Options {
    void read(OptionReader &reader) {
      tile.read(reader);
      liberties.read(reader);
    }
    RegisterTile tile;
    FloatLiberties liberties;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_KERNELS_VECTORIZE_H
