#include "tenon/interfaces/driver/UndoRewriter.h"

#include "mlir/IR/Iterators.h"

using namespace mlir;

namespace tenon {

UndoRewriter::~UndoRewriter() {
  for (std::function<void()> &undo : llvm::reverse(undoSteps))
    undo();
  for (Operation *op : created)
    op->dropAllReferences();
  for (Operation *op : created)
    op->destroy();
}

void UndoRewriter::InsertionListener::notifyOperationInserted(Operation *op,
                                                              InsertPoint) {
  if (owner.created.insert(op))
    owner.undoSteps.emplace_back([op] { op->remove(); });
}

void UndoRewriter::startOpModification(Operation *op) {
  undoSteps.emplace_back(
      [op, operands = SmallVector<Value>(op->getOperands())] {
        for (auto [use, value] : llvm::zip_equal(op->getOpOperands(), operands))
          if (value && use.get() != value)
            use.set(value);
      });
}

void UndoRewriter::eraseOp(Operation *op) {
  if (getInsertionPoint() == op->getIterator())
    setInsertionPointAfter(op);
  auto *heard = dyn_cast_if_present<RewriterBase::Listener>(getListener());
  op->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *nested) {
    if (heard)
      heard->notifyOperationErased(nested);
    startOpModification(nested);
    for (OpOperand &use : nested->getOpOperands())
      use.drop();
    for (BlockOperand &edge : nested->getBlockOperands()) {
      undoSteps.emplace_back([&edge, block = edge.get()] { edge.set(block); });
      edge.drop();
    }
  });
  undoSteps.emplace_back(
      [op, block = op->getBlock(), next = std::next(op->getIterator())] {
        block->getOperations().insert(next, op);
      });
  op->remove();
}

} // namespace tenon
