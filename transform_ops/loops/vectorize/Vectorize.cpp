// Whether a loop can be vectorized. VectorLoopBuilder.cpp builds the vector
// code.

#include "tenon/transform_ops/loops/vectorize/Vectorize.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "tenon/target/Processor.h"
#include "tenon/transform_ops/loops/vectorize/Lanes.h"

using namespace mlir;

namespace tenon {

using Plan = Vectorize::Plan;
using MaybeRefusal = std::optional<Refusal>;

/// Each dimension doubles the code, for its partial last vector.
constexpr size_t maxVectorRank = 4;
constexpr unsigned maxNesting = 32;
/// Bounds the ops in the body times the rows of a vector.
constexpr int64_t maxRowOps = 100000;

void Vectorize::Options::read(OptionReader &reader) {
  reader.read("sizes", sizes);
  reader.read("height", height);
  reader.read("reassociate", reassociate);
  if (!sizes.empty() && (sizes.front() < 1 || *llvm::min_element(sizes) < 0))
    reader.reject("sizes", "must start with a positive size, and have no "
                           "negative one");
  if (height && (*height < 1 || *height > maxNesting))
    reader.reject("height", "must be from 1 to " + Twine(maxNesting));
}

static int64_t getDefaultSize(Operation *loop, const Processor &processor) {
  int64_t widest = 0;
  auto widenTo = [&](Type type) {
    widest = std::max<int64_t>(
        widest, type.isIntOrFloat() ? type.getIntOrFloatBitWidth()
                                    : IndexType::kInternalStorageBitWidth);
  };
  llvm::for_each(loop->getResultTypes(), widenTo);
  loop->walk([&](Operation *op) {
    if (std::optional<Subscripts> access = Subscripts::of(op))
      widenTo(
          cast<MemRefType>(access->memref->get().getType()).getElementType());
  });
  return processor.vectorBytes * 8 /
         std::clamp<int64_t>(widest ? llvm::PowerOf2Ceil(widest) : 32, 8, 64);
}

static MaybeRefusal findDimensions(Operation *op, Shape sizes, Plan &plan) {
  while (sizes.back() == 0)
    sizes = sizes.drop_back();
  for (auto [level, size] : llvm::enumerate(sizes)) {
    if (level > 0) {
      auto inner = llvm::make_filter_range(
          llvm::make_pointer_range(*CountedLoop(op).getBody()),
          CountedLoop::is);
      if (!llvm::hasSingleElement(inner))
        return refuse("size number {0} needs exactly one loop directly inside "
                      "the loop before it",
                      level + 1)
            .note(op, "this is the loop before it");
      op = *inner.begin();
    }
    Verdict<CountedLoop> loop = CountedLoop::get(op);
    if (loop.isRefused())
      return loop.takeRefusal();
    if (size > 0)
      plan.dimensions.push_back({*loop, size, {}});
  }
  return std::nullopt;
}

static bool holdsVectors(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<VectorType>) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<VectorType>);
}

/// Other affine ops would lose the dimensions that they are applied to.
static bool isKnownAffineOp(Operation *op) {
  using namespace affine;
  return isa<AffineApplyOp, AffineMinOp, AffineMaxOp, AffineLoadOp,
             AffineStoreOp, AffineForOp, AffineIfOp, AffineYieldOp,
             AffineLinearizeIndexOp, AffineDelinearizeIndexOp>(op);
}

/// Checks the kinds of `op` and of the ops in it, and counts them.
static MaybeRefusal checkOps(Operation *op, unsigned depth, Effects &effects,
                             int64_t &count) {
  ++count;
  if (holdsVectors(op))
    return refuse("the loop already works on vectors").note(op, "as this does");
  bool isStructured = CountedLoop::is(op) || isBranch(op);
  if ((op->getNumRegions() && !isStructured) ||
      (isa_and_present<affine::AffineDialect>(op->getDialect()) &&
       !isKnownAffineOp(op)))
    return refuse("'{0}' has no vector form", op->getName().getStringRef())
        .note(op, "it is here");
  if (depth > maxNesting)
    return refuse("loops and branches nest more than {0} deep", maxNesting)
        .note(op, "this is inside them");
  if (!isStructured) {
    EffectSummary summary;
    effects.addOwn(op, summary);
    if (summary.mayNotReturn)
      return refuse("later iterations would start before an op that may stop "
                    "the loop")
          .note(op, "this may not return");
    if (summary.allocates || hasEffect<MemoryEffects::Allocate>(op))
      return refuse("each lane would need a buffer of its own")
          .note(op, "this allocates");
  }
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      if (MaybeRefusal refusal = checkOps(&nested, depth + 1, effects, count))
        return refusal;
  return std::nullopt;
}

static MaybeRefusal checkSize(const Plan &plan, int64_t opCount) {
  if (plan.dimensions.size() > maxVectorRank)
    return refuse("vectors have at most {0} dimensions", maxVectorRank);
  SmallVector<int64_t> shape;
  for (const Vectorize::Dimension &dimension : plan.dimensions)
    shape.push_back(dimension.size);
  if (Piece::count(shape, 1) > maxLaneCount)
    return refuse("vectors have at most {0} lanes", maxLaneCount);
  int64_t rows = Piece::count(shape, INT64_MAX);
  if (rows * opCount > maxRowOps)
    return refuse("{0} ops on {1} rows of lanes are past the limit of {2}",
                  opCount, rows, maxRowOps);
  return std::nullopt;
}

