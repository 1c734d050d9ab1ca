#include "tenon/transform_ops/cpu/lowering/LowerToOpenMp.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tenon/transform_ops/utils/ThreadShares.h"

using namespace mlir;

namespace tenon {

/// A reduction is cut into this many runs, however many threads there are.
constexpr int64_t maxRuns = 64;
/// Threads that take iterations on demand come back about this often in all.
constexpr int64_t maxDemands = 256;

void LowerToOpenMp::Options::read(OptionReader &reader) {
  reader.read("reassociate", reassociate);
  reader.read("only_marked", onlyMarked);
}

bool LowerToOpenMp::isCandidate(Operation *op, const Options &options) {
  return isa<scf::ForallOp, scf::ParallelOp>(op) &&
         (!options.onlyMarked || op->hasAttr(sharesName));
}

static Verdict<Operation *> findCombiner(Block &body, bool reassociate) {
  Operation *op = &body.front();
  bool isExact =
      isa<arith::AddIOp, arith::MulIOp, arith::AndIOp, arith::OrIOp,
          arith::XOrIOp, arith::MaxSIOp, arith::MaxUIOp, arith::MinSIOp,
          arith::MinUIOp, arith::MaximumFOp, arith::MinimumFOp>(op);
  bool isRounded =
      isa<arith::AddFOp, arith::MulFOp, arith::MaxNumFOp, arith::MinNumFOp>(op);
  if ((!isExact && !isRounded) || op->getNextNode() != body.getTerminator() ||
      body.getTerminator()->getOperand(0) != op->getResult(0) ||
      !llvm::all_of(body.getArguments(),
                    [](Value argument) { return argument.hasOneUse(); }) ||
      isa<TensorType>(op->getResult(0).getType()))
    return refuse("a reduction is not one associative op on numbers or vectors")
        .note(op, "it starts here");
  if (isRounded && !reassociate)
    return refuse("another order could change the result; 'reassociate' allows "
                  "that")
        .note(op, "this op combines the values");
  return op;
}

Verdict<LowerToOpenMp::Plan> LowerToOpenMp::analyze(Operation *target,
                                                    const Options &options) {
  auto forall = dyn_cast<scf::ForallOp>(target);
  if (!isCandidate(target, Options()) || (forall && forall.getNumResults()))
    return refuse("the target is not an scf.forall or scf.parallel on buffers");
  if (!isCandidate(target, options))
    return refuse("the loop lacks the attribute '{0}'", sharesName);
  if (!target->getParentOfType<FunctionOpInterface>())
    return refuse("the loop is in no function");
  if (!mayChange(target->getParentOp()))
    return refuse("the op around the loop is outside the interpreter's root");
  if (auto outer = target->getParentOfType<omp::ParallelOp>())
    return refuse("the threads are already at work").note(outer, "since here");

  Plan plan{cast<LoopLikeOpInterface>(target), {}};
  if (forall)
    return plan;
  for (Region &region :
       cast<scf::ParallelOp>(target).getBody()->back().getRegions()) {
    Verdict<Operation *> combiner =
        findCombiner(region.front(), options.reassociate);
    if (combiner.isRefused())
      return combiner.takeRefusal();
    plan.combiners.push_back(*combiner);
  }
  return plan;
}

namespace {

/// Numbers the iterations of a loop of any rank from zero, in row-major order.
class Lowering {
public:
  Lowering(LowerToOpenMp::Plan &plan, RewriterBase &rewriter);
  void lowerIndependent();
  void lowerReducing();

private:
  template <typename OpT>
  Value make(Value left, Value right) {
    return rewriter.createOrFold<OpT>(location, left, right);
  }
  Value index(OpFoldResult value) {
    return getValueOrCreateConstantIndexOp(rewriter, location, value);
  }
  Value index(int64_t value) { return index(rewriter.getIndexAttr(value)); }

  SmallVector<Value> getInductionValues(Value number);
  Block *enter(Operation *op);
  Value shareEqually(Value count);
  Value shareOnDemand(Value count, Value taken);
  void share(Value count, function_ref<void(Value)> buildBody);
  SmallVector<Value> copyIteration(Value number);
  ValueRange accumulate(Value first, Value end, ValueRange initial,
                        function_ref<SmallVector<Value>(Value)> getTerms);

