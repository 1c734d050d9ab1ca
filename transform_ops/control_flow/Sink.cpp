#include "tenon/transform_ops/control_flow/Sink.h"

#include "tenon/analysis/memory/OverlapTest.h"
#include "tenon/analysis/safety/Speculation.h"
#include "tenon/transform_ops/utils/Placement.h"

#include <deque>
#include <queue>

using namespace mlir;

namespace tenon {

/// A read sinks past at most this many ops that write other memory.
constexpr unsigned maxCrossedWriters = 256;
/// Else a chain of conditionals, each used by the next, would become one nest
/// as deep as the chain is long.
constexpr unsigned maxSunkNesting = 16;

/// Whether at most `limit` levels of regions nest in `op`.
static bool nestsWithin(Operation *op, unsigned limit) {
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      if (limit == 0 || !nestsWithin(&nested, limit - 1))
        return false;
  return true;
}

ArrayRef<Operation *> Sink::getWriters(Block *block) {
  auto [entry, isNew] = writers.try_emplace(block);
  if (isNew)
    for (Operation &op : *block) {
      const EffectSummary &summary = writeEffects.get(&op);
      if (!summary.writes.empty() || !summary.frees.empty() ||
          summary.synchronizes)
        entry->second.push_back(&op);
    }
  return entry->second;
}

/// Visits users before what they use, so that each op moves once, straight to
/// the innermost arm that will hold all its users.
class Sink::Planner {
public:
  explicit Planner(Sink &rule) : rule(rule), effects(rule.effects) {}

  Verdict<Plan> run(Operation *target);

private:
  /// A block, in the tree as it will be after the moves.
  struct Node {
    Block *block;
    Node *parent;
    /// The nearest node, from this one up, that is not an arm.
    Node *barrier;
    unsigned depth;
  };
  struct Users {
    /// The innermost node around the users seen so far.
    Node *common;
    /// Takes a step for each use seen, so it ends when all have been.
    Operation::use_iterator unseen;
  };

  struct IsBefore {
    bool operator()(Operation *a, Operation *b) const {
      return a->isBeforeInBlock(b);
    }
  };

  void visit(Operation *op, Node *node);
  void noteUse(Operation *definition, Node *node);
  Node *place(Operation *op, Node *home);
  Node *stopAtClobber(Operation *op, Node *home, Node *wanted);
  Node *keep(Node *home, const Hazard &hazard) {
    if (!obstacle)
      obstacle = hazard;
    return home;
  }

  Sink &rule;
  NestEffects effects;
  std::deque<Node> nodes;
  DenseMap<Operation *, Users> users;
  /// Ops beside the target whose users have all been seen, the last on top.
  std::priority_queue<Operation *, SmallVector<Operation *>, IsBefore> ready;
  Plan moves;
  std::optional<Hazard> obstacle;
};

void Sink::Planner::noteUse(Operation *definition, Node *node) {
  Users &seen =
      users.try_emplace(definition, Users{node, definition->use_begin()})
          .first->second;
  while (node != seen.common) {
    Node *&deeper = node->depth > seen.common->depth ? node : seen.common;
    deeper = deeper->parent;
  }
  if (++seen.unseen == definition->use_end() &&
      definition->getBlock() == nodes.front().block)
    ready.push(definition);
}

void Sink::Planner::visit(Operation *op, Node *node) {
  for (Value operand : op->getOperands())
    if (Operation *definition = operand.getDefiningOp();
        definition && !definition->hasTrait<OpTrait::ConstantLike>())
      noteUse(definition, node);
  bool hasArms = isConditional(op);
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      Node *inner = &nodes.emplace_back(
          Node{&block, node, node->barrier, node->depth + 1});
      if (!hasArms)
        inner->barrier = inner;
      for (Operation &nested : llvm::reverse(block))
        visit(&nested, place(&nested, inner));
    }
}

