// What the control-flow rewrites share to treat a whole nest in linear time.

#ifndef TENON_TRANSFORM_OPS_CONTROL_FLOW_NEST_H
#define TENON_TRANSFORM_OPS_CONTROL_FLOW_NEST_H

#include "tenon/analysis/memory/Effects.h"

namespace tenon {

bool isConditional(mlir::Operation *op);

/// Whether `op` is a loop whose regions are single blocks that can use values
/// from above.
bool isPlainLoop(mlir::Operation *op);

/// For a target that is not `kind`, such as "a loop".
Refusal refuseKind(mlir::Operation *target, llvm::StringRef kind);
/// For a target that has no block around it that the script may change.
Refusal refuseTopLevel();

/// The option `budget`, which must not be negative.
std::optional<int64_t> readBudget(OptionReader &reader);

/// Counts `op` and the ops in it, but stops once there are more than `limit`.
int64_t countOps(mlir::Operation *op, int64_t limit,
                 mlir::Operation *skipped = nullptr);

/// Whether the loop around `block` runs it at least once.
bool isSureToEnter(mlir::Block *block);

/// Whether `buildEntryCondition` can tell if `loop` runs.
bool hasEntryCondition(mlir::Operation *loop);
/// An `i1` that holds if the body of `loop` runs at least once.
mlir::Value buildEntryCondition(mlir::OpBuilder &builder,
                                mlir::Operation *loop);

/// Picks the outermost ops of a kind from a walk in pre-order.
class OutermostFilter {
public:
  bool accepts(mlir::Operation *op, bool isOfKind);

private:
  llvm::DenseSet<mlir::Operation *> covered;
};

/// Summaries of effects, each made from those of the ops inside. They are stale
/// once an op with effects has moved.
class NestEffects {
public:
  explicit NestEffects(Effects &effects) : effects(effects) {}

  /// For an op without regions, the result lasts until the next call.
  const EffectSummary &get(mlir::Operation *op);

  /// The op in `op` that keeps it from running earlier, later or less often,
  /// whatever is around it, or null if it only reads and computes.
  mlir::Operation *findAnchor(mlir::Operation *op);

  /// An op in `writer` that may change what `reads` holds, or null.
  mlir::Operation *findClobber(mlir::Operation *writer, const BufferSet &reads);

private:
  Effects &effects;
  EffectSummary leaf;
  llvm::DenseMap<mlir::Operation *, std::unique_ptr<EffectSummary>> summaries;
};

/// Whether an affine op may become invalid if `op` moves into a region.
bool losesSymbolIfNested(mlir::Operation *op);
/// The same, if another op in its place gives its results.
bool losesSymbolIfReplaced(mlir::Operation *op);

/// Call this with the ops whose operands have been replaced or have moved up.
/// It calls `mendAffineApply` for them and for what derives from them.
void repairAffineSymbols(mlir::RewriterBase &rewriter,
                         llvm::SmallVector<mlir::Operation *> users);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CONTROL_FLOW_NEST_H
