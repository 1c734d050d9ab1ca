#include "tenon/transform_ops/utils/Placement.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/OwningOpRef.h"

#include <thread>

using namespace mlir;

namespace tenon {

bool verifiesAlone(Operation *op) {
  ScopedDiagnosticHandler silence(
      op->getContext(), [ours = std::this_thread::get_id()](Diagnostic &) {
        return success(std::this_thread::get_id() == ours);
      });
  OperationName name = op->getName();
  return !name.isRegistered() || (succeeded(name.verifyInvariants(op)) &&
                                  succeeded(name.verifyRegionInvariants(op)));
}

/// Terminators, and the operands of affine ops, are their callers' concern.
static bool needsNoTrial(Operation *op) {
  static constexpr StringLiteral placeless[] = {
      "affine", "arith",  "cf",  "func",   "index", "llvm",
      "math",   "memref", "scf", "tensor", "vector"};
  return op->hasTrait<OpTrait::IsTerminator>() ||
         llvm::is_contained(placeless, op->getName().getDialectNamespace());
}

static bool verifiesAt(Operation *op, Block *block, Block::iterator place) {
  Block *home = op->getBlock();
  Block::iterator next = std::next(op->getIterator());
  // Unlike a move, this leaves the blocks' cached order of ops valid.
  op->remove();
  block->getOperations().insert(place, op);
  bool verifies = verifiesAlone(op);
  op->remove();
  home->getOperations().insert(next, op);
  return verifies;
}

bool mayBeNested(Operation *op) {
  if (needsNoTrial(op))
    return true;
  OpBuilder builder(op);
  OwningOpRef<scf::ExecuteRegionOp> holder =
      scf::ExecuteRegionOp::create(builder, op->getLoc(), TypeRange());
  Block &inside = holder->getRegion().emplaceBlock();
  return verifiesAt(op, &inside, inside.end());
}

bool mayStandBefore(Operation *op, Operation *other) {
  return needsNoTrial(op) ||
         verifiesAt(op, other->getBlock(), other->getIterator());
}

} // namespace tenon
