// The dependences that running a slice inside the consumer would break.

#include "tenon/transform_ops/loops/fusion/ProducerSlice.h"
#include "tenon/transform_ops/loops/fusion/TemporaryBuffer.h"

#include <set>

using namespace mlir;

namespace tenon {

using Execution = Scenario::Execution;

/// With fewer accesses to a buffer, looking for repeats is not worth its time.
constexpr unsigned minAccessesToThin = 8;

LoopAccesses::LoopAccesses(Operation *loop, Effects &effects)
    : loop(loop), accesses(collectAccesses(loop, effects)) {
  if (accesses.size() < minAccessesToThin)
    return;
  DenseMap<const void *, unsigned> counts;
  for (const Access &access : accesses)
    ++counts[access.buffer.getKey()];
  IndexAlgebra algebra;
  std::set<std::tuple<Block *, void *, bool, SmallVector<LinearForm, 2>>> seen;
  llvm::erase_if(accesses, [&](const Access &access) {
    if (counts[access.buffer.getKey()] < minAccessesToThin)
      return false;
    std::optional<Subscripts> given = Subscripts::of(access.op);
    return given && !given->vector && access.memref &&
           !seen.emplace(access.op->getBlock(),
                         access.memref.getAsOpaquePointer(), access.writes,
                         getForms(*given, algebra))
                .second;
  });
}

void Slice::requireMember(Scenario &scenario, Execution execution,
                          Operation *op, Execution host) const {
  for (const Cut &cut : cuts) {
    if (!cut.loop->isProperAncestor(op))
      continue;
    LinearForm index = scenario.at(execution, cut.loop.getIndex());
    if (cut.first == cut.last) {
      scenario.requireZero(index - scenario.at(host, cut.first));
      continue;
    }
    scenario.requireNonNegative(index - scenario.at(host, cut.first));
    scenario.requireNonNegative(scenario.at(host, cut.last) - index);
  }
}

SmallVector<Value> Slice::getHostIndices() const {
  return llvm::map_to_vector(hosts,
                             [](CountedLoop host) { return host.getIndex(); });
}

namespace {

class SliceChecker {
public:
  SliceChecker(const LoopPair &pair, const Slice &slice)
      : pair(pair), slice(slice), producer(pair.producer.loop),
        consumer(pair.consumer.loop), innermost(slice.cuts.back().loop) {}

  std::optional<Refusal> run(bool &isOverlap);

private:
  bool isOwn(const Access &access) const {
    return access.buffer.kind == Buffer::Kind::Fresh &&
           isDefinedInside(access.buffer.root, producer);
  }
  bool isScratch(const Buffer &buffer);
  std::optional<Refusal> checkRepeatable();
  bool record(std::optional<Dependence> next, StringRef why);
  bool breaksLink(const LoopPair::Link &link);
  bool breaksProducer(const Access &source, const Access &sink);

