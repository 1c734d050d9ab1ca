// Plans how far each op in a nest of loops and conditionals can move up. Each
// op moves once, straight to its place, so deep nests take linear time.

#ifndef TENON_TRANSFORM_OPS_CONTROL_FLOW_LIFT_H
#define TENON_TRANSFORM_OPS_CONTROL_FLOW_LIFT_H

#include "tenon/analysis/memory/Effects.h"
#include "tenon/analysis/safety/Speculation.h"
#include "llvm/ADT/SetVector.h"

namespace tenon {

struct LiftOptions {
  /// If ops may leave loops, they move only where they do leave one.
  bool leavesLoops = false;
  bool leavesConditionals = false;
  /// A loop may be put under a test that it runs.
  bool guardsLoops = false;
  /// If given, only these ops move, and nested loops are not looked into.
  const llvm::DenseSet<mlir::Operation *> *only = nullptr;
  /// The most ops that move. Constants are free.
  std::optional<int64_t> budget;
};

struct Lift {
  struct Move {
    mlir::Operation *op, *before;
  };

  static Lift plan(mlir::Operation *root, const LiftOptions &options,
                   Effects &effects);

  void apply(mlir::RewriterBase &rewriter) const;

  /// An op comes after those that it uses.
  llvm::SmallVector<Move> moves;
  llvm::SetVector<mlir::Operation *> guardedLoops;
  /// What holds back the first op whose operands would let it move.
  std::optional<Hazard> obstacle;
  /// Whether `guardsLoops` would let some op move.
  bool wantsGuard = false;
  /// The most loops and conditionals that one op leaves.
  unsigned depth = 0;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CONTROL_FLOW_LIFT_H