Sink::Planner::Node *Sink::Planner::place(Operation *op, Node *home) {
  auto seen = users.find(op);
  if (seen == users.end() || seen->second.unseen != op->use_end() ||
      !op->getNextNode())
    return home;
  Node *arm = seen->second.common;
  while (arm->barrier->depth > home->depth)
    arm = arm->barrier->parent;
  if (arm->depth <= home->depth || arm->barrier != home->barrier)
    return home;

  if (Operation *anchor = effects.findAnchor(op))
    return keep(home, {op, "may have side effects",
                       "this has to run whichever arm does", anchor});
  if (isConditional(op) && (arm->depth >= maxSunkNesting ||
                            !nestsWithin(op, maxSunkNesting - arm->depth)))
    return keep(home, {op, "would nest more than 16 deep", "this op stays"});
  if (losesSymbolIfNested(op))
    return keep(home, {op, "would no longer be a valid affine symbol",
                       "an affine op may need this at the top level"});
  if (isTestedMemref(op) || !mayBeNested(op))
    return keep(
        home, {op, "takes its meaning from the op around it", "this op stays"});
  arm = stopAtClobber(op, home, arm);
  if (arm != home)
    moves.push_back({op, arm->block});
  return arm;
}

Sink::Planner::Node *Sink::Planner::stopAtClobber(Operation *op, Node *home,
                                                  Node *wanted) {
  if (effects.get(op).reads.empty())
    return wanted;
  BufferSet reads = effects.get(op).reads;
  SmallVector<Node *> path;
  for (Node *node = wanted; node != home; node = node->parent)
    path.push_back(node);

  unsigned crossed = 0;
  for (Node *next : llvm::reverse(path)) {
    Node *node = next->parent;
    Operation *conditional = next->block->getParentOp();
    // One that sinks lands at the start of its arm, before any writer.
    if (conditional->getBlock() != node->block)
      continue;
    ArrayRef<Operation *> writers = rule.getWriters(node->block);
    const auto *writer = llvm::partition_point(writers, [&](Operation *other) {
      return node == home && other->isBeforeInBlock(op);
    });
    for (; writer != writers.end() && (*writer)->isBeforeInBlock(conditional);
         ++writer) {
      if (++crossed > maxCrossedWriters)
        return keep(node, {op, "would cross more than 256 writes",
                           "the search ended here", *writer});
      if (Operation *clobber = rule.writeEffects.findClobber(*writer, reads))
        return keep(node, {op, "reads memory that may change before the arm",
                           "this may write or free it", clobber});
    }
  }
  return wanted;
}

Verdict<Sink::Plan> Sink::Planner::run(Operation *target) {
  Node *root = &nodes.emplace_back(Node{target->getBlock(), nullptr, {}, 0});
  root->barrier = root;
  visit(target, root);
  while (!ready.empty()) {
    Operation *op = ready.top();
    ready.pop();
    // Only a graph region can have a cycle through the target.
    if (op == target)
      continue;
    if (Node *arm = place(op, root); arm != root)
      visit(op, arm);
  }
  if (!moves.empty())
    return std::move(moves);
  return obstacle ? obstacle->toRefusal()
                  : refuse("no op in its block is used by one arm alone")
                        .neverApplies();
}

bool Sink::isCandidate(Operation *op, const Options &) {
  return outermost.accepts(op, isConditional(op));
}

Verdict<Sink::Plan> Sink::analyze(Operation *target, const Options &) {
  if (!isConditional(target))
    return refuseKind(target, "a conditional");
  if (!target->getParentOp() || !mayChange(target->getParentOp()))
    return refuseTopLevel();
  Verdict<Plan> plan = Planner(*this).run(target);
  if (plan.isRefused() && served.contains(target))
    return Plan{};
  return plan;
}

void Sink::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  for (const Move &move : plan)
    rewriter.moveOpBefore(move.op, move.arm, move.arm->begin());
  for (const Move &move : llvm::reverse(plan)) {
    produced.add(0, move.op);
    for (Operation *op = move.op; op && served.insert(op).second;)
      op = op->getParentOp();
  }
}

} // namespace tenon
