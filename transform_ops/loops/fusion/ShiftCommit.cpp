// Builds the loops of a shift.

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tenon/transform_ops/loops/common/AffineRepair.h"
#include "tenon/transform_ops/loops/fusion/Shift.h"
#include "tenon/transform_ops/utils/ValidSymbols.h"

using namespace mlir;

namespace tenon {

/// Makes the value of the member's induction variable.
static Value createIndex(const Shift::Member &member, CountedLoop fused,
                         OpBuilder &builder) {
  Value index = fused.getIndex();
  Location location = member.loop->getLoc();
  if (member.lead == 0)
    return index;
  if (fused.isAffine())
    return affine::AffineApplyOp::create(
        builder, location,
        AffineMap::get(1, 0, builder.getAffineDimExpr(0) + member.lead), index);
  Value lead = arith::ConstantOp::create(
      builder, location, builder.getIntegerAttr(index.getType(), member.lead));
  return arith::AddIOp::create(builder, location, index, lead,
                               arith::IntegerOverflowFlags::nsw);
}

/// Moves the member's body to the insertion point, and returns what it yields.
static SmallVector<Value> moveBody(const Shift::Member &member,
                                   CountedLoop fused, ValueRange carried,
                                   RewriterBase &rewriter) {
  SmallVector<Value> arguments{createIndex(member, fused, rewriter)};
  llvm::append_range(arguments, carried);
  Operation *yield = member.loop.getBody()->getTerminator();
  rewriter.inlineBlockBefore(member.loop.getBody(),
                             rewriter.getInsertionBlock(),
                             rewriter.getInsertionPoint(), arguments);
  SmallVector<Value> yielded(yield->getOperands());
  rewriter.eraseOp(yield);
  return yielded;
}

/// Makes a loop like `model`, without attributes and with an empty body.
static CountedLoop createLoop(CountedLoop model, const Span &span, Extreme end,
                              ValueRange inits, OpBuilder &builder) {
  EdgeEmitter emitter{builder, model->getLoc(), model.isAffine()};
  CountedRange range{
      emitter.createBound(span.lower, Extreme::Greatest),
      end == Extreme::Least || span.upper.size() == 1
          ? emitter.createBound(span.upper, Extreme::Least)
          : emitter.toBound(emitter.createValue(span.upper, end)),
      model.getRange().step};
  return CountedLoop(cast<ForLoopOpInterface>(model.getOperation())
                         .createEmptyLoop(builder, range, inits));
}

/// Makes a copy of `loop` that runs over `span`.
static CountedLoop createPart(CountedLoop loop, const Span &span,
                              ValueRange inits, OpBuilder &builder) {
  CountedLoop part = createLoop(loop, span, Extreme::Least, inits, builder);
  IRMapping mapping;
  mapping.map(loop.getBody()->getArguments(), part.getBody()->getArguments());
  OpBuilder::InsertionGuard restore(builder);
  builder.setInsertionPointToEnd(part.getBody());
  for (Operation &op : *loop.getBody())
    builder.clone(op, mapping);
  return part;
}

CountedLoop fuseShifted(const Shift &shift, RewriterBase &rewriter) {
  CountedLoop producer = shift.members[0].loop,
              consumer = shift.members[1].loop;
  rewriter.setInsertionPoint(consumer);
  SmallVector<Operation *> parts;
  SmallVector<Value> inits;
  for (const Shift::Member &member : shift.members) {
    ValueRange carried = member.loop.getInits();
    if (member.head) {
      parts.push_back(createPart(member.loop, *member.head, carried, rewriter));
      carried = parts.back()->getResults();
    }
    llvm::append_range(inits, carried);
  }

  // An affine body stays so if the new bounds allow.
  CountedLoop fused = createLoop(producer.isAffine() ? producer : consumer,
                                 shift.span, shift.end, inits, rewriter);
  fused->setLoc(consumer->getLoc());
  fused->setDiscardableAttrs(consumer->getDiscardableAttrDictionary());
  auto getOwn = [&](ValueRange all, CountedLoop loop) {
    return loop == producer.getOperation()
               ? all.take_front(loop->getNumResults())
               : all.take_back(loop->getNumResults());
  };
  SmallVector<Value> yielded;
  for (const Shift::Member &member : shift.members) {
    ValueRange results = getOwn(fused->getResults(), member.loop);
    rewriter.setInsertionPoint(consumer);
    if (member.tail) {
      parts.push_back(createPart(member.loop, *member.tail, results, rewriter));
      results = parts.back()->getResults();
    }
    rewriter.setInsertionPointToEnd(fused.getBody());
    ValueRange carried = getOwn(fused.getCarried(), member.loop);
    yielded.append(member.guard.build(
        rewriter, member.loop->getLoc(), fused.getIndex(), carried,
        [&] { return moveBody(member, fused, carried, rewriter); }));
    rewriter.setInsertionPoint(consumer);
    replaceLoop(rewriter, member.loop, results);
  }
  fused.createYield(rewriter, yielded);
  for (Operation *part : parts)
    repairAffineOps(rewriter, part);
  return CountedLoop(repairAffineOps(rewriter, fused));
}

} // namespace tenon
