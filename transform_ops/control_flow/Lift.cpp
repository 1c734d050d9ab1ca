#include "tenon/transform_ops/control_flow/Lift.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/analysis/dependence/Dependence.h"
#include "tenon/analysis/index/AffineSymbols.h"
#include "tenon/transform_ops/control_flow/Nest.h"
#include "tenon/transform_ops/utils/Placement.h"

using namespace mlir;

namespace tenon {

// A read of a buffer that its loop writes is compared with the writes element
// by element, within these limits.
constexpr int64_t maxComparedLoopOps = 512;
constexpr unsigned maxComparedReads = 32;

/// The results of `loop` if it does not run.
static ValueRange getInits(Operation *loop) {
  if (auto parallel = dyn_cast<scf::ParallelOp>(loop))
    return parallel.getInitVals();
  if (auto forall = dyn_cast<scf::ForallOp>(loop))
    return forall.getOutputs();
  return cast<LoopLikeOpInterface>(loop).getInits();
}

static bool canGuard(Operation *loop) {
  return hasEntryCondition(loop) &&
         getInits(loop).size() == loop->getNumResults() &&
         !losesSymbolIfReplaced(loop);
}

static void guard(RewriterBase &rewriter, Operation *loop) {
  Location loc = loop->getLoc();
  rewriter.setInsertionPoint(loop);
  auto ifOp = scf::IfOp::create(rewriter, loc, loop->getResultTypes(),
                                buildEntryCondition(rewriter, loop),
                                /*addThenBlock=*/true,
                                /*addElseBlock=*/loop->getNumResults() > 0);
  rewriter.replaceAllUsesWith(loop->getResults(), ifOp.getResults());
  rewriter.setInsertionPointToEnd(ifOp.thenBlock());
  rewriter.moveOpBefore(
      loop, scf::YieldOp::create(rewriter, loc, loop->getResults()));
  if (loop->getNumResults() > 0) {
    rewriter.setInsertionPointToEnd(ifOp.elseBlock());
    scf::YieldOp::create(rewriter, loc, getInits(loop));
  }
}

namespace {

/// The *level* of an op is the number of frames around it. The root is frame 0,
/// so an op at level `n` lies beside the op of frame `n`.
class Planner {
public:
  Planner(const LiftOptions &options, Effects &effects)
      : options(options), effects(effects), dependences(effects),
        budgetLeft(options.budget) {}

  Lift run(Operation *root) {
    visitRegions(root);
    return std::move(lift);
  }

private:
  using Time = uint64_t;

  /// A block around the op being visited.
  struct Frame {
    Operation *op;
    Block *block;
    bool isLoop;
    /// The lowest level that the kinds of frames let its ops reach.
    unsigned floor;
    /// No op before this one can keep the block from going on.
    Block::iterator scanned;
    std::optional<bool> isEntered = std::nullopt;
    unsigned comparedReads = 0;
  };

  void visit(Operation *op);
  void visitRegions(Operation *op);
  unsigned getLevel(Value value) const;
  unsigned place(Operation *op, unsigned lowest, int64_t cost);
  std::optional<Hazard> findNestedHazard(Operation *op);
  unsigned placeWhereSureToRun(const Hazard &hazard, Operation *op,
                               unsigned lowest);
  Operation *findEarlyExit(Frame &frame, Operation *end);
  Operation *findClobber(Frame &frame, Operation *op, const BufferSet &reads);
  void noteObstacle(const Hazard &hazard) {
    if (!lift.obstacle)
      lift.obstacle = hazard;
  }

  const LiftOptions &options;
  NestEffects effects;
  DependenceAnalysis dependences;
  std::optional<int64_t> budgetLeft;
  Lift lift;
  SmallVector<Frame> frames;
  /// Of ops and blocks. What is missing is outside the root.
  DenseMap<const void *, unsigned> levels;
  /// By level, when a value of that level was last used.
  SmallVector<Time> lastUse{0};
  Time clock = 0;
  /// The cost of the ops visited so far that do not move.
  int64_t unmovedCost = 0;
  DenseMap<Operation *, std::optional<Hazard>> hazards;
};

} // namespace

unsigned Planner::getLevel(Value value) const {
  if (Operation *op = value.getDefiningOp())
    return levels.lookup(op);
  return levels.lookup(value.getParentBlock());
}

void Planner::visitRegions(Operation *op) {
  bool loops = isPlainLoop(op);
  bool canLeave = loops ? options.leavesLoops
                        : options.leavesConditionals && isConditional(op);
  unsigned inside = frames.size() + 1;
  unsigned floor = frames.empty() ? 0 : frames.back().floor;
  if (lastUse.size() == inside)
    lastUse.push_back(0);
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      frames.push_back(
          {op, &block, loops, canLeave ? floor : inside, block.begin()});
      if (block.getNumArguments())
        levels[&block] = inside;
      for (Operation &nested : block)
        visit(&nested);
      frames.pop_back();
    }
}

