#ifndef TENON_TRANSFORM_OPS_CONTROL_FLOW_UNSWITCH_H
#define TENON_TRANSFORM_OPS_CONTROL_FLOW_UNSWITCH_H

#include "tenon/transform_ops/control_flow/Lift.h"
#include "tenon/transform_ops/control_flow/Nest.h"

namespace tenon {

/// Turns a loop around an invariant conditional into a conditional around
/// copies of the loop.
class Unswitch : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  struct Options {
    void read(OptionReader &reader);
    int64_t budget = 1000;
    bool freeze = false;
  };

  /// What keeps the new conditional from branching on poison.
  enum class Shield {
    None,
    /// It takes zeros where the loop does not run.
    LoopRuns,
    Freeze
  };

  struct Plan {
    mlir::Operation *loop, *conditional;
    /// Moves what computes the condition out of the loop.
    Lift condition;
    Shield shield;
    /// For the conditionals that remain in each copy.
    Options rest;
    bool takesAllConditionals;
    int64_t addedOps = 0;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  /// The target is a loop, or a conditional in one.
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
  void describe(const Plan &plan, Produced &produced);

  void getFootprint(mlir::Operation *, const Plan &plan,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint) {
    footprint.push_back(plan.loop);
  }

private:
  struct Choice;

  Verdict<Plan> choose(mlir::Operation *loop,
                       llvm::ArrayRef<mlir::Operation *> conditionals,
                       const Options &options);
  Verdict<Shield> findShield(mlir::Operation *loop,
                             mlir::Operation *conditional,
                             const Options &options);
  void unswitch(Plan &plan, llvm::SmallVectorImpl<Choice> &choices,
                mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CONTROL_FLOW_UNSWITCH_H
