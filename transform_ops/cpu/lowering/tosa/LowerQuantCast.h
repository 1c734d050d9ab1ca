// Turns `quant.qcast` and `quant.dcast` into arithmetic on stored integers.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_LOWERQUANTCAST_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_LOWERQUANTCAST_H

#include "tenon/transform_ops/cpu/lowering/tosa/ToLoopNests.h"

namespace tenon {

class LowerQuantCast : public DraftRule {
public:
  using DraftRule::DraftRule;

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_LOWERQUANTCAST_H
