// Builds the `scf.forall` of `parallelize`.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tenon/transform_ops/loops/parallel/LoosenAffine.h"
#include "tenon/transform_ops/loops/parallel/Parallelize.h"
#include "tenon/transform_ops/utils/ThreadShares.h"
#include "tenon/transform_ops/utils/ValidSymbols.h"

using namespace mlir;

namespace tenon {

using Values = SmallVector<Value>;

/// A reduction is cut into this many runs, however many threads there are.
constexpr int64_t maxRuns = 64;

namespace {

class ForallBuilder {
public:
  ForallBuilder(const Parallelize::Plan &plan, OpBuilder &builder);

  void buildIndependent();
  /// Returns the loop's results.
  Values buildReducing();

  scf::ForallOp forall;
  /// The loop over the iterations of one run of a reduction.
  scf::ForOp run;

private:
  template <typename OpT>
  Value make(Value left, Value right) {
    return b.createOrFold<OpT>(left, right);
  }
  Value constant(int64_t value) {
    return arith::ConstantIndexOp::create(b, value);
  }
  Value toIndex(Value value);
  Value createCount();
  Value getIndexOf(Value number);
  void enterForall(Value from, Value to, Value by, int64_t minIterations);
  Values copyBody(Value index, ValueRange carried,
                  ArrayRef<PrivateBuffer> privates);
  Values copyIteration(Value index, ValueRange carried);

