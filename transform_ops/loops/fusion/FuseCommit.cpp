// Moves a slice into the consumer.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tenon/transform_ops/loops/common/AffineRepair.h"
#include "tenon/transform_ops/loops/common/FormEmitter.h"
#include "tenon/transform_ops/loops/fusion/Fuse.h"
#include "tenon/transform_ops/loops/fusion/TemporaryBuffer.h"
#include "tenon/transform_ops/utils/ValidSymbols.h"

#include <cmath>

using namespace mlir;

namespace tenon {

/// `within` stops revisiting a loop whose ops have been through this many
/// fusions. A chain is fused in pairs, so its length hardly adds to the count.
constexpr unsigned maxRounds = 64;

static void setBounds(const Slice::Cut &cut, FormEmitter &emitter,
                      RewriterBase &rewriter) {
  SmallVector<LinearForm, 2> lower{cut.first}, upper{cut.last + 1};
  lower.append(cut.lower);
  upper.append(cut.upper);
  if (cut.isAffine) {
    SmallVector<Value> from, to;
    AffineMap fromMap = emitter.toMap(lower, from);
    AffineMap toMap = emitter.toMap(upper, to);
    return rewriter.modifyOpInPlace(
        cut.loop, [&] { cut.loop.setBounds({fromMap, from}, {toMap, to}); });
  }
  auto emit = [&](const LinearForm &form) {
    return emitter.toValue(form, /*isAffine=*/false);
  };
  Value from = emit(lower.front());
  for (const LinearForm &bound : cut.lower)
    from =
        arith::MaxSIOp::create(rewriter, emitter.location, from, emit(bound));
  Value to = emit(upper.front());
  for (const LinearForm &bound : cut.upper)
    to = arith::MinSIOp::create(rewriter, emitter.location, to, emit(bound));
  rewriter.modifyOpInPlace(cut.loop, [&] { cut.loop.setBounds(from, to); });
}

/// Puts the body of a loop that is cut to one iteration ahead of the loop, and
/// returns what it yields. The loop is left empty.
static SmallVector<Value> inlineIteration(const Slice::Cut &cut,
                                          ValueRange carried,
                                          FormEmitter &emitter,
                                          RewriterBase &rewriter) {
  Value index = cut.loop.getIndex();
  // A narrow loop is only ever paired with its like.
  Value value =
      index.getType().isIndex()
          ? emitter.toValue(cut.first, cut.isAffine)
          : emitter.algebra.getAtom(cut.first.terms.front().first).value;
  SmallVector<Value> arguments{keepValidAsSymbol(rewriter, index, value)};
  llvm::append_range(arguments, carried);
  Operation *yield = cut.loop.getBody()->getTerminator();
  rewriter.inlineBlockBefore(cut.loop.getBody(), cut.loop, arguments);
  SmallVector<Value> yielded(yield->getOperands());
  rewriter.eraseOp(yield);
  return yielded;
}

/// Fuses a producer that has `iter_args`, and returns the new consumer.
static CountedLoop fuseCarrying(const Slice::Cut &cut, CountedLoop consumer,
                                FormEmitter &emitter, RewriterBase &rewriter) {
  CountedLoop producer = cut.loop;
  SmallVector<Value> inits(consumer.getInits()), carried;
  llvm::append_range(inits, producer.getInits());
  rewriter.setInsertionPoint(consumer);
  CountedLoop fused = consumer.createEmptyTwin(rewriter, {}, inits);

  // The block itself moves, since the slice is in terms of its argument.
  Block *body = consumer.getBody();
  rewriter.eraseBlock(fused.getBody());
  rewriter.inlineRegionBefore(consumer->getRegion(0), fused->getRegion(0),
                              fused->getRegion(0).end());
  for (Value argument : producer.getCarried())
    carried.push_back(body->addArgument(argument.getType(), argument.getLoc()));
  rewriter.setInsertionPoint(producer);
  SmallVector<Value> yielded = inlineIteration(cut, carried, emitter, rewriter);
  Operation *yield = body->getTerminator();
  rewriter.modifyOpInPlace(
      yield, [&] { yield->insertOperands(yield->getNumOperands(), yielded); });

  rewriter.replaceOp(producer, fused->getResults().take_back(carried.size()));
  rewriter.replaceOp(consumer, fused->getResults().drop_back(carried.size()));
  return fused;
}

/// Shrinks `buffer` to the deepest iteration that keeps its data to itself.
static void shrink(Value buffer, const Slice &slice, Effects &effects,
                   RewriterBase &rewriter) {
  std::optional<TemporaryBuffer> temporary = TemporaryBuffer::of(
      Buffer::of(buffer), slice.hosts.front().getOperation(), effects);
  if (!temporary)
    return;
  IndexAlgebra algebra;
  for (const CountedLoop &host : llvm::reverse(slice.hosts))
    if (!slice.isPartition ||
        temporary->isWrittenBeforeRead(host.getBody(), algebra))
      return temporary->shrinkToIteration(host, algebra, rewriter);
}

static Operation *findLoopFrom(Operation *op) {
  while (op && !CountedLoop::is(op))
    op = op->getNextNode();
  return op;
}

CountedLoop Fuse::moveSlice(Plan &plan, RewriterBase &rewriter) {
  Slice &slice = std::get<Slice>(plan.placement);
  CountedLoop &fused = slice.hosts.front();
  double runs = histories[plan.producer].runs *= slice.runs;
  if (slice.runs > 1)
    plan.producer->walk(
        [&](ForLoopOpInterface loop) { histories[loop].runs = runs; });
  // Any loop around the slice may become a producer in its turn.
  if (runs > 1)
    for (Operation *op = slice.hosts.back(); op; op = op->getParentOp())
      if (CountedLoop::is(op))
        histories[op].runs = std::max(histories[op].runs, runs);

  bool needsLowering = llvm::any_of(slice.cuts, [](const Slice::Cut &cut) {
    return cut.loop.isAffine() && !cut.isAffine;
  });
  Block *body = slice.hosts.back().getBody();
  rewriter.moveOpBefore(plan.producer, body, body->begin());
  FormEmitter emitter{rewriter, plan.producer->getLoc(),
                      plan.analysis->getAlgebra()};
  // Inner bounds may use the induction variables that outer cuts remove.
  for (const Slice::Cut &cut : llvm::reverse(slice.cuts)) {
    rewriter.setInsertionPoint(cut.loop);
    if (cut.loop->getNumResults()) {
      fused = fuseCarrying(cut, fused, emitter, rewriter);
    } else if (cut.isPoint()) {
      inlineIteration(cut, {}, emitter, rewriter);
      rewriter.eraseOp(cut.loop);
    } else {
      setBounds(cut, emitter, rewriter);
    }
  }
  if (needsLowering)
    repairAffineOps(rewriter, fused);
  for (Value buffer : plan.passed)
    shrink(buffer, slice, effects, rewriter);
  return fused;
}

void Fuse::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  const auto *slice = std::get_if<Slice>(&plan.placement);
  const auto *shift = std::get_if<Shift>(&plan.placement);
  CountedLoop consumer = slice ? slice->hosts.front() : shift->members[1].loop;
  double runs = slice ? slice->runs : 1;
  History moved = histories.lookup(plan.producer);
  History history = histories.lookup(consumer);
  history.runs = std::max(history.runs, moved.runs * runs);
  history.rounds = std::max(history.rounds, moved.rounds) + 1;
  Operation *innerLoop =
      slice ? findLoopFrom(&slice->hosts.back().getBody()->front()) : nullptr;

  for (Operation *follower : llvm::reverse(plan.followers))
    rewriter.moveOpAfter(follower, consumer);
  CountedLoop fused =
      slice ? moveSlice(plan, rewriter) : fuseShifted(*shift, rewriter);

  histories[fused] = history;
  produced.add(0, fused.getOperation());
  produced.add(1, rewriter.getI64IntegerAttr(std::llround((runs - 1) * 100)));
  // A loop is not fused again with its own first iterations.
  if (history.rounds >= maxRounds ||
      (shift && (shift->members[0].head || shift->members[1].head)))
    return;
  produced.revisit.push_back(fused);
  // These loops were refused before they came to follow what they now do.
  for (Operation *next : {innerLoop, findLoopFrom(fused->getNextNode())})
    if (next && std::exchange(histories[next].wasRefused, false))
      produced.revisit.push_back(next);
}

} // namespace tenon
