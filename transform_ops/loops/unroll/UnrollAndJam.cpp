// The jammed loops cut a block into stretches of other ops. Each stretch runs
// for one copy after another.

#include "tenon/transform_ops/loops/unroll/UnrollAndJam.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/analysis/dependence/Dependence.h"
#include "tenon/transform_ops/utils/ValidSymbols.h"

using namespace mlir;

namespace tenon {

using Values = IterationGroups::Values;

using Plan = UnrollAndJam::Plan;

/// Loops below this level are copied whole.
constexpr unsigned maxJammedDepth = 16;
/// `within` takes no taller nests, since each level multiplies the code.
constexpr unsigned maxCandidateHeight = 3;

void UnrollAndJam::Options::read(OptionReader &reader) {
  GroupOptions::read(reader);
  reader.read("reassociate", reassociate);
  reader.read("height", height);
  if (height && (*height < 2 || *height > maxJammedDepth))
    reader.reject("height", "must be from 2 to " + Twine(maxJammedDepth));
}

/// Finds the loops in `block` whose bounds are the same for all copies, and the
/// guards of such loops whose conditions are. `shared` holds the values inside
/// the target that are.
static void findJammed(Block &block, unsigned depth, DenseSet<Value> &shared,
                       Plan &plan) {
  auto isShared = [&](Value value) {
    return shared.contains(value) ||
           !isDefinedInside(value, plan.groups.getLoop());
  };
  for (Operation &op : block) {
    if (!op.getNumRegions() && isMemoryEffectFree(&op) &&
        llvm::all_of(op.getOperands(), isShared))
      shared.insert_range(op.getResults());
    if (depth == maxJammedDepth)
      continue;
    if (isLoopGuard(&op) && isShared(op.getOperand(0))) {
      size_t known = plan.jammed.size();
      findJammed(op.getRegion(0).front(), depth + 1, shared, plan);
      if (plan.jammed.size() > known)
        plan.jammed.insert(&op);
    }
    if (!CountedLoop::is(&op))
      continue;
    CountedLoop inner(&op);
    if (!llvm::all_of(inner.getControls(), isShared))
      continue;
    plan.jammed.insert(inner);
    shared.insert(inner.getIndex());
    findJammed(*inner.getBody(), depth + 1, shared, plan);
  }
}

/// Splits each carried value that a copy needs before the previous copy has it.
static std::optional<Refusal> findSplit(Plan &plan, bool reassociate) {
  CountedLoop loop = plan.groups.getLoop();
  Block *body = loop.getBody();
  // A jammed loop counts as the end of the stretch before it.
  DenseMap<Operation *, unsigned> stretches;
  unsigned current = 0;
  for (Operation &op : *body) {
    stretches[&op] = current;
    current += plan.jammed.contains(&op);
  }
  for (auto [position, carried] : llvm::enumerate(loop.getCarried())) {
    std::optional<Reduction> &split = plan.split.emplace_back();
    Value source = carried;
    // The bound ends a cycle of values that only trade places.
    for (size_t left = loop->getNumResults();
         left > 0 && llvm::is_contained(loop.getCarried(), source); --left)
      source =
          loop.getYielded()[cast<BlockArgument>(source).getArgNumber() - 1];
    Operation *definition = source.getDefiningOp();
    unsigned ready =
        stretches.lookup(definition) + plan.jammed.contains(definition);
    if (llvm::all_of(carried.getUsers(), [&](Operation *user) {
          return stretches[body->findAncestorOpInBlock(*user)] >= ready;
        }))
      continue;
    Verdict<Reduction> reduction = Reduction::find(loop, position, reassociate);
    if (reduction.isRefused())
      return reduction.takeRefusal().note(
          definition, "the next iteration cannot wait for this");
    split = std::move(*reduction);
  }
  return std::nullopt;
}

/// An op that may not return, and that the next copy no longer waits for.
static Operation *findLateStop(const Plan &plan, Effects &effects) {
  EffectSummary summary;
  bool isLate = false;
  for (Operation &op : *plan.groups.getLoop().getBody()) {
    isLate |= plan.jammed.contains(&op);
    if (isLate)
      effects.add(&op, summary);
  }
  return summary.mayNotReturn;
}

bool UnrollAndJam::isCandidate(Operation *op, const Options &options) {
  if (!CountedLoop::is(op))
    return false;
  unsigned greatest = options.height.value_or(maxCandidateHeight);
  unsigned height = CountedLoop::getHeight(op, greatest + 1);
  return height >= options.height.value_or(2) && height <= greatest;
}

Verdict<Plan> UnrollAndJam::analyze(Operation *target, const Options &options) {
  Verdict<IterationGroups> groups =
      IterationGroups::plan(target, options, /*defaultFactor=*/2);
  if (groups.isRefused())
    return groups.takeRefusal();
  Plan plan{*groups, {}, {}};
  CountedLoop loop = groups->getLoop();
  auto inner = llvm::make_filter_range(
      llvm::make_pointer_range(*loop.getBody()), CountedLoop::is);
  if (inner.empty())
    return refuse("no loop is directly inside the target; 'unroll' needs none")
        .neverApplies();
  if (groups->getSize() <= 1) {
    plan.split.resize(target->getNumResults());
    return plan;
  }

  DenseSet<Value> shared;
  findJammed(*loop.getBody(), 0, shared, plan);
  if (plan.jammed.empty())
    return refuse("the inner loop's bounds may differ between iterations")
        .note(*inner.begin(), "this is the inner loop");
  if (std::optional<Refusal> refusal = findSplit(plan, options.reassociate))
    return std::move(*refusal);
  if (Operation *stop = findLateStop(plan, effects))
    return refuse("later iterations would start before an op that may stop "
                  "the loop")
        .note(stop, "this may not return");
  Lockstep lockstep{target, groups->getSize()};
  if (std::optional<Dependence> found =
          DependenceAnalysis(effects).findBrokenBy(lockstep, Turn::Stretch))
    return found->refuse("a later iteration would overtake an earlier one "
                         "that it depends on");
  return plan;
}

namespace {

/// Builds one group of iterations.
class Jam {
public:
  Jam(const Plan &plan, OpBuilder &builder)
      : plan(plan), loop(plan.groups.getLoop()), b(loop->getLoc(), builder),
        copies(plan.groups.getSize()) {}

