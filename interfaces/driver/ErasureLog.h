// Tells whether an op is still there, even if another now has its address.

#ifndef TENON_INTERFACES_DRIVER_ERASURELOG_H
#define TENON_INTERFACES_DRIVER_ERASURELOG_H

#include "mlir/IR/PatternMatch.h"

namespace tenon {

/// Passes each notification on to two other listeners, the second of which gets
/// only those about ops.
class ErasureLog : public mlir::RewriterBase::ForwardingListener {
public:
  using Time = uint64_t;

  ErasureLog(mlir::OpBuilder::Listener *first,
             mlir::RewriterBase::Listener &second)
      : ForwardingListener(first), second(second) {}

  Time now() const { return clock; }
  bool wasErasedSince(mlir::Operation *op, Time time) const {
    return erasedAt.lookup(op) > time;
  }

private:
  void notifyOperationErased(mlir::Operation *op) override {
    erasedAt[op] = ++clock;
    second.notifyOperationErased(op);
    ForwardingListener::notifyOperationErased(op);
  }
  void notifyOperationInserted(mlir::Operation *op,
                               mlir::OpBuilder::InsertPoint from) override {
    second.notifyOperationInserted(op, from);
    ForwardingListener::notifyOperationInserted(op, from);
  }
  void notifyOperationModified(mlir::Operation *op) override {
    second.notifyOperationModified(op);
    ForwardingListener::notifyOperationModified(op);
  }
  void notifyOperationReplaced(mlir::Operation *op,
                               mlir::Operation *replacement) override {
    second.notifyOperationReplaced(op, replacement);
    ForwardingListener::notifyOperationReplaced(op, replacement);
  }
  void notifyOperationReplaced(mlir::Operation *op,
                               mlir::ValueRange replacement) override {
    second.notifyOperationReplaced(op, replacement);
    ForwardingListener::notifyOperationReplaced(op, replacement);
  }

  mlir::RewriterBase::Listener &second;
  llvm::DenseMap<mlir::Operation *, Time> erasedAt;
  Time clock = 0;
};

} // namespace tenon

#endif // TENON_INTERFACES_DRIVER_ERASURELOG_H
