// The dependences that vectorization and unroll-and-jam would break.

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/analysis/dependence/Dependence.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"

using namespace mlir;

namespace tenon {

bool isLoopGuard(Operation *op) {
  auto branch = dyn_cast<scf::IfOp>(op);
  return branch && !branch.elseBlock() &&
         llvm::any_of(*branch.thenBlock(),
                      [](Operation &nested) { return isLoop(&nested); });
}

namespace {

using Execution = Scenario::Execution;

/// The order of a loop's ops once its iterations run side by side.
class LockstepOrder {
public:
  LockstepOrder(ArrayRef<Lockstep> loops, Turn turn, IndexAlgebra &algebra);

  /// Requires that `source` runs in an earlier iteration of the first loop than
  /// `sink`, yet may no longer run ahead of it.
  void requireBroken(Scenario &scenario, Execution early, Operation *source,
                     Execution late, Operation *sink);

private:
  std::optional<LinearForm> getReach(Value inductionVar, int64_t width);
  bool keepsOrderInOneIteration(Operation *source, Operation *sink);

  ArrayRef<Lockstep> loops;
  Turn turn;
  IndexAlgebra &algebra;
  /// Ops take their turns in the order of these numbers.
  DenseMap<Operation *, unsigned> turns;
};

} // namespace

LockstepOrder::LockstepOrder(ArrayRef<Lockstep> loops, Turn turn,
                             IndexAlgebra &algebra)
    : loops(loops), turn(turn), algebra(algebra) {
  unsigned current = 0;
  loops.front().loop->walk([&](Operation *op, const WalkStage &stage) {
    if (turn == Turn::Op || isLoop(op) || isLoopGuard(op))
      ++current;
    if (stage.isBeforeAllRegions())
      turns[op] = current;
  });
}

/// How far apart two values of `inductionVar` in one group of iterations are.
std::optional<LinearForm> LockstepOrder::getReach(Value inductionVar,
                                                  int64_t width) {
  std::optional<InductionRange> range = algebra.getRange(inductionVar);
  if (!range || (width > 1 && !range->step))
    return std::nullopt;
  return LinearForm(range->step.value_or(1)) * (width - 1);
}

/// The innermost op that holds both `a` and `b`.
static Operation *findCommonParent(Operation *a, Operation *b) {
  Operation *parent = a->getParentOp();
  while (!parent->isProperAncestor(b))
    parent = parent->getParentOp();
  return parent;
}

bool LockstepOrder::keepsOrderInOneIteration(Operation *source,
                                             Operation *sink) {
  if (turn == Turn::Stretch && turns[source] == turns[sink])
    return true;
  if (source == sink && Subscripts::of(source))
    return true;
  // The arms of a conditional may be emitted in either order.
  Operation *parent = findCommonParent(source, sink);
  return turns[source] < turns[sink] && !source->isAncestor(sink) &&
         llvm::any_of(
             parent->getRegions(),
             [&](Region &region) {
               return region.hasOneBlock() &&
                      region.isAncestor(source->getParentRegion()) &&
                      region.isAncestor(sink->getParentRegion());
             });
}

void LockstepOrder::requireBroken(Scenario &scenario, Execution early,
                                  Operation *source, Execution late,
                                  Operation *sink) {
  auto getGap = [&](Value inductionVar) {
    return scenario.at(late, inductionVar) - scenario.at(early, inductionVar);
  };
  auto [outermost, width] = loops.front();
  Value carrier = outermost->getRegion(0).getArgument(0);
  if (algebra.getRange(carrier)) {
    scenario.requireNonNegative(getGap(carrier) - 1);
    if (std::optional<LinearForm> reach = getReach(carrier, width))
      scenario.requireNonNegative(*reach - getGap(carrier));
  }

  SmallVector<Operation *> around;
  for (Operation *op = findCommonParent(source, sink); op != outermost;
       op = op->getParentOp())
    around.push_back(op);

  // The sink overtakes in an inner loop, or ties in all and comes no later.
  SmallVector<ConstraintSystem, 0> cases;
  ConstraintSystem tied;
  for (Operation *op : llvm::reverse(around)) {
    if (isa<affine::AffineIfOp, scf::IfOp>(op))
      continue;
    const auto *widened = llvm::find_if(
        loops, [&](const Lockstep &inner) { return inner.loop == op; });
    std::optional<LinearForm> reach;
    if (isa<ForLoopOpInterface>(op))
      reach = getReach(op->getRegion(0).getArgument(0),
                       widened == loops.end() ? 1 : widened->width);
    if (!reach) {
      cases.push_back(tied);
      return scenario.requireAny(std::move(cases));
    }
    LinearForm gap = getGap(op->getRegion(0).getArgument(0));
    cases.emplace_back(tied).nonNegative.push_back(gap * -1 - 1);
    tied.nonNegative.append({gap, *reach - gap});
  }
  if (!keepsOrderInOneIteration(source, sink))
    cases.push_back(tied);
  scenario.requireAny(std::move(cases));
}

std::optional<Dependence>
DependenceAnalysis::findBrokenBy(ArrayRef<Lockstep> loops, Turn turn) {
  std::optional<Dependence> overlap;
  Operation *target = loops.empty() ? nullptr : loops.front().loop;
  for (; !loops.empty(); loops = loops.drop_front()) {
    if (loops.front().width <= 1)
      continue;
    Operation *loop = loops.front().loop;
    LockstepOrder order(loops, turn, algebra);
    std::optional<Dependence> found =
        findAcross(loop, [&](const Access &source, const Access &sink) {
          return test({source, loop}, {sink, loop},
                      [&](Scenario &scenario, Execution early, Execution late) {
                        order.requireBroken(scenario, early, source.op, late,
                                            sink.op);
                      });
        });
    if (found && found->cause != Dependence::Cause::Overlap) {
      measure(*found, loop,
              [&](Scenario &scenario, Execution early, Execution late) {
                order.requireBroken(scenario, early, found->source.op, late,
                                    found->sink.op);
              });
      if (loop != target && !found->distances.empty())
        found->carrier = loop;
      return found;
    }
    if (!overlap)
      overlap = found;
  }
  return overlap;
}

} // namespace tenon
