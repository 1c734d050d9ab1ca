#include "tenon/analysis/dependence/Dependence.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "tenon/analysis/memory/OverlapTest.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tenon {

using Execution = Scenario::Execution;

static std::string describe(const Dependence::Distance &distance) {
  auto [loop, least, greatest] = distance;
  if (least && least == greatest)
    return std::to_string(*least);
  if (least && greatest)
    return llvm::formatv("{0} to {1}", *least, *greatest);
  if (least || greatest)
    return llvm::formatv("{0} or {1}", least ? *least : *greatest,
                         least ? "more" : "less");
  return "any";
}

/// Whether one access loads and the other stores, at an address that `loop`
/// does not change.
static bool isUpdateInPlace(const Access &a, const Access &b, Operation *loop) {
  auto staysInPlace = [&](const Access &access) {
    // A store's first operand is its value.
    return Subscripts::of(access.op) &&
           llvm::none_of(
               access.op->getOperands().drop_front(access.writes),
               [&](Value value) { return isDefinedInside(value, loop); });
  };
  return a.writes != b.writes && staysInPlace(a) && staysInPlace(b);
}

Refusal Dependence::refuse(const Twine &reason) const {
  auto verb = [](const Access &access) {
    if (hasSingleEffect<MemoryEffects::Free>(access.op))
      return "free";
    return access.writes ? "write" : "read";
  };
  switch (cause) {
  case Cause::SameElement: {
    std::string distance =
        llvm::join(llvm::map_range(distances, describe), ", ");
    Refusal refusal =
        tenon::refuse(reason)
            .note(source.op, Twine("this may ") + verb(source) + " an element")
            .note(sink.op, Twine("which this may then ") + verb(sink));
    if (carrier)
      return std::move(refusal).note(
          carrier,
          "this loop carries the dependence, at distance (" + distance + ")");
    if (distances.size() != 1)
      return refusal;
    refusal.notes.back().text +=
        "; the target carries that, at distance " + distance;
    if (!isUpdateInPlace(source, sink, distances[0].loop))
      return refusal;
    refusal.reason += "; 'promote_reduction' takes a sum out of memory";
    return std::move(refusal).remedy("promote_reduction", {},
                                     distances[0].loop);
  }
  case Cause::Overlap:
    return tenon::refuse(reason + ", if two buffers overlap; "
                                  "'split_on_disjoint' tests that at run time")
        .note(source.op, Twine("this may ") + verb(source) + " one buffer")
        .note(sink.op, Twine("this may ") + verb(sink) + " the other")
        .remedy("split_on_disjoint");
  case Cause::ExternalOrder:
    return tenon::refuse(reason)
        .note(source.op, "this may be observed, or may not return")
        .note(sink.op, "so it must stay ahead of this");
  case Cause::Fence:
    return tenon::refuse(reason)
        .note(source.isFence ? source.op : sink.op,
              "this may synchronize with another thread")
        .note(source.isFence ? sink.op : source.op, "so this cannot pass it");
  case Cause::TooManyPairs:
    break;
  }
  return tenon::refuse("there are too many pairs of accesses to compare")
      .note(source.op, "the analysis stopped at this access")
      .note(sink.op, "and this one");
}

const AccessedElements &DependenceAnalysis::getElements(const Access &access) {
  std::unique_ptr<AccessedElements> &entry =
      elements[{access.op, access.memref}];
  if (!entry)
    entry = std::make_unique<AccessedElements>(
        AccessedElements::of(access, algebra));
  return *entry;
}

/// The memrefs that a test before the scopes would compare, if one can.
static std::optional<std::pair<Value, Value>>
getTestablePair(DependenceAnalysis::Side source,
                DependenceAnalysis::Side sink) {
  if (!source.access.memref || !sink.access.memref ||
      source.access.buffer.getKey() == sink.access.buffer.getKey())
    return std::nullopt;
  Value a = getEnclosingMemref(source.access.memref);
  Value b = getEnclosingMemref(sink.access.memref);
  if (isDefinedInside(a, source.scope) || isDefinedInside(b, sink.scope) ||
      !canTestOverlap(a, b) || isOverlapFallback(source.scope, a, b))
    return std::nullopt;
  return std::pair(a, b);
}

namespace {

struct Equations {
  /// Forms that are equal if two accesses touch one element.
  SmallVector<std::pair<LinearForm, LinearForm>, 2> pairs;
  /// Whether that holds only while no lane leaves its row.
  bool assumesRows = false;
};

} // namespace