  LowerToOpenMp::Plan &plan;
  RewriterBase &rewriter;
  Location location;
  Block &body;
  SmallVector<Value> starts, steps, counts;
  Value total;
};

} // namespace

Lowering::Lowering(LowerToOpenMp::Plan &plan, RewriterBase &rewriter)
    : plan(plan), rewriter(rewriter), location(plan.loop.getLoc()),
      body(plan.loop->getRegion(0).front()), total(index(1)) {
  SmallVector<OpFoldResult> lower = *plan.loop.getLoopLowerBounds(),
                            upper = *plan.loop.getLoopUpperBounds(),
                            strides = *plan.loop.getLoopSteps();
  for (auto [start, end, step] : llvm::zip(lower, upper, strides)) {
    starts.push_back(index(start));
    steps.push_back(index(step));
    Value last = make<arith::MaxSIOp>(index(end), starts.back());
    counts.push_back(make<arith::CeilDivUIOp>(
        make<arith::SubIOp>(last, starts.back()), steps.back()));
    total = make<arith::MulIOp>(counts.back(), total);
  }
}

SmallVector<Value> Lowering::getInductionValues(Value number) {
  SmallVector<Value> values(counts.size());
  for (size_t dim = counts.size(); dim-- > 0;) {
    Value position = number;
    if (dim > 0) {
      position = make<arith::RemUIOp>(number, counts[dim]);
      number = make<arith::DivUIOp>(number, counts[dim]);
    }
    values[dim] = make<arith::AddIOp>(make<arith::MulIOp>(position, steps[dim]),
                                      starts[dim]);
  }
  return values;
}

Block *Lowering::enter(Operation *op) {
  return rewriter.createBlock(&op->getRegion(0));
}

/// Leaves the rewriter in the body of the loop, and returns its counter.
Value Lowering::shareEqually(Value count) {
  omp::LoopNestOperands bounds;
  bounds.loopLowerBounds = {index(0)};
  bounds.loopUpperBounds = {count};
  bounds.loopSteps = {index(1)};
  // The region's end waits for all threads, so the loop's need not.
  omp::WsloopOperands clauses;
  clauses.nowait = rewriter.getUnitAttr();
  clauses.scheduleKind = omp::ClauseScheduleKindAttr::get(
      rewriter.getContext(), omp::ClauseScheduleKind::Static);
  enter(omp::WsloopOp::create(rewriter, location, clauses));
  Value number = enter(omp::LoopNestOp::create(rewriter, location, bounds))
                     ->addArgument(rewriter.getIndexType(), location);
  rewriter.setInsertionPoint(
      omp::YieldOp::create(rewriter, location, ValueRange()));
  return number;
}

/// The same, with `taken` counting the iterations that threads have claimed.
/// OpenMP's dynamic schedule would tie the code to one runtime's interface.
Value Lowering::shareOnDemand(Value count, Value taken) {
  Value few = make<arith::AddIOp>(
      make<arith::DivUIOp>(count, index(maxDemands)), index(1));
  Type type = rewriter.getIndexType();
  auto claims = scf::WhileOp::create(rewriter, location, type, ValueRange());
  enter(claims);
  Value claimed = memref::AtomicRMWOp::create(
      rewriter, location, arith::AtomicRMWKind::addi,
      arith::IndexCastOp::create(rewriter, location, rewriter.getI64Type(),
                                 few),
      taken, ValueRange());
  claimed = arith::IndexCastOp::create(rewriter, location, type, claimed);
  Value isLeft = arith::CmpIOp::create(
      rewriter, location, arith::CmpIPredicate::ult, claimed, count);
  scf::ConditionOp::create(rewriter, location, isLeft, claimed);

  Value first =
      rewriter.createBlock(&claims.getAfter())->addArgument(type, location);
  Value end = make<arith::MinUIOp>(make<arith::AddIOp>(first, few), count);
  auto loop = scf::ForOp::create(rewriter, location, first, end, index(1));
  scf::YieldOp::create(rewriter, location);
  rewriter.setInsertionPointToStart(loop.getBody());
  return loop.getInductionVar();
}

void Lowering::share(Value count, function_ref<void(Value)> buildBody) {
  omp::ParallelOperands team;
  if (auto least = plan.loop->getAttrOfType<IntegerAttr>(minIterationsName))
    team.ifExpr =
        arith::CmpIOp::create(rewriter, location, arith::CmpIPredicate::uge,
                              total, index(least.getValue().getLimitedValue()));
  Value taken;
  if (plan.loop->getAttr(sharesName) ==
      rewriter.getStringAttr(sharesOnDemand)) {
    taken = memref::AllocOp::create(rewriter, location,
                                    MemRefType::get({}, rewriter.getI64Type()));
    memref::StoreOp::create(
        rewriter, location,
        arith::ConstantIntOp::create(rewriter, location, 0, 64), taken);
  }
  auto region = omp::ParallelOp::create(rewriter, location, team);
  if (taken)
    memref::DeallocOp::create(rewriter, location, taken);

  OpBuilder::InsertionGuard guard(rewriter);
  enter(region);
  rewriter.setInsertionPoint(omp::TerminatorOp::create(rewriter, location));
  Value number = taken ? shareOnDemand(count, taken) : shareEqually(count);
  enter(memref::AllocaScopeOp::create(rewriter, location, TypeRange()));
  rewriter.setInsertionPoint(
      memref::AllocaScopeReturnOp::create(rewriter, location));
  buildBody(number);
}

void Lowering::lowerIndependent() {
  rewriter.eraseOp(body.getTerminator());
  share(total, [&](Value number) {
    SmallVector<Value> values = getInductionValues(number);
    rewriter.inlineBlockBefore(&body, &*rewriter.getInsertionPoint(), values);
  });
  rewriter.eraseOp(plan.loop);
}

/// Gives the values that the iteration adds to the reductions.
SmallVector<Value> Lowering::copyIteration(Value number) {
  IRMapping mapping;
  mapping.map(body.getArguments(), getInductionValues(number));
  for (Operation &op : body.without_terminator())
    rewriter.clone(op, mapping);
  return llvm::map_to_vector(body.back().getOperands(), [&](Value term) {
    return mapping.lookupOrDefault(term);
  });
}

ValueRange
Lowering::accumulate(Value first, Value end, ValueRange initial,
                     function_ref<SmallVector<Value>(Value)> getTerms) {
  auto buildBody = [&](OpBuilder &, Location, Value number, ValueRange sums) {
    SmallVector<Value> next = getTerms(number);
    // The ops lose their flags: a sum in another order may overflow.
    for (auto [combiner, sum, term] : llvm::zip(plan.combiners, sums, next))
      term =
          rewriter
              .create(combiner->getLoc(), combiner->getName().getIdentifier(),
                      {sum, term}, sum.getType())
              ->getResult(0);
    scf::YieldOp::create(rewriter, location, next);
  };
  return scf::ForOp::create(rewriter, location, first, end, index(1), initial,
                            buildBody)
      .getResults();
}

/// Each run starts from its own first term, so no neutral value is needed.
void Lowering::lowerReducing() {
  Value runs = make<arith::MinUIOp>(total, index(maxRuns));
  SmallVector<Value> buffers;
  for (Type type : plan.loop->getResultTypes())
    buffers.push_back(memref::AllocOp::create(rewriter, location,
                                              MemRefType::get(maxRuns, type)));
  share(runs, [&](Value run) {
    auto getStart = [&](Value which) {
      return make<arith::DivUIOp>(make<arith::MulIOp>(which, total), runs);
    };
    Value first = getStart(run);
    Value end = getStart(make<arith::AddIOp>(run, index(1)));
    Value second = make<arith::AddIOp>(first, index(1));
    ValueRange sums =
        accumulate(second, end, copyIteration(first),
                   [&](Value number) { return copyIteration(number); });
    for (auto [sum, buffer] : llvm::zip(sums, buffers))
      memref::StoreOp::create(rewriter, location, sum, buffer, run);
  });
  ValueRange results = accumulate(
      index(0), runs, cast<scf::ParallelOp>(*plan.loop).getInitVals(),
      [&](Value run) {
        return llvm::map_to_vector(buffers, [&](Value buffer) -> Value {
          return memref::LoadOp::create(rewriter, location, buffer, run);
        });
      });
  for (Value buffer : buffers)
    memref::DeallocOp::create(rewriter, location, buffer);
  rewriter.replaceOp(plan.loop, results);
}

void LowerToOpenMp::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  rewriter.setInsertionPoint(plan.loop);
  Lowering lowering(plan, rewriter);
  if (plan.combiners.empty())
    lowering.lowerIndependent();
  else
    lowering.lowerReducing();
}

} // namespace tenon
