// Chooses what to fuse. FuseCommit.cpp carries it out.

#include "tenon/transform_ops/loops/fusion/Fuse.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/RegionKindInterface.h"

#include <cmath>

using namespace mlir;

namespace tenon {

/// A producer is looked for among this many loops before the target.
constexpr unsigned maxProducers = 8;
/// Of those, this many are tried.
constexpr unsigned maxAttempts = 3;
/// The most pairs of accesses that may tie two loops.
constexpr size_t maxLinks = 4096;
/// Adding `iter_args` takes time that grows with their number.
constexpr size_t maxCarried = 64;

void Fuse::Options::read(OptionReader &reader) {
  reader.read("producer", producer);
  reader.read("depth", depth);
  reader.read("max_recompute", maxRecompute);
  reader.read("shift", shift);
  reader.read("guards", guards);
  shift |= guards;
  // Under `within`, a shift could take the place of a later, better slice.
  shiftsIfRefused = !shift && depth.value_or(1) == 1 &&
                    !reader.getScriptOp()->hasAttr("within");
  if (shift && depth > 1)
    reader.reject("depth", "must be 1 for a shift; fuse the inner loops next");
  if (depth && *depth < 1)
    reader.reject("depth", "must be at least 1");
  if (maxRecompute < 0)
    reader.reject("max_recompute", "must not be negative");
}

static Operation *findMayNotReturn(ArrayRef<Access> accesses,
                                   Effects &effects) {
  EffectSummary summary;
  for (const Access &access : accesses)
    if (access.isExternal)
      effects.addOwn(access.op, summary);
  return summary.mayNotReturn;
}

static Refusal refuseGuard(Operation *guard) {
  return refuse("the consumer would start before an op that may not return")
      .note(guard, "this may stop the program");
}

/// The ops between two loops that depend on the first, and so must move past
/// the second.
static Verdict<SmallVector<Operation *>>
findFollowers(const LoopPair &pair, const AccessSet &consumed) {
  Operation *producer = pair.producer.loop, *consumer = pair.consumer.loop;
  Block *block = producer->getBlock();
  auto findDependence = [&](ArrayRef<Access> accesses, const AccessSet &set) {
    std::optional<Dependence> found;
    for (const Access &source : accesses)
      if (set.anyConflict(source, pair.effects.getAliasing(), nullptr,
                          [&](const Access &sink) {
                            found = pair.analysis.test(
                                {source,
                                 block->findAncestorOpInBlock(*source.op)},
                                {sink, block->findAncestorOpInBlock(*sink.op)},
                                [](Scenario &, Scenario::Execution,
                                   Scenario::Execution) {});
                            return found.has_value();
                          }))
        break;
    return found;
  };
  // Each op of the block that uses a result that moves, with that use.
  DenseMap<Operation *, Operation *> uses;
  auto addUses = [&](Operation *op) {
    for (Operation *user : op->getUsers())
      uses.try_emplace(block->findAncestorOpInBlock(*user), user);
  };
  addUses(producer);

  SmallVector<Operation *> followers;
  std::optional<AccessSet> moved;
  for (Operation *op = producer->getNextNode(); op != consumer;
       op = op->getNextNode()) {
    SmallVector<Access> accesses = collectAccesses(op, pair.effects);
    if (!moved && !accesses.empty())
      moved.emplace(pair.producer.accesses);
    if (!uses.contains(op) && !(moved && findDependence(accesses, *moved)))
      continue;
    if (std::optional<Dependence> found = findDependence(accesses, consumed))
      return found->refuse("an op between the loops must follow the producer "
                           "and precede the consumer");
    if (Operation *guard = findMayNotReturn(accesses, pair.effects))
      return refuseGuard(guard);
    followers.push_back(op);
    addUses(op);
    for (const Access &access : accesses)
      moved->insert(access);
  }
  if (Operation *use = uses.lookup(consumer))
    return refuse(
               "the consumer needs a value that waits for the whole producer")
        .note(use, "the value is used here");
  return followers;
}

static bool sharesBuffer(const LoopAccesses &producer,
                         const AccessSet &consumed, bool asFlow) {
  return llvm::any_of(producer.accesses, [&](const Access &access) {
    if (!access.memref || (asFlow && !access.writes))
      return false;
    return !consumed.lookup(access.buffer, /*writes=*/false).empty() ||
           (!asFlow &&
            !consumed.lookup(access.buffer, /*writes=*/true).empty());
  });
}

static Refusal refuseRecompute(double runs, int64_t limit,
                               Operation *producer) {
  if (std::isinf(runs))
    return refuse("the recomputation would grow with a run-time trip count")
        .note(producer, "this is the producer");
  int64_t percent = std::llround((runs - 1) * 100);
  return refuse("it would recompute {0}% of the producer, and 'max_recompute' "
                "is {1}",
                percent, limit)
      .note(producer, "this is the producer")
      .retryWith("max_recompute", Builder(producer).getI64IntegerAttr(percent));
}

/// The deepest slice that is legal and cheap enough. The producer's ops already
/// run `earlierRuns` times as often as they did.
static Verdict<Slice> chooseSlice(const LoopPair &pair,
                                  const Fuse::Options &options,
                                  double earlierRuns) {
  Operation *producer = pair.producer.loop;
  SmallVector<CountedLoop> hosts = findHosts(pair);
  int64_t deepest = llvm::range_size(hosts);
  if (options.depth > deepest)
    return refuse("'depth' is {0}, but the consumer's access is {1} deep",
                  *options.depth, deepest)
        .note(hosts.back(), "this is the innermost loop around it");

  // A refusal that has a way out says more than one that has none.
  std::optional<Refusal> refusal;
  bool hasWayOut = false;
  for (int64_t depth = options.depth.value_or(deepest);
       depth >= options.depth.value_or(1); --depth) {
    bool isFirstTry = true;
    auto isAcceptable = [&](const Slice &slice) {
      bool isAvoidable = false;
      std::optional<Refusal> next = checkSlice(pair, slice, isAvoidable);
      double runs = slice.runs * earlierRuns;
      if ((!next || isAvoidable) && slice.runs > 1 &&
          std::round((runs - 1) * 100) >
              static_cast<double>(options.maxRecompute)) {
        next = refuseRecompute(runs, options.maxRecompute, producer);
        isAvoidable = true;
      }
      if (next &&
          (isAvoidable ? isFirstTry || !hasWayOut : isFirstTry && !hasWayOut)) {
        refusal = next;
        hasWayOut = isAvoidable;
      }
      isFirstTry = false;
      return !next;
    };
    if (std::optional<Slice> slice =
            findSlice(pair, ArrayRef(hosts).take_front(depth), isAcceptable))
      return std::move(*slice);
  }
  if (refusal)
    return std::move(*refusal);
  return refuse("the loops' iterations pair up neither by their bounds nor by "
                "their subscripts")
      .note(producer, "this is the producer");
}

Verdict<Fuse::Plan> Fuse::planFusion(const LoopAccesses &producer,
                                     const LoopAccesses &consumer,
                                     const AccessSet &consumed,
                                     const Options &options,
                                     bool assumeDisjoint) {
  if (Operation *guard = findMayNotReturn(producer.accesses, effects))
    return refuseGuard(guard);
  if (size_t carried = producer.loop->getNumResults();
      carried && carried + consumer.loop->getNumResults() > maxCarried)
    return refuse("the fused loop would have more than {0} 'iter_args'",
                  maxCarried);

  auto analysis = std::make_unique<DependenceAnalysis>(effects, assumeDisjoint);
  LoopPair pair{producer, consumer, *analysis, effects};
  llvm::SmallSetVector<Value, 2> passed;
  for (const Access &source : producer.accesses)
    if (consumed.anyConflict(
            source, effects.getAliasing(), nullptr, [&](const Access &sink) {
              pair.links.push_back({source, sink});
              if (pair.links.back().isFlow() && source.buffer.root)
                passed.insert(source.buffer.root);
              return pair.links.size() > maxLinks;
            }))
      return refuse("more than {0} pairs of accesses tie the loops", maxLinks);

  Verdict<SmallVector<Operation *>> followers = findFollowers(pair, consumed);
  if (followers.isRefused())
    return followers.takeRefusal();
  auto finish = [&](auto placement) -> Verdict<Plan> {
    if (placement.isRefused())
      return placement.takeRefusal();
    return Plan{producer.loop,
                std::move(*placement),
                std::move(*followers),
                {passed.begin(), passed.end()},
                std::move(analysis)};
  };
  if (options.shift)
    return finish(planShift(pair, options.guards));
  return finish(
      chooseSlice(pair, options, histories.lookup(producer.loop).runs));
}

Verdict<Fuse::Plan> Fuse::chooseProducer(Operation *target,
                                         const Options &options,
                                         bool assumeDisjoint) {
  if (!CountedLoop::is(target))
    return refuse("the target is not an 'scf.for' or an 'affine.for'")
        .neverApplies();
  if (!mayChange(target->getParentOp()))
    return refuse("the producer would be outside the script's payload");
  if (!mayHaveSSADominance(*target->getParentRegion()))
    return refuse("the ops around the target have no order");
  SmallVector<Operation *> loops;
  for (Operation *op = target->getPrevNode(); op && loops.size() < maxProducers;
       op = op->getPrevNode())
    if (CountedLoop::is(op) && (!options.producer || op == options.producer)) {
      loops.push_back(op);
      if (options.producer)
        break;
    }
  if (loops.empty() && options.producer)
    return refuse("'producer' is not a loop before the target in its block")
        .note(options.producer, "'producer' is here");
  if (loops.empty())
    return refuse("no loop precedes the target in its block").neverApplies();

  LoopAccesses consumer(target, effects);
  AccessSet consumed(consumer.accesses);
  std::optional<Refusal> refusal;
  unsigned attempts = 0;
  auto attempt = [&](const LoopAccesses &producer) -> Verdict<Plan> {
    if (++attempts > maxAttempts)
      return *refusal;
    Verdict<Plan> plan =
        planFusion(producer, consumer, consumed, options, assumeDisjoint);
    if (plan.isRefused() && !refusal) {
      refusal = plan.getRefusal();
      // A test for overlap must cover both loops.
      if (refusal->wayOut && refusal->wayOut->rule == "split_on_disjoint")
        refusal->wayOut =
            Remedy{"split_on_disjoint", {}, producer.loop, "through", target};
    }
    return plan;
  };
  // Producers come first, then siblings, then a neighbor that shares nothing.
  SmallVector<LoopAccesses, 0> siblings;
  std::optional<LoopAccesses> neighbor;
  for (Operation *loop : loops) {
    LoopAccesses other(loop, effects);
    if (sharesBuffer(other, consumed, /*asFlow=*/true)) {
      if (Verdict<Plan> plan = attempt(other); !plan.isRefused())
        return plan;
    } else if (sharesBuffer(other, consumed, /*asFlow=*/false)) {
      siblings.push_back(std::move(other));
    } else if (loop == loops.front()) {
      neighbor = std::move(other);
    }
  }
  // A refusal about shared data says more than a fusion that shares none.
  if (neighbor && !refusal && !assumeDisjoint)
    siblings.push_back(std::move(*neighbor));
  for (const LoopAccesses &sibling : siblings)
    if (Verdict<Plan> plan = attempt(sibling); !plan.isRefused())
      return plan;
  return refusal.value_or(
      refuse("no loop before it shares a buffer").neverApplies());
}

bool Fuse::isCandidate(Operation *op, const Options &) {
  return CountedLoop::is(op);
}

Verdict<Fuse::Plan> Fuse::analyze(Operation *target, const Options &options) {
  Verdict<Plan> plan =
      chooseProducer(target, options, /*assumeDisjoint=*/false);
  if (plan.isRefused() && options.shiftsIfRefused) {
    Options shifting = options;
    shifting.shift = true;
    // The shift's refusal says more only if a test for overlap would lift it.
    if (!chooseProducer(target, shifting, /*assumeDisjoint=*/true).isRefused())
      plan = chooseProducer(target, shifting, /*assumeDisjoint=*/false);
  }
  if (CountedLoop::is(target))
    histories[target].wasRefused = plan.isRefused();
  return plan;
}

void Fuse::describe(const Plan &plan, Produced &produced) {
  const auto *slice = std::get_if<Slice>(&plan.placement);
  int64_t depth = slice ? llvm::range_size(slice->hosts) : 1;
  int64_t recompute = slice ? std::llround((slice->runs - 1) * 100) : 0;
  int64_t shift = slice ? 0 : std::get<Shift>(plan.placement).distance;
  Builder builder(plan.producer);
  for (auto [fact, value] :
       llvm::enumerate(std::array{depth, recompute, shift}))
    produced.add(fact, builder.getI64IntegerAttr(value));
}

void Fuse::getFootprint(Operation *target, const Plan &plan,
                        SmallVectorImpl<Operation *> &footprint) {
  footprint.push_back(target);
  for (Operation *op = plan.producer; op != target; op = op->getNextNode())
    footprint.push_back(op);
}

void Fuse::notifyOperationErased(Operation *op) {
  histories.erase(op);
  MemoryRule::notifyOperationErased(op);
}

} // namespace tenon
