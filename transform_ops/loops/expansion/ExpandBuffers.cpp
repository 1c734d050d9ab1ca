#include "tenon/transform_ops/loops/expansion/ExpandBuffers.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tenon/analysis/memory/OverlapTest.h"
#include "tenon/target/CacheLine.h"

using namespace mlir;

namespace tenon {

static bool isScalarAccess(OpOperand *use) {
  return isa<affine::AffineLoadOp, affine::AffineStoreOp, memref::LoadOp,
             memref::StoreOp>(use->getOwner());
}

Verdict<ExpandBuffers::Plan> ExpandBuffers::analyze(Operation *target,
                                                    const Options &options) {
  Verdict<CountedLoop> loop = CountedLoop::get(target);
  if (loop.isRefused())
    return loop.takeRefusal();
  SmallVector<Access> accesses = collectAccesses(target, effects);
  AccessSet all(accesses);
  DependenceAnalysis dependences(effects);
  std::optional<uint64_t> trips = loop->getTripCount().max;

  Plan plan{*loop, int64_t(trips.value_or(0)), {}};
  Refusal refusal = refuse("the loop writes no local buffer").neverApplies();
  DenseSet<const void *> seen;
  for (const Access &access : accesses) {
    if (!access.writes || !access.memref ||
        access.buffer.kind != Buffer::Kind::Fresh ||
        isDefinedInside(access.memref, target) ||
        !seen.insert(access.buffer.getKey()).second)
      continue;
    auto passOver = [&](const Twine &reason) {
      refusal =
          refuse(reason).note(access.memref.getLoc(), "this is the buffer");
    };
    std::optional<PrivateBuffer> buffer =
        PrivateBuffer::find(*loop, access, all, dependences);
    if (!buffer || buffer->isReadLater) {
      passOver(
          "what an iteration writes may be read by another, or after the loop");
      continue;
    }
    auto type = cast<MemRefType>(access.memref.getType());
    std::optional<int64_t> bytes = getElementBytes(access.memref);
    if (!llvm::all_of(buffer->uses, isScalarAccess))
      passOver(
          "the loop does more with a buffer than load and store its elements");
    else if (!trips || !bytes || !type.hasStaticShape() ||
             !loop->getConstantStep() ||
             llvm::SaturatingMultiply<uint64_t>(
                 std::max<uint64_t>(type.getNumElements(), 1) * *bytes,
                 *trips) > uint64_t(std::max<int64_t>(options.maxBytes, 0)))
      passOver("a part for each iteration could come to more than " +
               Twine(options.maxBytes) +
               " bytes; 'tile' the loop first, or raise 'max_bytes'");
    else
      plan.buffers.push_back(std::move(*buffer));
  }
  if (plan.buffers.empty())
    return refusal;
  return plan;
}

/// Counts the iterations before this one, at the start of the body.
static Value createCounter(RewriterBase &rewriter, CountedLoop loop) {
  rewriter.setInsertionPoint(loop);
  Value lower = loop.createLower(rewriter), step = loop.createStep(rewriter);
  rewriter.setInsertionPointToStart(loop.getBody());
  ImplicitLocOpBuilder b(loop->getLoc(), rewriter);
  Value counter = b.createOrFold<arith::DivUIOp>(
      b.createOrFold<arith::SubIOp>(loop.getIndex(), lower), step);
  if (counter.getType().isIndex())
    return counter;
  return arith::IndexCastUIOp::create(b, b.getIndexType(), counter);
}

void ExpandBuffers::commit(Plan &plan, RewriterBase &rewriter,
                           Produced &produced) {
  Value counter = createCounter(rewriter, plan.loop);
  for (const PrivateBuffer &buffer : plan.buffers) {
    auto type = cast<MemRefType>(buffer.memref.getType());
    SmallVector<int64_t> shape{plan.trips};
    llvm::append_range(shape, type.getShape());
    rewriter.setInsertionPoint(plan.loop);
    auto expanded =
        memref::AllocOp::create(rewriter, buffer.memref.getLoc(),
                                MemRefType::get(shape, type.getElementType(),
                                                nullptr, type.getMemorySpace()),
                                rewriter.getI64IntegerAttr(cacheLineBytes));
    rewriter.setInsertionPointAfter(plan.loop);
    memref::DeallocOp::create(rewriter, expanded.getLoc(), expanded);
    produced.add(0, expanded);

    for (OpOperand *use : buffer.uses) {
      Operation *op = use->getOwner();
      Subscripts given = *Subscripts::of(op);
      rewriter.setInsertionPoint(op);
      SmallVector<Value> subscripts{counter};
      if (!given.map)
        llvm::append_range(subscripts, given.operands);
      else
        for (AffineExpr result : given.map.getResults())
          subscripts.push_back(
              createLeast(rewriter, op->getLoc(),
                          AppliedMap(given.map, given.operands).with(result)));
      if (given.writes)
        rewriter.replaceOpWithNewOp<memref::StoreOp>(op, op->getOperand(0),
                                                     expanded, subscripts);
      else
        rewriter.replaceOpWithNewOp<memref::LoadOp>(op, expanded, subscripts);
    }
  }
}

} // namespace tenon
