#include "tenon/transform_ops/loops/forwarding/ForwardStores.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tenon/transform_ops/loops/forwarding/AccessTimeline.h"
#include "tenon/transform_ops/utils/ValidSymbols.h"

using namespace mlir;

namespace tenon {

/// Each round sees through one more level of addresses that are loaded.
constexpr unsigned maxRounds = 4;

namespace {

/// For each place, the nearest event passed so far that runs whenever a given
/// one does. Events are passed in either direction.
class NearestEvents {
public:
  explicit NearestEvents(const AccessTimeline &timeline)
      : events(timeline.getEvents()), stacks(timeline.getPlaceCount()) {}

  void pass(unsigned position) {
    stacks[events[position].place].push_back(position);
  }

  std::optional<unsigned> find(unsigned position) {
    const AccessTimeline::Event &event = events[position];
    SmallVectorImpl<unsigned> &stack = stacks[event.place];
    while (!stack.empty() && !events[stack.back()].scope->contains(position))
      stack.pop_back();
    if (stack.empty() || events[stack.back()].scope->unit != event.scope->unit)
      return std::nullopt;
    return stack.back();
  }

private:
  ArrayRef<AccessTimeline::Event> events;
  std::vector<SmallVector<unsigned, 2>> stacks;
};

class Forwarder {
public:
  Forwarder(Operation *target, Effects &effects)
      : effects(effects), timeline(target, effects),
        events(timeline.getEvents()) {
    plan.target = target;
  }

  Verdict<ForwardStores::Plan> run();

private:
  Value getMovedValue(unsigned position) const;
  bool isRemoved(Operation *op) const {
    return plan.dead.contains(op) || plan.loads.contains(op);
  }
  std::optional<Dependence> findClobber(unsigned source, unsigned position);
  void findKnownValues();
  bool collectWriters(Value buffer, SmallVectorImpl<Operation *> &writers,
                      SmallVectorImpl<Operation *> &holders);
  void findUnreadBuffers();
  void findUnreadStores();

