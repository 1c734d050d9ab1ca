#ifndef TENON_TRANSFORM_OPS_LOOPS_STENCIL_GUARDEDLOOP_H
#define TENON_TRANSFORM_OPS_LOOPS_STENCIL_GUARDEDLOOP_H

#include "tenon/interfaces/Rule.h"

namespace tenon {

/// Finds the loops that have guards to peel.
class GuardedLoop : public Rule {
public:
  using Rule::Rule;

  struct Plan {};

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_STENCIL_GUARDEDLOOP_H
