#include "tenon/interfaces/interpreter/LiveWalk.h"

#include "mlir/IR/SymbolTable.h"

using namespace mlir;

namespace tenon {

void LiveWalk::enter(Operation *op) {
  known.insert(op);
  waiting.erase(op);
  steps.push_back({Step::Visit, op});
  for (Region &region : llvm::reverse(op->getRegions()))
    if (!region.empty())
      steps.push_back({Step::WalkBlocks, op, &region.front()});
}

void LiveWalk::enterMovedOp() {
  while (!queue.empty()) {
    Operation *op = queue.front();
    queue.pop_front();
    if (!waiting.erase(op) || !root || !root->isAncestor(op))
      continue;
    steps.push_back({Step::WalkMovedOps, op});
    passedOver.insert(op);
    return enter(op);
  }
}

Operation *LiveWalk::next() {
  while (!steps.empty()) {
    Step step = steps.pop_back_val();
    if (step.kind == Step::WalkMovedOps) {
      enterMovedOp();
    } else if (!step.op) {
      continue;
    } else if (step.kind == Step::Visit) {
      return step.op;
    } else if (step.kind == Step::WalkOps) {
      steps.push_back({Step::WalkOps, step.op->getNextNode()});
      if (!passedOver.contains(step.op))
        enter(step.op);
    } else if (step.block) {
      steps.push_back({Step::WalkBlocks, step.op, step.block->getNextNode()});
      if (!step.block->empty())
        steps.push_back({Step::WalkOps, &step.block->front()});
    }
  }
  return nullptr;
}

void LiveWalk::noteErased(Operation *op) {
  for (Step &step : steps)
    if (step.op == op)
      step.op = step.kind == Step::WalkOps ? op->getNextNode() : nullptr;
  for (DenseSet<Operation *> *set : {&known, &passedOver, &waiting})
    set->erase(op);
  if (op == root)
    root = nullptr;
}

void LiveWalk::noteErased(Block *block) {
  for (Step &step : steps)
    if (step.block == block)
      step.block = block->getNextNode();
}

void LiveWalk::noteInserted(Operation *op, OpBuilder::InsertPoint from) {
  if (!from.isSet()) {
    known.insert(op);
    // Else a rewrite could meet its own output further on, and never end.
    if (!isa<SymbolOpInterface>(op))
      passedOver.insert(op);
    return;
  }
  bool wasLast = from.getPoint() == from.getBlock()->end();
  for (Step &step : steps)
    if (step.kind == Step::WalkOps && step.op == op)
      step.op = wasLast ? nullptr : &*from.getPoint();
  if (known.contains(op)) {
    passedOver.insert(op);
  } else if (waiting.insert(op).second) {
    queue.push_back(op);
    if (steps.empty() || steps.back().kind != Step::WalkMovedOps)
      steps.push_back({Step::WalkMovedOps, nullptr});
  }
}

void LiveWalk::Listener::notifyOperationErased(Operation *op) {
  for (LiveWalk *walk : walks)
    walk->noteErased(op);
  ForwardingListener::notifyOperationErased(op);
}

void LiveWalk::Listener::notifyBlockErased(Block *block) {
  for (LiveWalk *walk : walks)
    walk->noteErased(block);
  ForwardingListener::notifyBlockErased(block);
}

void LiveWalk::Listener::notifyOperationInserted(Operation *op,
                                                 OpBuilder::InsertPoint from) {
  for (LiveWalk *walk : walks)
    walk->noteInserted(op, from);
  ForwardingListener::notifyOperationInserted(op, from);
}

} // namespace tenon