  const LoopPair &pair;
  const Slice &slice;
  Operation *producer, *consumer;
  /// The innermost loop that is cut.
  CountedLoop innermost;
  DenseMap<const void *, bool> scratch;
  std::optional<Dependence> found;
  StringRef reason;
};

} // namespace

/// Whether no iteration that a slice can hold passes data on in `buffer`.
bool SliceChecker::isScratch(const Buffer &buffer) {
  auto [entry, isNew] = scratch.try_emplace(buffer.getKey(), false);
  if (isNew)
    if (auto temporary = TemporaryBuffer::of(buffer, producer, pair.effects))
      entry->second = temporary->isWrittenBeforeRead(
          innermost.getBody(), pair.analysis.getAlgebra());
  return entry->second;
}

/// Whether iterations of the producer may be left out, or run again.
std::optional<Refusal> SliceChecker::checkRepeatable() {
  auto refuseAt = [](Operation *op, const Twine &note) {
    return refuse("the loops' iterations do not pair up, and the producer "
                  "cannot be recomputed")
        .note(op, note);
  };
  Block *block = producer->getBlock();
  DenseSet<const void *> checked;
  for (const Access &access : pair.producer.accesses) {
    if (access.isExternal)
      return refuseAt(access.op, "this is seen outside memory");
    if (!access.writes || isOwn(access) ||
        !checked.insert(access.buffer.getKey()).second)
      continue;
    std::optional<TemporaryBuffer> temporary =
        TemporaryBuffer::of(access.buffer, {producer, consumer}, pair.effects);
    if (!temporary)
      return refuseAt(
          access.op, "this writes a buffer that is not local to the two loops");
    if (!temporary->isFreshIn(block) &&
        !temporary->isWrittenBeforeRead(block, pair.analysis.getAlgebra()))
      return refuseAt(access.op, "what this writes may be read in a later run");
  }
  for (const LoopPair::Link &link : pair.links) {
    if (!link.source.writes)
      continue;
    if (link.sink.writes)
      return refuseAt(link.sink.op, "the consumer writes the same buffer here");
    if (!slice.hosts.back()->isProperAncestor(link.sink.op))
      return refuseAt(link.sink.op, "this reads its result at a lesser depth");
  }
  return std::nullopt;
}

/// Returns whether to stop: an overlap is reported only if all else holds.
bool SliceChecker::record(std::optional<Dependence> next, StringRef why) {
  if (!next)
    return false;
  bool isFinal = next->cause != Dependence::Cause::Overlap;
  if (isFinal || !found) {
    found = next;
    reason = why;
  }
  return isFinal;
}

bool SliceChecker::breaksLink(const LoopPair::Link &link) {
  auto isLeftOut = [&](Scenario &scenario, Execution source, Execution sink) {
    SmallVector<ConstraintSystem, 0> cases;
    for (const Slice::Cut &cut : slice.cuts) {
      LinearForm index = scenario.at(source, cut.loop.getIndex());
      cases.push_back({{}, {scenario.at(sink, cut.first) - 1 - index}});
      cases.push_back({{}, {index - 1 - scenario.at(sink, cut.last)}});
    }
    scenario.requireAny(std::move(cases));
  };
  auto runsTooLate = [&](Scenario &scenario, Execution source, Execution sink) {
    Execution host = scenario.addExecution(consumer);
    slice.requireMember(scenario, source, link.source.op, host);
    SmallVector<ConstraintSystem, 0> cases;
    ConstraintSystem tied;
    for (const CountedLoop &loop : slice.hosts) {
      if (!loop->isProperAncestor(link.sink.op)) {
        if (loop->getBlock()
                ->findAncestorOpInBlock(*link.sink.op)
                ->isBeforeInBlock(loop))
          cases.push_back(tied);
        break;
      }
      LinearForm gap = scenario.at(host, loop.getIndex()) -
                       scenario.at(sink, loop.getIndex());
      cases.emplace_back(tied).nonNegative.push_back(gap - 1);
      tied.zero.push_back(gap);
    }
    scenario.requireAny(std::move(cases));
  };
  DependenceAnalysis::Side source{link.source, producer};
  DependenceAnalysis::Side sink{link.sink, consumer};
  if (!slice.isPartition && link.source.writes)
    return record(pair.analysis.test(source, sink, isLeftOut),
                  "no slice is known to hold all that the consumer reads");
  return record(pair.analysis.test(source, sink, runsTooLate),
                "the consumer would overtake the producer");
}

bool SliceChecker::breaksProducer(const Access &source, const Access &sink) {
  // Reads around the innermost cut run again for each slice.
  bool isRepeated = !innermost->isProperAncestor(source.op) ||
                    !innermost->isProperAncestor(sink.op);
  if (!isRepeated && (slice.keepsOrder || isScratch(source.buffer) ||
                      (isOwn(source) && isOwn(sink))))
    return false;

  auto timing = [&](Scenario &scenario, Execution early, Execution late) {
    if (isRepeated)
      return;
    SmallVector<Value> indices;
    SmallVector<ConstraintSystem, 0> cases;
    if (!slice.isPartition) {
      // Each pair is also tried the other way round.
      for (const Slice::Cut &cut : slice.cuts)
        indices.push_back(cut.loop.getIndex());
      addEarlierCases(scenario, early, late, indices, cases);
      return scenario.requireAny(std::move(cases));
    }
    for (Operation *loop = innermost; loop != producer->getParentOp();
         loop = loop->getParentOp())
      indices.insert(indices.begin(), CountedLoop(loop).getIndex());
    // The order of a loop's iterations is known only along with its range.
    if (llvm::all_of(indices, [&](Value index) {
          auto range = pair.analysis.getAlgebra().getRange(index);
          return range && !range->upper.empty();
        })) {
      addEarlierCases(scenario, early, late, indices, cases);
      scenario.requireAny(std::exchange(cases, {}));
    }
    Execution earlyHost = scenario.addExecution(consumer);
    Execution lateHost = scenario.addExecution(consumer);
    slice.requireMember(scenario, early, source.op, earlyHost);
    slice.requireMember(scenario, late, sink.op, lateHost);
    addEarlierCases(scenario, lateHost, earlyHost, slice.getHostIndices(),
                    cases);
    scenario.requireAny(std::move(cases));
  };
  return record(
      pair.analysis.test({source, producer}, {sink, producer}, timing),
      "one iteration of the producer depends on another");
}

std::optional<Refusal> SliceChecker::run(bool &isOverlap) {
  isOverlap = false;
  if (producer->getNumResults() &&
      !(slice.keepsOrder && slice.cuts.front().isPoint()))
    return refuse("a producer with 'iter_args' must have the consumer's trip "
                  "count and direction")
        .note(producer, "this is the producer");
  if (!slice.isPartition)
    if (std::optional<Refusal> refusal = checkRepeatable())
      return refusal;

  ArrayRef<Access> accesses = pair.producer.accesses;
  bool isFinal = llvm::any_of(
      pair.links, [&](const LoopPair::Link &link) { return breaksLink(link); });
  if (!isFinal &&
      (!slice.keepsOrder || llvm::any_of(accesses, [&](const Access &access) {
        return !innermost->isProperAncestor(access.op);
      }))) {
    AccessSet set(accesses);
    for (const Access &source : accesses)
      if (set.anyConflict(
              source, pair.effects.getAliasing(), producer,
              [&](const Access &sink) { return breaksProducer(source, sink); }))
        break;
  }
  if (!found)
    return std::nullopt;
  isOverlap = found->cause == Dependence::Cause::Overlap;
  return found->refuse(reason);
}

std::optional<Refusal> checkSlice(const LoopPair &pair, const Slice &slice,
                                  bool &isOverlap) {
  return SliceChecker(pair, slice).run(isOverlap);
}

} // namespace tenon
