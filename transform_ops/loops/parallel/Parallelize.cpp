// Whether a loop can be parallel. ForallBuilder.cpp builds the new loop.

#include "tenon/transform_ops/loops/parallel/Parallelize.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/transform_ops/loops/parallel/LoosenAffine.h"

#include <cmath>

using namespace mlir;

namespace tenon {

using Plan = Parallelize::Plan;

/// `within` takes no loop that has this many around it.
constexpr unsigned maxDepth = 8;

/// Each time that an inner loop is shared, its data may move between cores.
constexpr double repeatedCost = 4;

void Parallelize::Options::read(OptionReader &reader) {
  reader.read("reassociate", reassociate);
  reader.read("min_ops", minOps);
  if (minOps < 0)
    reader.reject("min_ops", "must not be negative");
}

/// How many loops are around `op`, or `maxDepth` if one of them is parallel.
static unsigned getSerialDepth(Operation *op) {
  unsigned depth = 0;
  while ((op = op->getParentOp()) && depth < maxDepth) {
    if (isa<scf::ForallOp, scf::ParallelOp, affine::AffineParallelOp,
            omp::ParallelOp>(op))
      return maxDepth;
    depth += isLoop(op);
  }
  return depth;
}

/// The fewest iterations that pay for threads.
static Verdict<int64_t>
findMinIterations(CountedLoop loop, const Workload &work, int64_t minOps) {
  if (minOps == 0)
    return 0;
  bool isRepeated = getSerialDepth(loop) > 0;
  double ops = static_cast<double>(minOps) * (isRepeated ? repeatedCost : 1);
  double least = std::max(2.0, std::ceil(ops / work.opsPerIteration));
  // A loop that is entered once can ask at run time, at no cost to speak of.
  bool mayAsk = !work.iterations && !isRepeated;
  double iterations = work.iterations.value_or(Workload::guessedIterations);
  if (iterations < least && !mayAsk)
    return refuse("{0:F0} iterations of about {1:F0} ops are too few to share, "
                  "with a 'min_ops' of {2}",
                  iterations, work.opsPerIteration, minOps);
  if (loop.getTripCount().exact)
    return 0;
  return static_cast<int64_t>(std::min(least, 0x1p62));
}

/// A dependence between two iterations that no private buffer removes.
static std::optional<Dependence> findShared(Plan &plan, Effects &effects,
                                            DependenceAnalysis &dependences) {
  CountedLoop loop = plan.loop;
  auto timing = [&](Scenario &scenario, Scenario::Execution source,
                    Scenario::Execution sink) {
    scenario.requireNonNegative(scenario.at(sink, loop.getIndex()) -
                                scenario.at(source, loop.getIndex()) - 1);
  };
  AccessSet accesses(collectAccesses(loop, effects));
  DenseSet<const void *> privateKeys;
  auto test = [&](const Access &source,
                  const Access &sink) -> std::optional<Dependence> {
    const void *key = source.buffer.getKey();
    bool isOneBuffer = source.memref && key == sink.buffer.getKey();
    if (isOneBuffer && privateKeys.contains(key))
      return std::nullopt;
    std::optional<Dependence> found =
        dependences.test({source, loop}, {sink, loop}, timing);
    if (!found || !isOneBuffer)
      return found;
    std::optional<PrivateBuffer> buffer =
        PrivateBuffer::find(loop, source, accesses, dependences);
    if (!buffer)
      return found;
    privateKeys.insert(key);
    plan.privates.push_back(std::move(*buffer));
    return std::nullopt;
  };
  std::optional<Dependence> found = dependences.findAcross(loop, test);
  if (found)
    dependences.measure(*found, loop.getOperation(), timing);
  return found;
}

bool Parallelize::isCandidate(Operation *op, const Options &) {
  return CountedLoop::is(op) && getSerialDepth(op) < maxDepth;
}

Verdict<Plan> Parallelize::plan(Operation *target, const Options &options,
                                DependenceAnalysis &dependences) {
  Verdict<CountedLoop> loop = CountedLoop::get(target);
  if (loop.isRefused())
    return loop.takeRefusal();
  Workload work = Workload::of(*loop);
  Verdict<int64_t> minIterations =
      findMinIterations(*loop, work, options.minOps);
  if (minIterations.isRefused())
    return minIterations.takeRefusal();
  Plan plan{*loop, {}, {}, work.isUneven, *minIterations};
  for (unsigned position : llvm::seq(target->getNumResults())) {
    Verdict<Reduction> reduction =
        Reduction::find(*loop, position, options.reassociate);
    if (reduction.isRefused())
      return reduction.takeRefusal();
    plan.reductions.push_back(std::move(*reduction));
  }
  if (Operation *rigid = findRigidAffineOp(target))
    return refuse("'{0}' cannot depend on an 'scf.forall'; 'lower-affine' "
                  "turns it into ops that can",
                  rigid->getName())
        .note(rigid, "it is here");
  if (std::optional<Dependence> found = findShared(plan, effects, dependences))
    return found->refuse("one iteration depends on another");
  return plan;
}

Verdict<Plan> Parallelize::analyze(Operation *target, const Options &options) {
  DependenceAnalysis dependences(effects);
  return plan(target, options, dependences);
}

/// Whether a store in `nest` may reach one of its other buffers.
static bool hasOverlap(Operation *nest, Effects &effects) {
  SmallVector<Access> accesses = collectAccesses(nest, effects);
  AccessSet all(accesses);
  return llvm::any_of(accesses, [&](const Access &source) {
    return all.anyConflict(
        source, effects.getAliasing(), nest, [&](const Access &sink) {
          return source.buffer.getKey() != sink.buffer.getKey();
        });
  });
}

bool ParallelizeIfDisjoint::needsTest(Operation *nest, const Options &options) {
  if (!hasOverlap(nest, effects))
    return false;
  auto visit = [&](Operation *op) {
    if (!Parallelize::isCandidate(op, options))
      return WalkResult::advance();
    DependenceAnalysis dependences(effects, /*assumeDisjoint=*/true);
    if (plan(op, options, dependences).isRefused())
      return WalkResult::advance();
    return dependences.getAssumed().empty() ? WalkResult::skip()
                                            : WalkResult::interrupt();
  };
  return nest->walk<WalkOrder::PreOrder>(visit).wasInterrupted();
}

bool ParallelizeIfDisjoint::isCandidate(Operation *op, const Options &options) {
  return isLoop(op) && getSerialDepth(op) == 0 && needsTest(op, options);
}

Verdict<ParallelizeIfDisjoint::Plan>
ParallelizeIfDisjoint::analyze(Operation *target, const Options &options) {
  if (!isLoop(target) || !needsTest(target, options))
    return refuse("the target is not a nest in which only a possible overlap "
                  "keeps a loop from being parallel")
        .neverApplies();
  return Plan{target};
}

} // namespace tenon