void Planner::visit(Operation *op) {
  Time start = ++clock;
  unsigned depth = frames.size(), needed = 0;
  int64_t costBefore = unmovedCost;
  for (Value operand : op->getOperands()) {
    unsigned level = getLevel(operand);
    lastUse[level] = start;
    needed = std::max(needed, level);
  }
  if (op->getNumRegions()) {
    if (!options.only || isConditional(op))
      visitRegions(op);
    // What its regions use from above counts as well.
    for (needed = depth; needed > 0 && lastUse[needed] < start;)
      --needed;
  }
  if ((options.only && !options.only->contains(op)) ||
      lift.guardedLoops.contains(op))
    needed = depth;
  if (!op->getNextNode())
    return;
  if (!op->hasTrait<OpTrait::ConstantLike>())
    ++unmovedCost;
  unsigned level = place(op, std::max(needed, frames.back().floor),
                         unmovedCost - costBefore);
  if (level < depth) {
    lift.moves.push_back({op, frames[level].op});
    lift.depth = std::max(lift.depth, depth - level);
    unmovedCost = costBefore;
  }
  if (op->getNumResults())
    levels[op] = level;
}

unsigned Planner::place(Operation *op, unsigned lowest, int64_t cost) {
  unsigned depth = frames.size();
  while (options.leavesLoops && lowest < depth && !frames[lowest].isLoop)
    ++lowest;
  if (lowest >= depth)
    return depth;
  if (!mayStandBefore(op, frames[lowest].op)) {
    noteObstacle(
        {op, "takes its meaning from the op around it", "this op stays"});
    return depth;
  }
  if (std::optional<Hazard> hazard = findNestedHazard(op))
    return placeWhereSureToRun(*hazard, op, lowest);
  if (budgetLeft) {
    if (cost > *budgetLeft) {
      noteObstacle({op, "costs more than 'budget' allows", "this op stays"});
      return depth;
    }
    *budgetLeft -= cost;
  }
  return lowest;
}

std::optional<Hazard> Planner::findNestedHazard(Operation *op) {
  if (!op->getNumRegions())
    return findOwnHazard(op);
  if (auto known = hazards.find(op); known != hazards.end())
    return known->second;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      if (std::optional<Hazard> hazard = findNestedHazard(&nested))
        return hazards[op] = hazard;
  return hazards[op] = findOwnHazard(op);
}

Operation *Planner::findEarlyExit(Frame &frame, Operation *end) {
  for (; &*frame.scanned != end; ++frame.scanned)
    if (Operation *exit = effects.get(&*frame.scanned).mayNotReturn)
      return exit;
  return nullptr;
}

Operation *Planner::findClobber(Frame &frame, Operation *op,
                                const BufferSet &reads) {
  Operation *clobber = effects.findClobber(frame.op, reads);
  if (!clobber || ++frame.comparedReads > maxComparedReads ||
      countOps(frame.op, maxComparedLoopOps) > maxComparedLoopOps)
    return clobber;
  std::optional<Dependence> found = dependences.findBetween(op, frame.op);
  return found ? found->sink.op : nullptr;
}

/// An op that cannot be speculated still leaves the loops whose first iteration
/// is sure to run it.
unsigned Planner::placeWhereSureToRun(const Hazard &hazard, Operation *op,
                                      unsigned lowest) {
  unsigned level = frames.size();
  if (!frames.back().isLoop || effects.findAnchor(op)) {
    noteObstacle(hazard);
    return level;
  }
  BufferSet reads = effects.get(op).reads;
  for (Operation *inner = op; level > lowest && frames[level - 1].isLoop;
       inner = frames[--level].op) {
    Frame &frame = frames[level - 1];
    if (Operation *clobber = findClobber(frame, op, reads)) {
      noteObstacle({op, "reads memory that the loop may change",
                    "this may write or free it", clobber});
      break;
    }
    if (Operation *exit = findEarlyExit(frame, inner)) {
      noteObstacle({hazard.op, hazard.risk,
                    "it is not sure to run, as this may not return", exit});
      break;
    }
    if (!frame.isEntered)
      frame.isEntered = isSureToEnter(frame.block);
    if (*frame.isEntered)
      continue;
    if (options.guardsLoops && canGuard(frame.op)) {
      lift.guardedLoops.insert(frame.op);
      return level - 1;
    }
    bool wantsGuard = !options.guardsLoops && hasEntryCondition(frame.op);
    lift.wantsGuard |= wantsGuard;
    noteObstacle({hazard.op, hazard.risk,
                  wantsGuard
                      ? "this loop may not run; 'guard' adds a test for that"
                      : "the body of this loop may not run",
                  frame.op});
    break;
  }
  return level;
}

Lift Lift::plan(Operation *root, const LiftOptions &options, Effects &effects) {
  return Planner(options, effects).run(root);
}

void Lift::apply(RewriterBase &rewriter) const {
  for (Operation *loop : guardedLoops)
    guard(rewriter, loop);
  for (const Move &move : moves)
    rewriter.moveOpBefore(move.op, move.before);
  SmallVector<Operation *> users;
  for (const Move &move : moves)
    if (isAffineTopLevel(move.op->getBlock()))
      llvm::append_range(users, move.op->getUsers());
  repairAffineSymbols(rewriter, std::move(users));
}

} // namespace tenon