  const Parallelize::Plan &plan;
  CountedLoop loop;
  ImplicitLocOpBuilder b;
  Value lower, upper, step;
};

} // namespace

ForallBuilder::ForallBuilder(const Parallelize::Plan &plan, OpBuilder &builder)
    : plan(plan), loop(plan.loop), b(loop->getLoc(), builder),
      lower(toIndex(loop.createLower(b))), upper(toIndex(loop.createUpper(b))),
      step(toIndex(loop.createStep(b))) {
  // A loop that never runs survives a step of 0.
  if (!loop.getConstantStep())
    step = make<arith::MaxUIOp>(step, constant(1));
}

Value ForallBuilder::toIndex(Value value) {
  if (value.getType().isIndex())
    return value;
  return loop.isUnsigned()
             ? b.createOrFold<arith::IndexCastUIOp>(b.getIndexType(), value)
             : b.createOrFold<arith::IndexCastOp>(b.getIndexType(), value);
}

Value ForallBuilder::createCount() {
  Value end = loop.isUnsigned() ? make<arith::MaxUIOp>(upper, lower)
                                : make<arith::MaxSIOp>(upper, lower);
  return make<arith::CeilDivUIOp>(make<arith::SubIOp>(end, lower), step);
}

Value ForallBuilder::getIndexOf(Value number) {
  return make<arith::AddIOp>(make<arith::MulIOp>(number, step), lower);
}

void ForallBuilder::enterForall(Value from, Value to, Value by,
                                int64_t minIterations) {
  forall =
      scf::ForallOp::create(b, getAsOpFoldResult(from), getAsOpFoldResult(to),
                            getAsOpFoldResult(by), ValueRange(), std::nullopt);
  forall->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  forall->setAttr(sharesName, b.getStringAttr(plan.isUneven ? sharesOnDemand
                                                            : equalShares));
  if (minIterations > 0)
    forall->setAttr(minIterationsName, b.getI64IntegerAttr(minIterations));
  b.setInsertionPointToStart(forall.getBody());
}

/// Returns what the iteration yields.
Values ForallBuilder::copyBody(Value index, ValueRange carried,
                               ArrayRef<PrivateBuffer> privates) {
  Values buffers;
  for (const PrivateBuffer &buffer : privates)
    buffers.push_back(buffer.createCopy(b));

  if (Type type = loop.getIndex().getType(); !type.isIndex())
    index = arith::IndexCastOp::create(b, type, index);
  IRMapping copies;
  copies.map(loop.getIndex(), index);
  copies.map(loop.getCarried(), carried);
  for (Operation &op : loop.getBody()->without_terminator())
    b.clone(op, copies);
  for (const Reduction &reduction : plan.reductions)
    for (Operation *combiner : reduction.combiners)
      dropOverflowFlags(copies.lookup(combiner));

  for (auto [buffer, copy] : llvm::zip(privates, buffers)) {
    for (OpOperand *use : buffer.uses)
      copies.lookup(use->getOwner())->setOperand(use->getOperandNumber(), copy);
    memref::DeallocOp::create(b, copy);
  }
  return llvm::map_to_vector(loop.getYielded(), [&](Value value) {
    return copies.lookupOrDefault(value);
  });
}

Values ForallBuilder::copyIteration(Value index, ValueRange carried) {
  if (llvm::none_of(plan.privates, std::mem_fn(&PrivateBuffer::isReadLater)))
    return copyBody(index, carried, plan.privates);
  Value isLast = arith::CmpIOp::create(b, arith::CmpIPredicate::ule,
                                       make<arith::SubIOp>(upper, index), step);
  auto choice = scf::IfOp::create(b, carried.getTypes(), isLast,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(choice.thenBlock());
  scf::YieldOp::create(b, copyBody(index, carried, {}));
  b.setInsertionPointToStart(choice.elseBlock());
  scf::YieldOp::create(b, copyBody(index, carried, plan.privates));
  return ValueRange(choice.getResults());
}

void ForallBuilder::buildIndependent() {
  // The bounds of an `scf.forall` are signed.
  bool counts = loop.isUnsigned() && loop.getIndexWidth() == 64;
  if (counts) {
    Value zero = constant(0), count = createCount();
    enterForall(zero, count, constant(1), plan.minIterations);
  } else {
    enterForall(lower, upper, step, plan.minIterations);
  }
  Value variable = forall.getInductionVar(0);
  copyIteration(counts ? getIndexOf(variable) : variable, {});
}

Values ForallBuilder::buildReducing() {
  Value zero = constant(0), one = constant(1), count = createCount();
  // A run is long enough to pay for a thread, if any is.
  Value length = make<arith::MaxUIOp>(
      make<arith::CeilDivUIOp>(count, constant(maxRuns)),
      constant(std::max<int64_t>(plan.minIterations / 2, 1)));
  Value runs = make<arith::CeilDivUIOp>(count, length);
  Values partials, starts;
  for (auto [reduction, init] : llvm::zip(plan.reductions, loop.getInits())) {
    partials.push_back(
        memref::AllocOp::create(b, MemRefType::get(maxRuns, init.getType())));
    starts.push_back(reduction.createStart(b, init));
  }

  enterForall(zero, runs, one, plan.minIterations ? 2 : 0);
  Value which = forall.getInductionVar(0);
  Value first = make<arith::MulIOp>(which, length);
  Value end = make<arith::MinSIOp>(make<arith::AddIOp>(first, length), count);
  run = scf::ForOp::create(b, first, end, one, starts);
  b.setInsertionPointToStart(run.getBody());
  scf::YieldOp::create(b, copyIteration(getIndexOf(run.getInductionVar()),
                                        run.getRegionIterArgs()));
  b.setInsertionPointAfter(run);
  for (auto [result, buffer] : llvm::zip(run.getResults(), partials))
    memref::StoreOp::create(b, result, buffer, which);

  b.setInsertionPointAfter(forall);
  auto merge = scf::ForOp::create(b, zero, runs, one, loop.getInits());
  b.setInsertionPointToStart(merge.getBody());
  Values merged;
  for (auto [reduction, total, buffer] :
       llvm::zip(plan.reductions, merge.getRegionIterArgs(), partials))
    merged.push_back(reduction.combine(
        b, total, memref::LoadOp::create(b, buffer, merge.getInductionVar())));
  scf::YieldOp::create(b, merged);
  b.setInsertionPointAfter(merge);
  for (Value buffer : partials)
    memref::DeallocOp::create(b, buffer);
  return ValueRange(merge.getResults());
}

void Parallelize::commit(Plan &plan, RewriterBase &rewriter,
                         Produced &produced) {
  Operation *before = plan.loop->getPrevNode();
  rewriter.setInsertionPoint(plan.loop);
  ForallBuilder builder(plan, rewriter);
  Values results;
  if (plan.reductions.empty())
    builder.buildIndependent();
  else
    results = builder.buildReducing();
  loosenAffineOps(rewriter, builder.forall);

  // Constant bounds went into attributes.
  for (Operation *made = builder.forall->getPrevNode(); made != before;)
    if (Operation *op = std::exchange(made, made->getPrevNode());
        isOpTriviallyDead(op))
      rewriter.eraseOp(op);
  produced.add(0, builder.forall);
  if (builder.run)
    produced.add(1, builder.run);
  rewriter.setInsertionPoint(plan.loop);
  replaceLoop(rewriter, plan.loop, results);
}

} // namespace tenon
