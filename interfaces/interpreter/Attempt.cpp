#include "tenon/interfaces/interpreter/Attempt.h"

using namespace mlir;

namespace tenon {

/// Takes `present` out of its block, if it has one, and puts `absent` there.
static void exchange(Operation *present, Operation *absent) {
  if (Block *block = present->getBlock()) {
    block->getOperations().insert(present->getIterator(), absent);
    present->remove();
  }
}

Attempt::Attempt(ArrayRef<Operation *> originals, ScriptState &script)
    : script(script), outer(script.attempt), root(script.getRoot()),
      originals(originals) {
  script.attempt = this;
  for (Operation *original : originals) {
    Operation *copy = copies.emplace_back(original->clone());
    liveCopies.insert(copy);
    if (original == root)
      root = copy;
    else
      exchange(original, copy);
  }
}

void Attempt::undo(RewriterBase &rewriter) {
  for (auto [original, copy] : llvm::zip(originals, copies)) {
    exchange(copy, original);
    rewriter.eraseOp(copy);
  }
  for (Operation *op : llvm::reverse(added))
    rewriter.eraseOp(op);
}

void Attempt::keep(RewriterBase &rewriter) {
  for (auto [original, copy] : llvm::zip(originals, copies)) {
    if (!copy) {
      if (outer)
        outer->noteErased(original);
      rewriter.eraseOp(original);
      continue;
    }
    exchange(copy, original);
    original->setLoc(copy->getLoc());
    original->copyProperties(copy->getPropertiesStorage());
    original->setDiscardableAttrs(copy->getRawDictionaryAttrs());
    for (auto [old, rewritten] :
         llvm::zip(original->getRegions(), copy->getRegions())) {
      Region spare;
      spare.takeBody(old);
      old.takeBody(rewritten);
      rewritten.takeBody(spare);
    }
    (void)script.replacePayloadOp(copy, original);
    rewriter.eraseOp(copy);
  }
  if (!outer)
    return;
  for (Operation *op : added)
    outer->noteCreated(op);
  if (lastingChange)
    outer->lastingChange = lastingChange;
}

bool Attempt::isOutside(Operation *op) const {
  for (; op && !liveCopies.contains(op) && !added.contains(op);
       op = op->getParentOp())
    if (op == root)
      return true;
  return false;
}

void Attempt::noteChanged(Operation *op) {
  if (isOutside(op))
    lastingChange = op->getLoc();
}

void Attempt::noteCreated(Operation *op) {
  if (isOutside(op))
    added.insert(op);
}

void Attempt::noteErased(Operation *op) {
  for (Attempt *attempt = this; attempt; attempt = attempt->outer) {
    attempt->added.remove(op);
    if (attempt->liveCopies.erase(op)) {
      *llvm::find(attempt->copies, op) = nullptr;
      attempt->lastingChange = op->getLoc();
    }
  }
}

void Attempt::Listener::notifyOperationErased(Operation *op) {
  if (attempt) {
    attempt->noteChanged(op);
    attempt->noteErased(op);
  }
  ForwardingListener::notifyOperationErased(op);
}

void Attempt::Listener::notifyOperationModified(Operation *op) {
  if (attempt)
    attempt->noteChanged(op);
  ForwardingListener::notifyOperationModified(op);
}

void Attempt::Listener::notifyOperationInserted(Operation *op,
                                                OpBuilder::InsertPoint from) {
  if (attempt && from.isSet())
    attempt->noteChanged(from.getBlock()->getParentOp());
  if (attempt)
    attempt->noteCreated(op);
  ForwardingListener::notifyOperationInserted(op, from);
}

} // namespace tenon
