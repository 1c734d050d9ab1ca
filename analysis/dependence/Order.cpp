// The dependences that a new order of a nest's iterations would reverse.

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/analysis/dependence/Dependence.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"

using namespace mlir;

namespace tenon {

using Execution = Scenario::Execution;

namespace {

/// What decides which of two ops in a nest runs first.
struct SharedLoops {
  SharedLoops(Operation *nest, Operation *source, Operation *sink,
              IndexAlgebra &algebra);

  /// The loops around both that count upwards, outermost first.
  SmallVector<Operation *> loops;
  SmallVector<Value> indices;
  /// Whether the source may run first in one iteration of all of them.
  bool mayLeadInOneIteration = true;
};

} // namespace

SharedLoops::SharedLoops(Operation *nest, Operation *source, Operation *sink,
                         IndexAlgebra &algebra) {
  SmallVector<Operation *> around;
  for (Operation *op = source; op != nest;)
    if ((op = op->getParentOp())->isProperAncestor(sink))
      around.push_back(op);
  for (Operation *op : llvm::reverse(around)) {
    if (isa<affine::AffineIfOp, scf::IfOp>(op))
      continue;
    if (!isa<ForLoopOpInterface>(op) ||
        !algebra.getRange(op->getRegion(0).getArgument(0)))
      return;
    loops.push_back(op);
    indices.push_back(op->getRegion(0).getArgument(0));
  }
  if (around.empty())
    return;
  for (Region &region : around.front()->getRegions()) {
    Operation *first = region.findAncestorOpInRegion(*source);
    Operation *second = region.findAncestorOpInRegion(*sink);
    if (first && second && first != second &&
        first->getBlock() == second->getBlock())
      mayLeadInOneIteration = first->isBeforeInBlock(second);
  }
  if (source == sink)
    mayLeadInOneIteration = false;
}

static ConstraintSystem getTie(Scenario &scenario, Execution early,
                               Execution late, ValueRange indices) {
  ConstraintSystem tie;
  for (Value index : indices)
    tie.zero.push_back(scenario.at(late, index) - scenario.at(early, index));
  return tie;
}

void requireEarlier(Scenario &scenario, IndexAlgebra &algebra, Operation *loop,
                    Execution early, Operation *source, Execution late,
                    Operation *sink) {
  SharedLoops shared(loop, source, sink, algebra);
  SmallVector<ConstraintSystem, 0> cases;
  addEarlierCases(scenario, early, late, shared.indices, cases);
  if (shared.mayLeadInOneIteration)
    cases.push_back(getTie(scenario, early, late, shared.indices));
  scenario.requireAny(std::move(cases));
}

/// Requires that the moment `second` comes before the moment `first`.
static void requireOvertaken(Scenario &scenario, Execution early,
                             const Moment &first, Execution late,
                             const Moment &second) {
  SmallVector<ConstraintSystem, 0> cases;
  ConstraintSystem tie;
  for (auto [ofFirst, ofSecond] : llvm::zip(first, second)) {
    LinearForm lead = scenario.at(early, ofFirst) - scenario.at(late, ofSecond);
    if (!lead.isConstant() || lead.constant > 0)
      cases.emplace_back(tie).nonNegative.push_back(lead - 1);
    if (lead.isConstant() && lead.constant != 0)
      break;
    tie.zero.push_back(lead);
  }
  scenario.requireAny(std::move(cases));
}

std::optional<Dependence> DependenceAnalysis::findReversed(
    Operation *loop, function_ref<const Moment *(Operation *)> getMoment) {
  return findAcross(
      loop,
      [&](const Access &source,
          const Access &sink) -> std::optional<Dependence> {
        const Moment *first = getMoment(source.op),
                     *second = getMoment(sink.op);
        if (!first || !second)
          return std::nullopt;
        // Most pairs never meet, which needs no look at the new order.
        if (!test({source, loop}, {sink, loop},
                  [](Scenario &, Execution, Execution) {}))
          return std::nullopt;

        SharedLoops shared(loop, source.op, sink.op, algebra);
        size_t depth = shared.loops.size();
        for (size_t level : llvm::seq(depth + shared.mayLeadInOneIteration)) {
          auto isCarriedHere = [&](Scenario &scenario, Execution early,
                                   Execution late) {
            ConstraintSystem gaps =
                getTie(scenario, early, late, shared.indices);
            for (const LinearForm &gap : ArrayRef(gaps.zero).take_front(level))
              scenario.requireZero(gap);
            if (level < depth)
              scenario.requireNonNegative(gaps.zero[level] - 1);
          };
          std::optional<Dependence> found =
              test({source, loop}, {sink, loop},
                   [&](Scenario &scenario, Execution early, Execution late) {
                     isCarriedHere(scenario, early, late);
                     requireOvertaken(scenario, early, *first, late, *second);
                   });
          if (!found)
            continue;
          if (level < depth) {
            measure(*found, shared.loops, isCarriedHere);
            found->carrier = shared.loops[level];
          }
          return found;
        }
        return std::nullopt;
      });
}

} // namespace tenon
