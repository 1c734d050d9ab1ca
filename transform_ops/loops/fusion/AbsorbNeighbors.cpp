#include "tenon/transform_ops/loops/fusion/AbsorbNeighbors.h"

#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "tenon/analysis/safety/Speculation.h"
#include "tenon/transform_ops/loops/common/AffineRepair.h"
#include "tenon/transform_ops/loops/fusion/Guard.h"

using namespace mlir;

namespace tenon {

bool AbsorbNeighbors::isCandidate(Operation *op, const Options &) {
  return CountedLoop::is(op) && op->getParentOp() &&
         CountedLoop::is(op->getParentOp());
}

/// Sorts the ops around the loop. Arithmetic ahead of it stays where it is.
static std::optional<Refusal> findNeighbors(AbsorbNeighbors::Plan &plan) {
  Block *block = plan.loop->getBlock();
  DenseSet<Operation *> moved;
  SmallVector<Operation *> *side = &plan.before;
  for (Operation &op : block->without_terminator()) {
    if (&op == plan.loop) {
      side = &plan.after;
    } else if (side == &plan.after || !isArithmetic(&op) || findHazard(&op) ||
               llvm::any_of(op.getOperands(), [&](Value operand) {
                 return moved.contains(operand.getDefiningOp());
               })) {
      side->push_back(&op);
      moved.insert(&op);
    }
  }
  auto isBefore = [&](Operation *op) { return op->isBeforeInBlock(plan.loop); };
  for (Operation *op : llvm::concat<Operation *>(plan.before, plan.after)) {
    if (hasEffect<MemoryEffects::Allocate>(op) && !op->getNumRegions())
      return refuse("a buffer is allocated beside the loop")
          .note(op, "it would not outlive one iteration");
    for (Operation *user : op->getUsers()) {
      Operation *top = block->findAncestorOpInBlock(*user);
      if (!moved.contains(top) || isBefore(top) != isBefore(op))
        return refuse("a value would be needed outside its iteration")
            .note(op, "this makes the value")
            .note(user, "and this uses it");
    }
  }
  return std::nullopt;
}

Verdict<AbsorbNeighbors::Plan>
AbsorbNeighbors::analyze(Operation *target, const Options &options) {
  if (!isCandidate(target, options))
    return refuse("the target is not a 'for' loop directly inside another")
        .neverApplies();
  if (!mayChange(target->getParentOp()))
    return refuse("the loop around it is outside the script's payload");
  CountedLoop loop(target);
  IndexAlgebra algebra;
  Verdict<Span> span = Span::of(loop, algebra);
  if (span.isRefused())
    return span.takeRefusal();
  if (algebra.getRange(loop.getIndex())->step != 1 || loop.isUnsigned() ||
      target->getNumResults())
    return refuse("the loop must be signed, with a step of 1 and no "
                  "'iter_args'");

  Plan plan{loop, *span};
  if (std::optional<Refusal> refusal = findNeighbors(plan))
    return std::move(*refusal);
  Edge second = span->lower[0] + 1;
  if ((plan.before.empty() && plan.after.empty()) ||
      EdgeOrder(algebra, target).isAtMost(second, span->upper[0]))
    return plan;
  if (!second.fitsType())
    return refuse("the loop may be empty, and its start may be the greatest "
                  "value of its type");
  plan.span.upper.push_back(second);
  return plan;
}

void AbsorbNeighbors::commit(Plan &plan, RewriterBase &rewriter,
                             Produced &produced) {
  CountedLoop loop = plan.loop;
  Operation *yield = loop.getBody()->getTerminator();
  auto moveUnder = [&](const Span &part, unsigned arm,
                       ArrayRef<Operation *> ops) {
    if (ops.empty())
      return;
    rewriter.setInsertionPoint(yield);
    Operation *branch = Guard::of(part, plan.span, loop.isAffine())
                            .createBranch(rewriter, ops.front()->getLoc(),
                                          loop.getIndex(), {}, arm == 1);
    for (Operation *op : ops)
      rewriter.moveOpBefore(op, branch->getRegion(arm).front().getTerminator());
  };
  SmallVector<Operation *> body(
      llvm::make_pointer_range(loop.getBody()->without_terminator()));
  const Edge &start = plan.span.lower[0], &end = plan.span.upper[0];
  bool mayBeEmpty = plan.span.upper.size() > 1;
  if (mayBeEmpty) {
    rewriter.setInsertionPoint(loop);
    EdgeEmitter emitter{rewriter, loop->getLoc(), loop.isAffine()};
    AppliedMap upper = emitter.toBound(
        emitter.createValue(plan.span.upper, Extreme::Greatest));
    rewriter.modifyOpInPlace(
        loop, [&] { loop.setBounds(loop.getRange().lower, upper); });
  }
  // Most iterations take the first arm of each branch, as `peel` expects.
  moveUnder({{start + 1}, {}}, 1, plan.before);
  if (mayBeEmpty)
    moveUnder({{}, {end}}, 0, body);
  else
    for (Operation *op : body)
      rewriter.moveOpBefore(op, yield);
  moveUnder({{}, {end - 1}}, 1, plan.after);
  produced.add(0, repairAffineOps(rewriter, loop));
}

} // namespace tenon
