// Finds the one iteration without which a loop carries no dependence.

#include "tenon/analysis/dependence/Dependence.h"
#include "tenon/analysis/memory/OverlapTest.h"
#include "tenon/target/CacheLine.h"
#include "tenon/transform_ops/loops/reorder/Split.h"

using namespace mlir;

namespace tenon {

/// Each level that `within` cuts triples the code of those inside.
constexpr unsigned maxHeight = 3;

/// The values of the loop's variable at which the subscripts of the two
/// accesses meet, where one stands still or they run towards each other.
static Forms findMeetings(const Dependence &found, IterationSpace &space,
                          DependenceAnalysis &dependences) {
  Forms meetings;
  if (!found.source.memref || !found.sink.memref)
    return meetings;
  unsigned variable = space.getLevels().front().variable;
  for (auto [first, second] :
       llvm::zip(dependences.getElements(found.source).subscripts,
                 dependences.getElements(found.sink).subscripts)) {
    std::optional<LinearForm> a = space.read(first), b = space.read(second);
    if (!a || !b)
      continue;
    LinearForm gap = *a - *b;
    LinearForm::Number speed = gap.getCoefficient(variable);
    gap = gap - LinearForm::ofUnknown(variable) * speed;
    if (speed != 0 && !space.varies(gap))
      meetings.push_back(
          space.floorDiv(gap * (speed > 0 ? -1 : 1), int64_t(abs(speed))));
  }
  return meetings;
}

/// A dependence between two iterations in which `offset` has the same sign.
static std::optional<Dependence>
findOnOneSide(CountedLoop loop, const LinearForm &offset,
              DependenceAnalysis &dependences) {
  auto timing = [&](Scenario &scenario, Scenario::Execution early,
                    Scenario::Execution late) {
    SmallVector<ConstraintSystem, 0> cases;
    addEarlierCases(scenario, early, late, loop.getIndex(), cases);
    scenario.requireAny(std::move(cases));
    scenario.requireAny({{{}, {scenario.at(late, offset) * -1 - 1}},
                         {{}, {scenario.at(early, offset) - 1}}});
  };
  std::optional<Dependence> found = dependences.findAcross(
      loop, [&](const Access &source, const Access &sink) {
        return dependences.test({source, loop}, {sink, loop}, timing);
      });
  if (found)
    dependences.measure(*found, loop.getOperation(), timing);
  return found;
}

bool Isolate::isCandidate(Operation *op, const Options &) {
  auto stopAtVectors = [](Operation *nested) {
    return llvm::any_of(nested->getResultTypes(), llvm::IsaPred<VectorType>)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return CountedLoop::is(op) &&
         CountedLoop::getHeight(op, maxHeight + 1) <= maxHeight &&
         !op->walk(stopAtVectors).wasInterrupted();
}

Verdict<Split::Plan> Isolate::analyze(Operation *target,
                                      const Options &options) {
  Verdict<CountedLoop> loop = CountedLoop::get(target);
  if (loop.isRefused())
    return loop.takeRefusal();
  DependenceAnalysis dependences(effects);
  std::optional<Dependence> found = dependences.findCarried(target);
  if (!found)
    return refuse("no iteration depends on another through memory")
        .neverApplies();
  Verdict<IterationSpace> space =
      IterationSpace::of(*loop, dependences.getAlgebra());
  if (space.isRefused())
    return space.takeRefusal();

  int64_t group = 1;
  if (options.wholeLine && found->source.memref &&
      CountedLoop::getHeight(target, 2) == 1)
    if (std::optional<int64_t> bytes = getElementBytes(found->source.memref))
      group = std::max<int64_t>(cacheLineBytes / *bytes, 1);

  LinearForm variable =
      LinearForm::ofUnknown(space->getLevels().front().variable);
  for (const LinearForm &meeting : findMeetings(*found, *space, dependences)) {
    found =
        findOnOneSide(*loop, space->toAlgebra(variable - meeting), dependences);
    if (found)
      continue;
    LinearForm offset = variable - space->floorDiv(meeting, group) * group;
    return planPieces(*space, {{{offset * -1 - 1}, 0},
                               {{offset, offset * -1 + (group - 1)}, 1},
                               {{offset - group}, 0}});
  }
  return found->refuse("more than one iteration has a part in the dependences");
}

} // namespace tenon
