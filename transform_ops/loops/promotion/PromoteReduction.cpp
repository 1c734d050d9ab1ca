// Which elements a loop may carry. CarryElements.cpp rewrites the loop.

#include "tenon/transform_ops/loops/promotion/PromoteReduction.h"

#include "tenon/analysis/dependence/Dependence.h"
#include "tenon/analysis/safety/Speculation.h"

using namespace mlir;

namespace tenon {

using When = PromoteReduction::When;
using Promotion = PromoteReduction::Promotion;

/// How many ops on each side of the loop are searched for another access.
constexpr unsigned maxNeighbors = 32;
/// How many of the ops around the loop tell about its bounds.
constexpr unsigned maxAncestors = 12;

/// Whether `loop` iterates, given the loops and the conditions around it.
static bool isAlwaysEntered(CountedLoop loop, IndexAlgebra &algebra) {
  if (loop.getTripCount().exact.value_or(0) > 0)
    return true;
  std::optional<InductionRange> range = algebra.getRange(loop.getIndex());
  if (!range || range->upper.empty())
    return isSureToIterate(loop);
  Scenario scenario(algebra, Scenario::Detail::Full);
  Scenario::Execution now = scenario.addExecution(nullptr);
  SmallVector<LinearForm> spans;
  for (const LinearForm &lower : range->lower)
    for (const LinearForm &upper : range->upper)
      spans.push_back(scenario.at(now, upper - lower));
  scenario.requireReached(now, loop);
  Operation *outer = loop->getParentOp();
  for (unsigned count = 0; outer && count < maxAncestors;
       ++count, outer = outer->getParentOp())
    for (size_t dim : llvm::seq(getCountedRanges(outer).size()))
      scenario.at(now, outer->getRegion(0).getArgument(dim));
  return llvm::none_of(spans, [&](const LinearForm &span) {
    return scenario.allowsNegative(span - 1);
  });
}

static bool runsInEachIteration(Operation *op, Operation *loop,
                                IndexAlgebra &algebra) {
  for (op = op->getParentOp(); op != loop; op = op->getParentOp())
    if (!CountedLoop::is(op) || !isAlwaysEntered(CountedLoop(op), algebra))
      return false;
  return true;
}

namespace {

/// Accesses to one element that are sure to run.
struct SureAccesses {
  void add(Operation *op) {
    any = op;
    stores |= getStored(op) != nullptr;
  }

  Operation *any = nullptr;
  bool stores = false;
};

} // namespace

/// The accesses to `address` that run whenever `loop` is reached.
static SureAccesses findBeside(Operation *loop, const Address &address,
                               Effects &effects, IndexAlgebra &algebra) {
  SureAccesses found;
  for (bool isAfter : {false, true}) {
    Operation *op = loop;
    for (unsigned count = 0; count < maxNeighbors && !found.stores; ++count) {
      op = isAfter ? op->getNextNode() : op->getPrevNode();
      if (!op)
        break;
      if (Address::of(op, algebra) == address)
        found.add(op);
      EffectSummary summary = effects.summarize(op);
      if (summary.mayNotReturn || summary.synchronizes ||
          !summary.frees.empty())
        break;
    }
  }
  return found;
}

/// An access in `loop` that may touch `element` under another name.
static std::optional<Dependence>
findIntruder(const InvariantElement &element, ArrayRef<Operation *> witnesses,
             Operation *loop, const AccessSet &accesses, Effects &effects,
             DependenceAnalysis &dependences) {
  SmallPtrSet<Operation *, 4> own(llvm::from_range, element.accesses);
  auto anyTime = [](Scenario &, Scenario::Execution, Scenario::Execution) {};
  std::optional<Dependence> found;
  for (Operation *witness : witnesses) {
    Value memref = Subscripts::of(witness)->memref->get();
    Access update{witness, Buffer::of(memref), memref, /*writes=*/true};
    // A dependence that no test at run time removes is the better reason.
    if (accesses.anyConflict(
            update, effects.getAliasing(), loop, [&](const Access &other) {
              if (own.contains(other.op))
                return false;
              std::optional<Dependence> next =
                  dependences.test({update, loop}, {other, loop}, anyTime);
              if (next)
                found = next;
              return next && next->cause != Dependence::Cause::Overlap;
            }))
      break;
  }
  return found;
}

static Verdict<Promotion> planPromotion(InvariantElement &element,
                                        CountedLoop loop, bool isEntered,
                                        const AccessSet &accesses,
                                        Effects &effects,
                                        DependenceAnalysis &dependences) {
  IndexAlgebra &algebra = dependences.getAlgebra();
  SureAccesses inside;
  for (Operation *op : element.accesses)
    if (!inside.stores && runsInEachIteration(op, loop, algebra))
      inside.add(op);
  ArrayRef<Operation *> witnesses = element.accesses;
  if (inside.any)
    witnesses = inside.any;
  if (std::optional<Dependence> found = findIntruder(
          element, witnesses, loop, accesses, effects, dependences))
    return found->refuse("another access in the loop may touch the element");

  const auto *trap = llvm::find_if(element.addressing, [](Operation *op) {
    return findOwnHazard(op).has_value();
  });
  bool mayTrap = trap != element.addressing.end();
  if (mayTrap && (!runsInEachIteration(element.load, loop, algebra) ||
                  !runsInEachIteration(element.store, loop, algebra)))
    return findOwnHazard(*trap)->toRefusal();

  SureAccesses anyway = isEntered ? inside : SureAccesses();
  if (!anyway.any && !mayTrap)
    anyway = findBeside(loop, element.address, effects, algebra);
  if (!inside.any && !anyway.any)
    return refuse("the loop may never access the element, so loading it first "
                  "could go out of bounds")
        .note(element.load, "this does not run in every iteration");
  When stores = !inside.stores  ? When::IfStored
                : anyway.stores ? When::Always
                                : When::IfEntered;
  return Promotion{std::move(element),
                   anyway.any ? When::Always : When::IfEntered, stores};
}

bool PromoteReduction::isCandidate(Operation *op, const Options &options) {
  IndexAlgebra algebra;
  return CountedLoop::is(op) &&
         (!options.innermost || CountedLoop::getHeight(op, 2) == 1) &&
         !findInvariantElements(CountedLoop(op), algebra).empty();
}

Verdict<PromoteReduction::Plan> PromoteReduction::analyze(Operation *target,
                                                          const Options &) {
  Verdict<CountedLoop> loop = CountedLoop::get(target);
  if (loop.isRefused())
    return loop.takeRefusal();
  DependenceAnalysis dependences(effects);
  SmallVector<InvariantElement, 1> elements =
      findInvariantElements(*loop, dependences.getAlgebra());
  if (elements.empty())
    return refuse("the loop reads and writes no element whose address stays "
                  "the same")
        .neverApplies();
  if (Operation *stop = effects.summarize(target).mayNotReturn)
    return refuse("accesses would move past an op that may stop the loop")
        .note(stop, "this may not return");

  AccessSet accesses(collectAccesses(target, effects));
  bool isEntered = isAlwaysEntered(*loop, dependences.getAlgebra());
  Plan plan{*loop, {}};
  std::optional<Refusal> firstRefusal;
  for (InvariantElement &element : elements) {
    Verdict<Promotion> promotion = planPromotion(
        element, *loop, isEntered, accesses, effects, dependences);
    if (!promotion.isRefused())
      plan.promotions.push_back(std::move(*promotion));
    else if (!firstRefusal)
      firstRefusal = promotion.takeRefusal();
  }
  if (plan.promotions.empty())
    return std::move(*firstRefusal);
  return plan;
}

} // namespace tenon