  Values build(ValueRange indices, ValueRange inits);

private:
  void bind(IRMapping &copy, Value original, Value value) {
    copy.map(original, keepValidAsSymbol(b, original, value));
  }
  void receiveCarried(size_t copy);
  void emitBlock(Block &block);
  void emitLoop(CountedLoop inner);
  void emitGuard(scf::IfOp guard);
  /// `values` as each copy has them, one copy after another.
  Values gather(ValueRange values) const;
  void scatter(ValueRange originals, ValueRange values);

  const Plan &plan;
  CountedLoop loop;
  ImplicitLocOpBuilder b;
  SmallVector<IRMapping, 0> copies;
};

} // namespace

Values Jam::gather(ValueRange values) const {
  Values all;
  for (const IRMapping &copy : copies)
    for (Value value : values)
      all.push_back(copy.lookupOrDefault(value));
  return all;
}

void Jam::scatter(ValueRange originals, ValueRange values) {
  for (auto [position, value] : llvm::enumerate(values))
    bind(copies[position / originals.size()],
         originals[position % originals.size()], value);
}

/// Takes those values from the previous copy that it has by now.
void Jam::receiveCarried(size_t copy) {
  const IRMapping &previous = copies[copy - 1];
  for (auto [carried, yielded] :
       llvm::zip(loop.getCarried(), loop.getYielded()))
    if (!copies[copy].contains(carried) &&
        (previous.contains(yielded) || !isDefinedInside(yielded, loop)))
      bind(copies[copy], carried, previous.lookupOrDefault(yielded));
}

void Jam::emitBlock(Block &block) {
  for (Block::iterator start = block.begin(); start != block.end();) {
    Block::iterator end =
        std::find_if(start, std::prev(block.end()),
                     [&](Operation &op) { return plan.jammed.contains(&op); });
    for (auto [position, copy] : llvm::enumerate(copies)) {
      if (position > 0 && &block == loop.getBody())
        receiveCarried(position);
      for (Operation &op : llvm::make_range(start, end))
        b.clone(op, copy);
    }
    if (auto guard = dyn_cast<scf::IfOp>(*end))
      emitGuard(guard);
    else if (plan.jammed.contains(&*end))
      emitLoop(CountedLoop(&*end));
    start = std::next(end);
  }
}

void Jam::emitLoop(CountedLoop inner) {
  CountedLoop twin =
      inner.createEmptyTwin(b, copies.front(), gather(inner.getInits()));
  b.setInsertionPointToStart(twin.getBody());
  for (IRMapping &copy : copies)
    copy.map(inner.getIndex(), twin.getIndex());
  scatter(inner.getCarried(), twin.getCarried());
  emitBlock(*inner.getBody());
  twin.createYield(b, gather(inner.getYielded()));
  b.setInsertionPointAfter(twin);
  scatter(inner->getResults(), twin->getResults());
}

void Jam::emitGuard(scf::IfOp guard) {
  auto twin = scf::IfOp::create(
      b, guard.getLoc(), copies.front().lookupOrDefault(guard.getCondition()));
  twin->setDiscardableAttrs(guard->getDiscardableAttrDictionary());
  b.setInsertionPointToStart(twin.thenBlock());
  emitBlock(*guard.thenBlock());
  b.setInsertionPointAfter(twin);
}

Values Jam::build(ValueRange indices, ValueRange inits) {
  scatter(loop.getIndex(), indices);
  for (auto [carried, init, split] :
       llvm::zip(loop.getCarried(), inits, plan.split)) {
    bind(copies.front(), carried, init);
    if (split)
      for (IRMapping &copy : llvm::drop_begin(copies))
        bind(copy, carried, split->createStart(b, init));
  }
  emitBlock(*loop.getBody());

  Values results;
  for (auto [yielded, split] : llvm::zip(loop.getYielded(), plan.split)) {
    Value &result =
        results.emplace_back(copies.back().lookupOrDefault(yielded));
    if (!split)
      continue;
    for (const IRMapping &copy : llvm::drop_end(copies))
      result = split->combine(b, copy.lookup(yielded), result);
    for (const IRMapping &copy : copies)
      for (Operation *combiner : split->combiners)
        dropOverflowFlags(copy.lookup(combiner->getResult(0)).getDefiningOp());
  }
  return results;
}

void UnrollAndJam::commit(Plan &plan, RewriterBase &rewriter,
                          Produced &produced) {
  IterationGroups &groups = plan.groups;
  CountedLoop loop = groups.getLoop();
  if (groups.changesNothing())
    return produced.add(0, loop);
  rewriter.setInsertionPoint(loop);
  auto buildGroup = [&](ValueRange indices, ValueRange inits) {
    return Jam(plan, rewriter).build(indices, inits);
  };
  replaceLoop(rewriter, loop, groups.build(rewriter, buildGroup, produced));
}

} // namespace tenon
