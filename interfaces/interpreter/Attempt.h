// One region of a `transform.alternatives`, at work on copies of its scopes.

#ifndef TENON_INTERFACES_INTERPRETER_ATTEMPT_H
#define TENON_INTERFACES_INTERPRETER_ATTEMPT_H

#include "mlir/IR/PatternMatch.h"
#include "tenon/interfaces/driver/Remarks.h"
#include "tenon/interfaces/interpreter/ScriptState.h"
#include "llvm/ADT/SetVector.h"

namespace tenon {

/// Each copy takes its original's place in the payload, where rules find the
/// symbols and the description of the processor. The script's root can't be
/// moved, so its copy stands alone. Either `keep` or `undo` ends an attempt.
class Attempt {
public:
  Attempt(llvm::ArrayRef<mlir::Operation *> originals, ScriptState &script);
  ~Attempt() { script.attempt = outer; }
  Attempt(const Attempt &) = delete;
  Attempt &operator=(const Attempt &) = delete;

  llvm::ArrayRef<mlir::Operation *> getCopies() const { return copies; }
  /// What stands for the script's root.
  mlir::Operation *getRoot() const { return root; }

  /// Where a rewrite changed or erased an op that has no copy, which rules out
  /// `undo`. Adding an op, such as an outlined function, does not.
  std::optional<mlir::Location> getLastingChange() const {
    return lastingChange;
  }
  void undo(mlir::RewriterBase &rewriter);
  /// The originals get the contents and the handles of their copies.
  void keep(mlir::RewriterBase &rewriter);

  /// They wait for the outcome.
  llvm::SmallVector<Remark, 0> remarks;

  class Listener;

private:
  bool isOutside(mlir::Operation *op) const;
  void noteChanged(mlir::Operation *op);
  void noteCreated(mlir::Operation *op);
  void noteErased(mlir::Operation *op);

  ScriptState &script;
  Attempt *outer;
  mlir::Operation *root;
  /// A copy is null once a rewrite has erased it.
  llvm::SmallVector<mlir::Operation *> originals, copies;
  llvm::DenseSet<mlir::Operation *> liveCopies;
  /// The outermost new ops outside the copies.
  llvm::SetVector<mlir::Operation *> added;
  std::optional<mlir::Location> lastingChange;
};

/// Tells an attempt, if there is one, of each change, and passes it on.
class Attempt::Listener : public mlir::RewriterBase::ForwardingListener {
public:
  Listener(Attempt *attempt, mlir::OpBuilder::Listener *other)
      : ForwardingListener(other), attempt(attempt) {}

  void notifyOperationErased(mlir::Operation *op) override;
  void notifyOperationModified(mlir::Operation *op) override;
  void notifyOperationInserted(mlir::Operation *op,
                               mlir::OpBuilder::InsertPoint from) override;

private:
  Attempt *attempt;
};

} // namespace tenon

#endif // TENON_INTERFACES_INTERPRETER_ATTEMPT_H
