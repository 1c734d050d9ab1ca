#ifndef TENON_TRANSFORM_OPS_CONTROL_FLOW_SINK_H
#define TENON_TRANSFORM_OPS_CONTROL_FLOW_SINK_H

#include "tenon/transform_ops/control_flow/Nest.h"

namespace tenon {

/// Moves the ops that only one arm of a conditional uses into that arm.
class Sink : public MemoryRule {
public:
  using MemoryRule::MemoryRule;
  static constexpr mlir::WalkOrder walkOrder = mlir::WalkOrder::PreOrder;

  struct Move {
    mlir::Operation *op;
    mlir::Block *arm;
  };
  /// An op comes before those that it uses.
  using Plan = llvm::SmallVector<Move>;

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);

private:
  class Planner;

  /// The ops of `block` that write or free memory, in order.
  llvm::ArrayRef<mlir::Operation *> getWriters(mlir::Block *block);

  OutermostFilter outermost;
  /// The ops that earlier commits sank, or sank others into. Such a target may
  /// have nothing left to take.
  llvm::DenseSet<mlir::Operation *> served;
  // No writer ever moves, so these hold for all targets.
  NestEffects writeEffects{effects};
  llvm::DenseMap<mlir::Block *, llvm::SmallVector<mlir::Operation *, 0>>
      writers;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CONTROL_FLOW_SINK_H