static Equations equate(const AccessedElements &a, Operation *scopeOfA,
                        const AccessedElements &b, Operation *scopeOfB,
                        IndexAlgebra &algebra) {
  auto isOneMemref = [&](Value x, Value y) {
    return isSameMemref(x, y) &&
           (x.getDefiningOp<memref::GetGlobalOp>() ||
            (!isDefinedInside(x, scopeOfA) && !isDefinedInside(y, scopeOfB)));
  };
  bool bySubscript = isOneMemref(a.base, b.base) &&
                     !overlapsItself(cast<MemRefType>(a.base.getType()));
  bool mayLeaveRow =
      (a.mayLeaveRow || b.mayLeaveRow) && a.subscripts.size() > 1;
  if ((!bySubscript || mayLeaveRow) &&
      isOneMemref(getPointerSource(a.base), getPointerSource(b.base))) {
    std::optional<LinearForm> first = a.getAddress(algebra);
    std::optional<LinearForm> second = b.getAddress(algebra);
    if (first && second)
      return {{{*first, *second}}};
  }
  Equations equations;
  if (bySubscript)
    for (auto [first, second] : llvm::zip(a.subscripts, b.subscripts))
      equations.pairs.emplace_back(first, second);
  equations.assumesRows = bySubscript && mayLeaveRow;
  return equations;
}

/// Requires that two accesses to one memref, whose strides are not all known,
/// have the same subscripts, or that a lane of one leaves its row.
static void requireMeetingAcrossRows(Scenario &scenario, IndexAlgebra &algebra,
                                     Execution first, const AccessedElements &a,
                                     Execution second,
                                     const AccessedElements &b) {
  SmallVector<LinearForm, 0> gaps;
  for (auto [x, y] : llvm::zip(a.subscripts, b.subscripts))
    gaps.push_back(scenario.at(first, x) - scenario.at(second, y));
  SmallVector<ConstraintSystem, 0> cases{{gaps, {}}};
  bool isRowMajor = cast<MemRefType>(a.base.getType()).getLayout().isIdentity();
  llvm::SmallBitVector leaves(gaps.size());
  for (auto [execution, touched] : {std::pair(first, &a), {second, &b}})
    for (auto [dim, subscript] : llvm::enumerate(touched->subscripts)) {
      bool hasLanes = algebra.dependsOn(subscript, [](Value) { return false; });
      if (!touched->mayLeaveRow || !hasLanes || (dim == 0 && isRowMajor))
        continue;
      leaves.set(dim);
      LinearForm index = scenario.at(execution, subscript);
      cases.push_back({{}, {index - scenario.sizeAt(execution, a.base, dim)}});
      cases.push_back({{}, {index * -1 - 1}});
    }
  scenario.requireAny(std::exchange(cases, {}));
  if (leaves.count() != 1)
    return;
  // Within one row, the subscript along it tells elements apart all the same.
  for (auto [dim, gap] : llvm::enumerate(gaps)) {
    if (leaves[dim])
      cases.push_back({{gap}, {}});
    else
      cases.append({{{}, {gap - 1}}, {{}, {gap * -1 - 1}}});
  }
  scenario.requireAny(std::move(cases));
}

std::optional<Dependence> DependenceAnalysis::test(Side source, Side sink,
                                                   Timing timing) {
  using Cause = Dependence::Cause;
  auto found = [&](Cause cause) {
    return Dependence{source.access, sink.access, cause};
  };
  if (pairBudget == 0)
    return found(Cause::TooManyPairs);
  --pairBudget;

  Scenario scenario(algebra);
  Execution first = scenario.addExecution(source.scope);
  Execution second = scenario.addExecution(sink.scope);
  if (source.access.memref && sink.access.memref) {
    const AccessedElements &a = getElements(source.access);
    const AccessedElements &b = getElements(sink.access);
    Equations equations = equate(a, source.scope, b, sink.scope, algebra);
    if (equations.assumesRows) {
      requireMeetingAcrossRows(scenario, algebra, first, a, second, b);
    } else {
      for (const auto &[x, y] : equations.pairs)
        if (x.isConstant() && y.isConstant() && x != y)
          return std::nullopt;
      for (const auto &[x, y] : equations.pairs)
        scenario.requireZero(scenario.at(first, x) - scenario.at(second, y));
    }
    if (!equations.pairs.empty())
      for (auto [execution, touched] : {std::pair(first, &a), {second, &b}})
        for (const LinearForm &limit : touched->limits)
          scenario.requireNonNegative(scenario.at(execution, limit));
  }
  timing(scenario, first, second);
  scenario.requireReached(first, source.access.op);
  scenario.requireReached(second, sink.access.op);
  if (!scenario.isPossible())
    return std::nullopt;

  if (source.access.isFence || sink.access.isFence)
    return found(Cause::Fence);
  if (source.access.isExternal)
    return found(Cause::ExternalOrder);
  std::optional<std::pair<Value, Value>> pair = getTestablePair(source, sink);
  if (!pair)
    return found(Cause::SameElement);
  if (!assumeDisjoint)
    return found(Cause::Overlap);
  if (!assumed.contains({pair->second, pair->first}))
    assumed.insert(*pair);
  return std::nullopt;
}

