#include "tenon/transform_ops/loops/reorder/Distribute.h"

#include "tenon/transform_ops/loops/reorder/Statements.h"
#include "tenon/transform_ops/utils/ValidSymbols.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;

namespace tenon {

using Group = Distribute::Group;

/// Bounds the ops that cannot be repeated, and the carried values, of one body.
constexpr size_t maxMembers = 512;

/// Joins the ops and the carried values that hand values to each other.
static SmallVector<Group> findStatements(CountedLoop loop,
                                         ArrayRef<Operation *> ops,
                                         Statements &statements) {
  DenseMap<Operation *, unsigned> numbers;
  for (Operation *op : ops)
    numbers.try_emplace(op, numbers.size());
  llvm::IntEqClasses classes(ops.size() + loop->getNumResults());
  auto join = [&](unsigned member, const Statements::Slice &slice) {
    for (Value input : slice.inputs) {
      if (Operation *definition = input.getDefiningOp())
        classes.join(member, numbers.lookup(definition));
      else if (unsigned argument = cast<BlockArgument>(input).getArgNumber())
        classes.join(member, ops.size() + argument - 1);
    }
  };
  for (auto [member, op] : llvm::enumerate(ops))
    join(member, statements.findSlice(op));
  for (auto [position, yielded] : llvm::enumerate(loop.getYielded()))
    join(ops.size() + position, statements.findSlice({}, yielded));

  classes.compress();
  SmallVector<Group> groups(classes.getNumClasses());
  for (auto [member, op] : llvm::enumerate(ops))
    groups[classes[member]].ops.push_back(op);
  for (unsigned position : llvm::seq(loop->getNumResults()))
    groups[classes[ops.size() + position]].carried.push_back(position);
  return groups;
}

/// Whether a statement carries a value, or stores to one element all along.
static bool isSum(const Group &statement, Operation *loop) {
  return !statement.carried.empty() ||
         llvm::any_of(statement.ops, [&](Operation *op) {
           std::optional<Subscripts> access = Subscripts::of(op);
           return access && access->writes &&
                  llvm::none_of(op->getOperands().drop_front(),
                                [&](Value value) {
                                  return isDefinedInside(value, loop);
                                });
         });
}

/// For each statement, those that cannot wait until it has had its whole loop.
static SmallVector<llvm::BitVector>
findPredecessors(Operation *loop, size_t count,
                 const DenseMap<Operation *, unsigned> &owners,
                 DependenceAnalysis &dependences) {
  SmallVector<llvm::BitVector> before(count, llvm::BitVector(count));
  dependences.findAcross(loop, [&](const Access &source, const Access &sink) {
    auto from = owners.find(source.op), to = owners.find(sink.op);
    auto isEarlier = [&](Scenario &scenario, Scenario::Execution early,
                         Scenario::Execution late) {
      requireEarlier(scenario, dependences.getAlgebra(), loop, early, source.op,
                     late, sink.op);
    };
    if (from != owners.end() && to != owners.end() &&
        from->second != to->second && !before[to->second][from->second] &&
        dependences.test({source, loop}, {sink, loop}, isEarlier))
      before[to->second].set(from->second);
    return std::nullopt;
  });
  for (size_t middle : llvm::seq(count))
    for (llvm::BitVector &earlier : before)
      if (earlier[middle])
        earlier |= before[middle];
  return before;
}

/// Merges the statements of each cycle, and keeps the order of the statements
/// where the dependences allow it.
static SmallVector<Group> orderGroups(ArrayRef<Group> statements,
                                      SmallVector<llvm::BitVector> before) {
  SmallVector<Group> groups;
  llvm::BitVector left(statements.size(), true);
  while (left.any()) {
    unsigned next = *llvm::find_if(left.set_bits(), [&](unsigned candidate) {
      return llvm::all_of(before[candidate].set_bits(), [&](unsigned earlier) {
        return !left[earlier] || before[earlier][candidate];
      });
    });
    llvm::BitVector cycle = before[next];
    cycle &= left;
    cycle.set(next);
    left.reset(cycle);
    Group &group = groups.emplace_back();
    for (unsigned member : cycle.set_bits()) {
      group.ops.append(statements[member].ops);
      group.carried.append(statements[member].carried);
    }
  }
  return groups;
}

static SmallVector<Value> pick(ValueRange values,
                               ArrayRef<unsigned> positions) {
  return llvm::map_to_vector(
      positions, [&](unsigned position) { return values[position]; });
}

Verdict<Distribute::Plan> Distribute::analyze(Operation *target,
                                              const Options &options) {
  Verdict<CountedLoop> loop = CountedLoop::get(target);
  if (loop.isRefused())
    return loop.takeRefusal();
  DependenceAnalysis dependences(effects);
  Statements statements(target, dependences, effects);
  SmallVector<Operation *> ops;
  for (Operation &op : loop->getBody()->without_terminator())
    if (!statements.isRepeatable(&op))
      ops.push_back(&op);
  if (ops.size() + target->getNumResults() > maxMembers)
    return refuse("the body has more than {0} ops with effects and carried "
                  "values",
                  maxMembers);
  SmallVector<Group> found = findStatements(*loop, ops, statements);
  if (found.size() < 2)
    return refuse(
               "the body is one statement, whose ops hand values to each other")
        .neverApplies();
  if (std::optional<Refusal> refusal = statements.checkReorderable())
    return std::move(*refusal);
  if (options.sumsFirst) {
    SmallVector<Group> sums, others;
    for (Group &statement : found)
      (isSum(statement, target) ? sums : others).push_back(statement);
    found = llvm::to_vector(llvm::concat<Group>(sums, others));
  }

  DenseMap<Operation *, unsigned> owners;
  SmallVector<Moment, 0> moments;
  for (const Group &statement : found) {
    for (Operation *op : statement.ops)
      op->walk([&](Operation *nested) { owners[nested] = moments.size(); });
    moments.push_back({int64_t(moments.size())});
  }
  Plan plan{*loop, orderGroups(found, findPredecessors(target, found.size(),
                                                       owners, dependences))};
  if (plan.groups.size() < 2) {
    constexpr StringLiteral reason =
        "the statements depend on each other in a cycle";
    std::optional<Dependence> reversed =
        dependences.findReversed(target, [&](Operation *op) {
          return owners.contains(op) ? &moments[owners[op]] : nullptr;
        });
    return reversed ? reversed->refuse(reason) : refuse(reason);
  }
  for (Group &group : plan.groups)
    group.ops =
        statements.findSlice(group.ops, pick(loop->getYielded(), group.carried))
            .ops;
  return plan;
}

void Distribute::commit(Plan &plan, RewriterBase &rewriter,
                        Produced &produced) {
  CountedLoop loop = plan.loop;
  SmallVector<Value> results(loop->getNumResults());
  for (const Group &group : plan.groups) {
    rewriter.setInsertionPoint(loop);
    IRMapping copies;
    CountedLoop twin = loop.createEmptyTwin(
        rewriter, copies, pick(loop.getInits(), group.carried));
    copies.map(loop.getIndex(), twin.getIndex());
    copies.map(pick(loop.getCarried(), group.carried), twin.getCarried());
    rewriter.setInsertionPointToStart(twin.getBody());
    for (Operation *op : group.ops)
      rewriter.clone(*op, copies);
    SmallVector<Value> yielded = pick(loop.getYielded(), group.carried);
    for (Value &value : yielded)
      value = copies.lookupOrDefault(value);
    twin.createYield(rewriter, yielded);
    for (auto [position, result] : llvm::zip(group.carried, twin->getResults()))
      results[position] = result;
    produced.add(0, twin);
  }
  rewriter.setInsertionPoint(loop);
  replaceLoop(rewriter, loop, results);
}

} // namespace tenon
