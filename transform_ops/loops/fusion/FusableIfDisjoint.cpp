#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tenon/analysis/memory/OverlapTest.h"
#include "tenon/transform_ops/loops/fusion/Fuse.h"

using namespace mlir;

namespace tenon {

bool FusableIfDisjoint::isCandidate(Operation *op, const Options &) {
  return isa<FunctionOpInterface>(op);
}

/// Adds the buffers in `ops` that `split_on_disjoint` might have to test.
static void addSharedBuffers(ArrayRef<Operation *> ops, Effects &effects,
                             DenseSet<const void *> &buffers) {
  for (Operation *op : ops)
    for (const Access &access : collectAccesses(op, effects))
      if (access.memref && effects.getAliasing().escapes(access.buffer))
        buffers.insert(access.buffer.getKey());
}

void FusableIfDisjoint::findRuns(Block &block, const Options &options,
                                 Plan &plan,
                                 SmallVectorImpl<Operation *> &pending) {
  SmallVector<Operation *> ops(llvm::make_pointer_range(block));
  // Runs grow backwards. The open one starts at `first`.
  size_t first = ops.size();
  DenseSet<const void *> buffers;
  for (size_t position : llvm::reverse(llvm::seq(ops.size()))) {
    Operation *op = ops[position];
    if (!op->getNumRegions())
      continue;
    Verdict<Fuse::Plan> fusion =
        chooseProducer(op, options, /*assumeDisjoint=*/true);
    bool isInRun = position >= first;
    if (!fusion.isRefused() &&
        (isInRun || !fusion->analysis->getAssumed().empty())) {
      size_t start = position;
      while (ops[start] != fusion->producer)
        --start;
      DenseSet<const void *> grown;
      if (isInRun)
        grown = buffers;
      size_t end = isInRun ? first : position + 1;
      if (start < end)
        addSharedBuffers(ArrayRef(ops).slice(start, end - start), effects,
                         grown);
      if (start < end && grown.size() <= maxTestedBuffers) {
        if (!isInRun)
          plan.runs.emplace_back(nullptr, op);
        plan.runs.back().first = fusion->producer;
        first = start;
        buffers = std::move(grown);
      }
    }
    // A test around the outer loops serves the inner ones too.
    if (position < first)
      pending.push_back(op);
  }
}

Verdict<FusableIfDisjoint::Plan>
FusableIfDisjoint::analyze(Operation *target, const Options &options) {
  Plan plan;
  SmallVector<Operation *> pending{target};
  while (!pending.empty())
    for (Region &region : pending.pop_back_val()->getRegions())
      for (Block &block : region)
        findRuns(block, options, plan, pending);
  return plan;
}

void FusableIfDisjoint::describe(const Plan &plan, Produced &produced) {
  for (auto [first, last] : plan.runs) {
    produced.add(0, first);
    produced.add(1, last);
  }
}

} // namespace tenon
