// What the rewrites that replace a whole chain have in common.

#ifndef TENON_TRANSFORM_OPS_CPU_CHAINRULE_H
#define TENON_TRANSFORM_OPS_CPU_CHAINRULE_H

#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/cpu/Chain.h"

namespace tenon {

/// A rule that aims at contractions, and whose plan has a `chain`.
class ChainRule : public Rule {
public:
  using Rule::Rule;

  template <typename Options>
  bool isCandidate(mlir::Operation *op, const Options &) {
    return isContraction(op);
  }
  template <typename Plan>
  void getFootprint(mlir::Operation *, const Plan &plan,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint) {
    for (const Step &step : plan.chain.steps)
      footprint.push_back(step.op);
  }
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_CHAINRULE_H
