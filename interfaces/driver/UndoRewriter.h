// A rewriter whose changes last only as long as it does.

#ifndef TENON_INTERFACES_DRIVER_UNDOREWRITER_H
#define TENON_INTERFACES_DRIVER_UNDOREWRITER_H

#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/SetVector.h"

#include <functional>
#include <vector>

namespace tenon {

/// Takes back new ops, erasures and changes of operands, and nothing else. An
/// erased op is only unlinked, so it comes back at the same address.
class UndoRewriter : public mlir::RewriterBase {
public:
  explicit UndoRewriter(mlir::MLIRContext *context) : RewriterBase(context) {}
  ~UndoRewriter() override;

  /// Whatever listens to the rewriter must pass insertions on to this.
  mlir::OpBuilder::Listener *getInsertionListener() { return &insertions; }

  void eraseOp(mlir::Operation *op) override;
  void startOpModification(mlir::Operation *op) override;

private:
  struct InsertionListener : mlir::OpBuilder::Listener {
    explicit InsertionListener(UndoRewriter &owner) : owner(owner) {}
    void notifyOperationInserted(mlir::Operation *op, InsertPoint) override;
    UndoRewriter &owner;
  };

  InsertionListener insertions{*this};
  std::vector<std::function<void()>> undoSteps;
  llvm::SetVector<mlir::Operation *> created;
};

} // namespace tenon

#endif // TENON_INTERFACES_DRIVER_UNDOREWRITER_H
