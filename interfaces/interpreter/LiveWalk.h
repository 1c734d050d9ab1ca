// A post-order walk that goes on whatever a rewriter does to the IR meanwhile.

#ifndef TENON_INTERFACES_INTERPRETER_LIVEWALK_H
#define TENON_INTERFACES_INTERPRETER_LIVEWALK_H

#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/DenseSet.h"

#include <deque>

namespace tenon {

/// Visits what `Operation::walk` would, less the new ops that it hears of, new
/// symbols aside. An op that is moved is still visited once, if it stays inside
/// the root.
class LiveWalk {
public:
  explicit LiveWalk(mlir::Operation *root) : root(root) { enter(root); }

  /// The next op, the root last of all, or null.
  mlir::Operation *next();

  class Listener;

private:
  struct Step {
    enum Kind { WalkBlocks, WalkOps, Visit, WalkMovedOps } kind;
    /// The first op to walk, the op to visit, or the owner of `block`. Null
    /// leaves nothing to do.
    mlir::Operation *op;
    mlir::Block *block = nullptr;
  };

  void enter(mlir::Operation *op);
  void enterMovedOp();
  void noteErased(mlir::Operation *op);
  void noteErased(mlir::Block *block);
  void noteInserted(mlir::Operation *op, mlir::OpBuilder::InsertPoint from);

  mlir::Operation *root;
  llvm::SmallVector<Step> steps;
  /// The ops that were entered or are new, and those of them not to enter.
  llvm::DenseSet<mlir::Operation *> known, passedOver;
  /// Ops that moved before their turn. The queue also holds erased ones.
  llvm::DenseSet<mlir::Operation *> waiting;
  std::deque<mlir::Operation *> queue;
};

/// Tells some walks of each change, and passes it on.
class LiveWalk::Listener : public mlir::RewriterBase::ForwardingListener {
public:
  Listener(llvm::ArrayRef<LiveWalk *> walks, mlir::OpBuilder::Listener *other)
      : ForwardingListener(other), walks(walks) {}

  void notifyOperationErased(mlir::Operation *op) override;
  void notifyBlockErased(mlir::Block *block) override;
  void notifyOperationInserted(mlir::Operation *op,
                               mlir::OpBuilder::InsertPoint from) override;

private:
  llvm::ArrayRef<LiveWalk *> walks;
};

} // namespace tenon

#endif // TENON_INTERFACES_INTERPRETER_LIVEWALK_H
