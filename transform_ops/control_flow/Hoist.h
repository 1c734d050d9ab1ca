#ifndef TENON_TRANSFORM_OPS_CONTROL_FLOW_HOIST_H
#define TENON_TRANSFORM_OPS_CONTROL_FLOW_HOIST_H

#include "tenon/transform_ops/control_flow/Lift.h"
#include "tenon/transform_ops/control_flow/Nest.h"

namespace tenon {

/// The base of the rules that move ops up out of their target.
class LiftRule : public MemoryRule {
public:
  using MemoryRule::MemoryRule;
  using Plan = Lift;
  static constexpr mlir::WalkOrder walkOrder = mlir::WalkOrder::PreOrder;

  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
  void describe(const Plan &plan, Produced &produced);

protected:
  Verdict<Plan> plan(mlir::Operation *target, const LiftOptions &options,
                     llvm::StringRef ifNothingIsHeldBack);

  OutermostFilter outermost;
};

/// Moves the ops that are safe to speculate out of a conditional.
class Hoist : public LiftRule {
public:
  using LiftRule::LiftRule;

  struct Options {
    void read(OptionReader &reader);
    std::optional<int64_t> budget;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
};

/// Moves invariant ops out of a loop.
class HoistInvariants : public LiftRule {
public:
  using LiftRule::LiftRule;

  struct Options {
    void read(OptionReader &reader);
    bool guard = false;
    bool throughConditionals = false;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CONTROL_FLOW_HOIST_H
