// Shares one long reduction out among threads.

#ifndef TENON_TRANSFORM_OPS_CPU_TILING_SPLITSUM_H
#define TENON_TRANSFORM_OPS_CPU_TILING_SPLITSUM_H

#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/cpu/nest/Combiner.h"
#include "tenon/transform_ops/cpu/nest/Nest.h"

namespace tenon::cpu {

class SplitSum : public Rule {
public:
  using Rule::Rule;

  struct Options {
    int64_t size = 0;
    bool reassociate = false;
    void read(OptionReader &reader);
  };
  struct Plan {
    Nest nest;
    Combiner combiner;
    int64_t size;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void getFootprint(mlir::Operation *, const Plan &plan,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint) {
    plan.nest.getFootprint(footprint);
  }
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

/// Matches a reduction whose results are too few to keep threads busy.
class LongSum : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::Attribute size;
  };

  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void describe(const Plan &plan, Produced &produced) {
    produced.add(0, plan.size);
  }
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_TILING_SPLITSUM_H