static MaybeRefusal checkLaneType(Type type, Operation *op) {
  if (type.isSignlessIntOrIndexOrFloat())
    return std::nullopt;
  return refuse("a value of type {0} cannot be a lane of a vector", type)
      .note(op, "this needs one for each iteration");
}

/// Follows the induction variables and the carried values to all that they
/// affect. A read whose operands are uniform is uniform, as no lane may see
/// another's write to what it reads.
static MaybeRefusal findVarying(Plan &plan) {
  SmallVector<Value> work;
  auto vary = [&](ValueRange values) {
    for (Value value : values)
      if (plan.varying.insert(value).second)
        work.push_back(value);
  };
  Operation *target = plan.dimensions.front().loop;
  // The target's own results leave the vector code as scalars.
  plan.varying.insert_range(target->getResults());
  for (const Vectorize::Dimension &dimension : plan.dimensions) {
    vary(dimension.loop.getBody()->getArguments());
    vary(dimension.loop->getResults());
  }
  while (!work.empty()) {
    Value value = work.pop_back_val();
    for (OpOperand &use : value.getUses()) {
      Operation *user = use.getOwner();
      SmallVector<Value, 2> receivers = getReceivers(use);
      if (receivers.empty() && CountedLoop::is(user))
        return refuse("an inner loop's bounds differ between lanes")
            .note(user, "this is the inner loop");
      if (receivers.empty())
        llvm::append_range(receivers, user->getResults());
      for (Value receiver : receivers)
        if (MaybeRefusal refusal = checkLaneType(receiver.getType(), user))
          return refusal;
      if (std::optional<Subscripts> access = Subscripts::of(user);
          access && access->writes)
        if (MaybeRefusal refusal =
                checkLaneType(user->getOperand(0).getType(), user))
          return refusal;
      vary(receivers);
    }
  }
  return std::nullopt;
}

bool Vectorize::isCandidate(Operation *op, const Options &options) {
  unsigned height =
      options.height.value_or(std::max<size_t>(options.sizes.size(), 1));
  if (!CountedLoop::is(op) || CountedLoop::getHeight(op, height + 1) != height)
    return false;
  auto stopAtVectors = [](Operation *nested) {
    return holdsVectors(nested) ? WalkResult::interrupt()
                                : WalkResult::advance();
  };
  return !op->walk(stopAtVectors).wasInterrupted();
}

Verdict<Plan> Vectorize::plan(Operation *target, const Options &options,
                              DependenceAnalysis &dependences) {
  Plan plan;
  SmallVector<int64_t> sizes = options.sizes;
  if (sizes.empty()) {
    Verdict<Processor> processor = findProcessor(target);
    if (processor.isRefused())
      return processor.takeRefusal();
    sizes.push_back(getDefaultSize(target, *processor));
  }
  if (MaybeRefusal refusal = findDimensions(target, sizes, plan))
    return std::move(*refusal);
  int64_t opCount = 0;
  if (MaybeRefusal refusal = checkOps(target, 0, effects, opCount))
    return std::move(*refusal);
  if (MaybeRefusal refusal = checkSize(plan, opCount))
    return std::move(*refusal);

  SmallVector<Lockstep> loops;
  for (Dimension &dimension : plan.dimensions) {
    Operation *loop = dimension.loop;
    loops.push_back({loop, dimension.size});
    for (unsigned position : llvm::seq(loop->getNumResults())) {
      Verdict<Reduction> reduction =
          Reduction::find(dimension.loop, position, options.reassociate);
      if (reduction.isRefused())
        return reduction.takeRefusal();
      dimension.reductions.push_back(std::move(*reduction));
    }
  }
  if (MaybeRefusal refusal = findVarying(plan))
    return std::move(*refusal);
  if (std::optional<Dependence> found =
          dependences.findBrokenBy(loops, Turn::Op))
    return found->refuse("iterations in one vector depend on each other");
  return plan;
}

Verdict<Plan> Vectorize::analyze(Operation *target, const Options &options) {
  DependenceAnalysis dependences(effects);
  return plan(target, options, dependences);
}

void Vectorize::describe(const Plan &plan, Produced &produced) {
  SmallVector<int64_t> lanes;
  for (const Dimension &dimension : plan.dimensions)
    lanes.push_back(dimension.size);
  Builder builder(plan.dimensions.front().loop->getContext());
  produced.add(0, builder.getI64ArrayAttr(lanes));
}

Verdict<Plan> VectorizeIfDisjoint::analyze(Operation *target,
                                           const Options &options) {
  if (!isCandidate(target, options))
    return refuse("the target is not a scalar loop of the given height")
        .neverApplies();
  DependenceAnalysis dependences(effects, /*assumeDisjoint=*/true);
  Verdict<Plan> verdict = plan(target, options, dependences);
  if (!verdict.isRefused() && dependences.getAssumed().empty())
    return refuse("the loop can be vectorized without a test");
  return verdict;
}

} // namespace tenon