  Effects &effects;
  AccessTimeline timeline;
  ArrayRef<AccessTimeline::Event> events;
  ForwardStores::Plan plan;
  std::optional<Refusal> firstObstacle;
};

} // namespace

Value Forwarder::getMovedValue(unsigned position) const {
  const Access &access = events[position].access;
  Value value =
      access.writes ? access.op->getOperand(0) : access.op->getResult(0);
  Value replacement = plan.loads.lookup(value.getDefiningOp());
  return replacement ? replacement : value;
}

/// A write that may come between two accesses to one place.
std::optional<Dependence> Forwarder::findClobber(unsigned source,
                                                 unsigned position) {
  const AccessTimeline::Scope *outer = events[source].scope;
  unsigned end = timeline.widen(position, *outer).end;
  // In a loop, the conditions around the access speak of other iterations than
  // those of the writes, so the source stands for it.
  unsigned subject = end == position ? position : source;
  for (const AccessTimeline::Scope *scope = events[position].scope;
       scope != outer; scope = scope->outer) {
    if (scope->cycle != outer->cycle || scope->firstArm == scope->begin)
      continue;
    if (auto found = timeline.findMeeting(subject, {scope->begin, end}))
      return found;
    end = scope->firstArm;
  }
  return timeline.findMeeting(subject, {source + 1, end});
}

void Forwarder::findKnownValues() {
  timeline.watch([](const Access &access) { return access.writes; });
  NearestEvents earlier(timeline);
  for (auto [position, event] : llvm::enumerate(events)) {
    if (!event.place)
      continue;
    std::optional<unsigned> source = earlier.find(position);
    earlier.pass(position);
    const Access &access = event.access;
    if (!source ||
        (access.writes && getMovedValue(*source) != getMovedValue(position)))
      continue;

    if (std::optional<Dependence> clobber = findClobber(*source, position)) {
      clobber->sink = access;
      if (!firstObstacle && !access.writes)
        firstObstacle = clobber->refuse(
            "memory may change between two accesses to one element");
    } else if (access.writes) {
      plan.dead.insert(access.op);
    } else {
      Value value = getMovedValue(*source);
      plan.loads[access.op] = value;
      plan.changesAddresses |=
          timeline.isPartOfAddress(access.op->getResult(0));
    }
  }
}

static bool holdsEffects(Operation *op) {
  return op
      ->walk([&](Operation *nested) {
        return nested != op && !isMemoryEffectFree(nested)
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Sorts the ops that stay and use `buffer` or its views into `writers` and
/// `holders`: views, releases and measurements. Fails if one may read it.
bool Forwarder::collectWriters(Value buffer,
                               SmallVectorImpl<Operation *> &writers,
                               SmallVectorImpl<Operation *> &holders) {
  SmallVector<Value> names{buffer};
  while (!names.empty()) {
    Value name = names.pop_back_val();
    for (Operation *user : name.getUsers()) {
      if (isRemoved(user))
        continue;
      size_t nameCount = names.size();
      llvm::copy_if(user->getResults(), std::back_inserter(names),
                    [&](Value view) { return getViewSource(view) == name; });
      if (names.size() > nameCount ||
          isa<memref::DeallocOp, memref::DimOp, memref::RankOp>(user)) {
        holders.push_back(user);
        continue;
      }
      auto isHarmless = [&](const Access &access) {
        return !access.isExternal &&
               access.writes == (access.buffer.root == buffer);
      };
      // A region could hold other ops that the plan names.
      if (user->getNumResults() || holdsEffects(user) ||
          !llvm::all_of(collectAccesses(user, effects), isHarmless))
        return false;
      writers.push_back(user);
    }
  }
  return true;
}

void Forwarder::findUnreadBuffers() {
  // Last first, since a copy into a later buffer reads an earlier one.
  for (Operation *alloc :
       llvm::make_first_range(llvm::reverse(timeline.getAllocations()))) {
    Value buffer = alloc->getResult(0);
    SmallVector<Operation *> writers, holders{alloc};
    if (effects.getAliasing().escapes(buffer) ||
        !collectWriters(buffer, writers, holders))
      continue;
    plan.dead.insert_range(writers);
    if (llvm::all_of(holders, [&](Operation *holder) {
          return holder == alloc || isa<memref::DeallocOp>(holder) ||
                 (holder->getNumResults() == 1 && isMemoryEffectFree(holder) &&
                  getViewSource(holder->getResult(0)));
        }))
      plan.dead.insert_range(llvm::reverse(holders));
  }
}

void Forwarder::findUnreadStores() {
  timeline.watch([&](const Access &access) {
    return !access.writes && !isRemoved(access.op);
  });
  DenseMap<Value, const AccessTimeline::Scope *> lifetimes;
  for (auto [alloc, scope] : timeline.getAllocations())
    lifetimes[alloc->getResult(0)] = scope;

  NearestEvents later(timeline);
  for (unsigned position : llvm::reverse(llvm::seq<unsigned>(events.size()))) {
    const AccessTimeline::Event &event = events[position];
    const Buffer &buffer = event.access.buffer;
    if (!event.place || !event.access.writes || isRemoved(event.access.op))
      continue;
    std::optional<unsigned> overwrite = later.find(position);
    later.pass(position);

    // The stored value lasts until it is overwritten, or its buffer ends.
    const AccessTimeline::Scope *outer =
        overwrite ? events[*overwrite].scope : lifetimes.lookup(buffer.root);
    if (!outer || !outer->contains(position))
      continue;
    AccessTimeline::Period period = timeline.widen(position, *outer);
    bool isInLoop = period.end != position;
    period.end = overwrite.value_or(outer->end);
    if (!overwrite &&
        (isInLoop || outer->isBranchTarget || timeline.isThreaded(buffer) ||
         effects.getAliasing().escapes(buffer)))
      continue;
    if (!timeline.findMeeting(isInLoop ? *overwrite : position, period))
      plan.dead.insert(event.access.op);
  }
}

Verdict<ForwardStores::Plan> Forwarder::run() {
  findKnownValues();
  findUnreadBuffers();
  findUnreadStores();
  if (!plan.loads.empty() || !plan.dead.empty())
    return std::move(plan);
  if (firstObstacle)
    return std::move(*firstObstacle);
  return refuse("no load follows an access to the same element on every path, "
                "and every store may be read")
      .neverApplies();
}

bool ForwardStores::isCandidate(Operation *op, const Options &) {
  return isa<FunctionOpInterface>(op) && !op->getRegion(0).empty();
}

Verdict<ForwardStores::Plan> ForwardStores::analyze(Operation *target,
                                                    const Options &) {
  if (!target->getNumRegions())
    return refuse("the target holds no ops; aim at the loop or the function "
                  "around it");
  return Forwarder(target, effects).run();
}

static void carryOut(const ForwardStores::Plan &plan, RewriterBase &rewriter) {
  for (auto [load, value] : plan.loads) {
    rewriter.setInsertionPoint(load);
    rewriter.replaceOp(load,
                       keepValidAsSymbol(rewriter, load->getResult(0), value));
  }
  for (Operation *op : plan.dead)
    rewriter.eraseOp(isa<vector::MaskOp>(op->getParentOp()) ? op->getParentOp()
                                                            : op);
}

void ForwardStores::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  carryOut(plan, rewriter);
  for (unsigned round = 1; round < maxRounds && plan.changesAddresses;
       ++round) {
    Verdict<Plan> next = analyze(plan.target, {});
    if (next.isRefused())
      return;
    plan = std::move(*next);
    carryOut(plan, rewriter);
  }
}

} // namespace tenon
