#include "tenon/analysis/safety/CollectiveOps.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tenon/analysis/safety/FixedBody.h"

using namespace mlir;

namespace tenon {

/// Whether `block` is in a region that a team of threads runs together.
static bool isInTeam(Block *block) {
  Operation *op = block->getParentOp();
  while (op && !hasPrefix(op, {"gpu.", "omp.", "acc."}))
    op = op->getParentOp();
  return op;
}

static bool mayWaitForTeam(Operation *op) {
  return !op->hasTrait<OpTrait::IsTerminator>() &&
         hasPrefix(op, {"gpu.", "omp.", "acc.", "nvvm.", "nvgpu.", "rocdl.",
                        "amdgpu."}) &&
         (op->getNumRegions() != 0 || !isPure(op));
}

std::optional<Refusal> checkNoCollective(ArrayRef<Operation *> ops,
                                         Operation *skipped) {
  Operation *found = nullptr;
  auto visit = [&](Operation *op) {
    if (op == skipped)
      return WalkResult::skip();
    auto call = dyn_cast<LLVM::CallOp>(op);
    if (call ? !call.getConvergent()
             : !mayWaitForTeam(op) || !isInTeam(ops.front()->getBlock()))
      return WalkResult::advance();
    found = op;
    return WalkResult::interrupt();
  };
  for (Operation *op : ops)
    if (op->walk<WalkOrder::PreOrder>(visit).wasInterrupted())
      return refuse("'{0}' may need all threads to reach it together",
                    found->getName())
          .note(found, "it is here");
  return std::nullopt;
}

static bool isKernelArgument(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return false;
  // The arguments after those of its type are buffers, some for each thread.
  auto function =
      dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  return function && function->hasAttr("gpu.kernel") &&
         argument.getArgNumber() < function.getNumArguments();
}

bool hasUniformOperands(Operation *op) {
  if (!isInTeam(op->getBlock()))
    return false;
  llvm::SmallSetVector<Value, 8> sources;
  sources.insert_range(op->getOperands());
  for (size_t next = 0; next < sources.size(); ++next) {
    Value value = sources[next];
    if (isKernelArgument(value) || !isInTeam(value.getParentBlock()))
      continue;
    Operation *source = value.getDefiningOp();
    if (!source || !hasPrefix(source, {"arith.", "index.", "affine.apply"}))
      return false;
    sources.insert_range(source->getOperands());
  }
  return true;
}

} // namespace tenon