/// Keeps in `found` the dependence to report, and returns whether to stop
/// looking. One that a test at run time could remove is reported only if all
/// are of that kind.
static bool keepWorst(std::optional<Dependence> &found,
                      std::optional<Dependence> next) {
  if (!next)
    return false;
  bool isFinal = next->cause != Dependence::Cause::Overlap;
  if (isFinal || !found)
    found = next;
  return isFinal;
}

std::optional<Dependence> DependenceAnalysis::findAcross(Operation *loop,
                                                         PairTest test) {
  SmallVector<Access> accesses = collectAccesses(loop, effects);
  AccessSet set(accesses);
  std::optional<Dependence> found;
  for (const Access &source : accesses) {
    // Each iteration has its own copy of what the body allocates.
    bool isOwn = source.buffer.kind == Buffer::Kind::Fresh &&
                 isDefinedInside(source.buffer.root, loop);
    if (set.anyConflict(
            source, effects.getAliasing(), loop, [&](const Access &sink) {
              return !(isOwn && sink.buffer.root == source.buffer.root) &&
                     keepWorst(found, test(source, sink));
            }))
      break;
  }
  return found;
}

void DependenceAnalysis::measure(Dependence &found, ArrayRef<Operation *> loops,
                                 Timing timing) {
  if (found.cause != Dependence::Cause::SameElement ||
      !llvm::all_of(loops, llvm::IsaPred<ForLoopOpInterface>))
    return;
  auto findDistances = [&](Scenario &scenario, Execution early,
                           Execution late) {
    timing(scenario, early, late);
    for (Operation *loop : loops) {
      Value index = loop->getRegion(0).getArgument(0);
      LinearForm gap = scenario.at(late, index) - scenario.at(early, index);
      std::optional<InductionRange> range = algebra.getRange(index);
      auto findMost = [&](int64_t sign) -> std::optional<int64_t> {
        std::optional<LinearForm::Number> most =
            scenario.findGreatest(gap * sign);
        if (!most || !range || !range->step)
          return std::nullopt;
        return LinearForm(
                   llvm::ceilDiv(*most, LinearForm::Number(*range->step)) *
                   sign)
            .getConstant();
      };
      found.distances.push_back({loop, findMost(-1), findMost(1)});
    }
  };
  ++pairBudget;
  test({found.source, loops.front()}, {found.sink, loops.front()},
       findDistances);
}

void addEarlierCases(Scenario &scenario, Execution a, Execution b,
                     ValueRange inductionVars,
                     SmallVectorImpl<ConstraintSystem> &cases) {
  ConstraintSystem outerEqual;
  for (Value inductionVar : inductionVars) {
    LinearForm gap =
        scenario.at(b, inductionVar) - scenario.at(a, inductionVar);
    cases.emplace_back(outerEqual).nonNegative.push_back(gap - 1);
    outerEqual.zero.push_back(gap);
  }
}

std::optional<Dependence> DependenceAnalysis::findCarried(Operation *loop) {
  // Every pair is tried both ways round, so any order of iterations will do.
  std::optional<SmallVector<Value>> inductionVars;
  if (size_t rank = getCountedRanges(loop).size())
    inductionVars.emplace(loop->getRegion(0).getArguments().take_front(rank));
  else if (auto other = dyn_cast<LoopLikeOpInterface>(loop))
    inductionVars = other.getLoopInductionVars();
  auto timing = [&](Scenario &scenario, Execution source, Execution sink) {
    if (!inductionVars)
      return;
    SmallVector<ConstraintSystem, 0> cases;
    addEarlierCases(scenario, source, sink, *inductionVars, cases);
    scenario.requireAny(std::move(cases));
  };
  std::optional<Dependence> found =
      findAcross(loop, [&](const Access &source, const Access &sink) {
        return test({source, loop}, {sink, loop}, timing);
      });
  if (found)
    measure(*found, loop, timing);
  return found;
}

std::optional<Dependence> DependenceAnalysis::findBetween(Operation *first,
                                                          Operation *second) {
  // Widen both to the ops that share a region, and so all values outside them.
  Operation *firstScope = first, *secondScope = nullptr;
  for (; firstScope->getParentRegion(); firstScope = firstScope->getParentOp())
    if ((secondScope =
             firstScope->getParentRegion()->findAncestorOpInRegion(*second)))
      break;
  if (!secondScope)
    secondScope = firstScope;
  // Branches may run one block many times between the two.
  if (firstScope->getBlock() != secondScope->getBlock())
    firstScope = secondScope = firstScope->getParentOp();
  Operation *across = firstScope == secondScope ? firstScope : nullptr;

  AccessSet sinks(collectAccesses(second, effects));
  std::optional<Dependence> found;
  for (const Access &source : collectAccesses(first, effects))
    if (sinks.anyConflict(
            source, effects.getAliasing(), across, [&](const Access &sink) {
              return keepWorst(found,
                               test({source, firstScope}, {sink, secondScope},
                                    [](Scenario &, Execution, Execution) {}));
            }))
      break;
  return found;
}

} // namespace tenon
