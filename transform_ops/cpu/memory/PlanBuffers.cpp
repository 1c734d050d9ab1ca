#include "tenon/transform_ops/cpu/memory/PlanBuffers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tenon/target/CacheLine.h"

#include <map>

using namespace mlir;

namespace tenon {

void PlanBuffers::Options::read(OptionReader &reader) {
  reader.read("max_stack_bytes", maxStackBytes);
  if (maxStackBytes < 0)
    reader.reject("max_stack_bytes", "must not be negative");
}

bool PlanBuffers::isCandidate(Operation *op, const Options &) {
  return isa<func::FuncOp>(op) && op->walk([](memref::AllocOp) {
                                      return WalkResult::interrupt();
                                    }).wasInterrupted();
}

static bool needsPool(const Frame &frame) {
  return !frame.inArena.empty() || !frame.onTheirOwn.empty();
}

Verdict<PlanBuffers::Plan> PlanBuffers::analyze(Operation *target,
                                                const Options &options) {
  auto function = dyn_cast<func::FuncOp>(target);
  if (!function || function.isExternal())
    return refuse("the target is not a func.func with a body").neverApplies();
  Plan plan{dyn_cast_if_present<ModuleOp>(target->getParentOp()),
            findFrames(target, options.maxStackBytes)};
  if (plan.frames.empty())
    return refuse("no block of the function allocates and frees a contiguous "
                  "buffer of numbers")
        .neverApplies();
  if (llvm::any_of(plan.frames, needsPool) &&
      (!plan.module || !mayChange(plan.module)))
    return refuse("the arena is kept in the function's module, which is "
                  "outside the interpreter's root");
  return plan;
}

namespace {

/// Replaces the allocations of one frame.
class FrameBuilder {
public:
  FrameBuilder(RewriterBase &rewriter, Frame &frame)
      : rewriter(rewriter), frame(frame),
        location(frame.block->getParentOp()->getLoc()) {}

  void buildStack();
  void buildArena(const BlockPool &pool);
  void buildSeparateLoans(const BlockPool &pool);

private:
  Value constant(int64_t value) {
    return arith::ConstantIndexOp::create(rewriter, location, value);
  }
  Value add(Value left, Value right) {
    return arith::AddIOp::create(rewriter, location, left, right);
  }
  Value multiply(int64_t bytes, ValueRange factors) {
    Value product = constant(bytes);
    for (Value factor : factors)
      product = arith::MulIOp::create(rewriter, location, product, factor);
    return product;
  }
  Value addSlot(Value start, Value bytes);
  void replaceByView(ScopedBuffer &buffer, Value block, OpFoldResult offset);

  RewriterBase &rewriter;
  Frame &frame;
  Location location;
};

} // namespace

void FrameBuilder::replaceByView(ScopedBuffer &buffer, Value block,
                                 OpFoldResult offset) {
  rewriter.setInsertionPoint(buffer.alloc);
  Value shift = dyn_cast<Value>(offset);
  rewriter.eraseOp(buffer.dealloc);
  rewriter.replaceOpWithNewOp<memref::ViewOp>(
      buffer.alloc, buffer.alloc.getType(), block,
      shift ? shift : constant(*getConstantIntValue(offset)),
      buffer.alloc.getDynamicSizes());
}

void FrameBuilder::buildStack() {
  for (ScopedBuffer &buffer : frame.onStack) {
    MemRefType type = buffer.alloc.getType();
    rewriter.setInsertionPointToStart(frame.block);
    Value room = memref::AllocaOp::create(
        rewriter, buffer.alloc.getLoc(),
        type.hasStaticShape()
            ? type
            : MemRefType::get({buffer.lifetime.size}, rewriter.getI8Type()),
        rewriter.getI64IntegerAttr(cacheLineBytes));
    if (!type.hasStaticShape()) {
      replaceByView(buffer, room, rewriter.getIndexAttr(0));
      continue;
    }
    rewriter.eraseOp(buffer.dealloc);
    rewriter.replaceOp(buffer.alloc, room);
  }
}

/// Where the next slot starts: five lines further on in the aliasing period.
Value FrameBuilder::addSlot(Value start, Value bytes) {
  Value rounded = arith::AndIOp::create(
      rewriter, location, add(bytes, constant(aliasingPeriod - 1)),
      constant(-aliasingPeriod));
  return add(start, add(rounded, constant(5 * cacheLineBytes)));
}

void FrameBuilder::buildArena(const BlockPool &pool) {
  if (frame.inArena.empty())
    return;
  // Only sizes with the same run-time factors can be compared.
  DenseMap<Value, size_t> numbers;
  std::map<SmallVector<size_t>, SmallVector<ScopedBuffer *>> groups{{{}, {}}};
  for (ScopedBuffer &buffer : frame.inArena) {
    SmallVector<size_t> key;
    for (Value factor : buffer.factors)
      key.push_back(numbers.try_emplace(factor, numbers.size()).first->second);
    llvm::sort(key);
    groups[key].push_back(&buffer);
  }

  for (Operation *op : llvm::reverse(frame.sizeOps))
    if (op != &frame.block->front())
      rewriter.moveOpBefore(op, &frame.block->front());
  if (frame.sizeOps.empty())
    rewriter.setInsertionPointToStart(frame.block);
  else
    rewriter.setInsertionPointAfter(frame.sizeOps.back());

  Value end;
  SmallVector<std::pair<ScopedBuffer *, OpFoldResult>> offsets;
  for (auto &[key, buffers] : groups) {
    auto lifetimes = llvm::map_to_vector(
        buffers, [](ScopedBuffer *buffer) { return buffer->lifetime; });
    if (key.empty()) {
      ArenaLayout layout = layOutArena(lifetimes);
      for (auto [buffer, offset] : llvm::zip(buffers, layout.offsets))
        offsets.emplace_back(buffer, rewriter.getIndexAttr(offset));
      end = constant(layout.bytes);
      continue;
    }
    SlotAssignment slots = assignSlots(lifetimes);
    SmallVector<Value> starts;
    for (int64_t size : slots.sizeOfSlot) {
      starts.push_back(end);
      end = addSlot(end, multiply(size, buffers.front()->factors));
    }
    for (auto [buffer, slot] : llvm::zip(buffers, slots.slotOfBuffer))
      offsets.emplace_back(buffer, starts[slot]);
  }

  func::CallOp loan = pool.borrow(rewriter, location, end, frame.perThread);
  for (auto [buffer, offset] : offsets)
    replaceByView(*buffer, loan.getResult(0), offset);
  rewriter.setInsertionPointToEnd(frame.block);
  if (frame.block->back().hasTrait<OpTrait::IsTerminator>())
    rewriter.setInsertionPoint(&frame.block->back());
  pool.giveBack(rewriter, loan);
}

void FrameBuilder::buildSeparateLoans(const BlockPool &pool) {
  for (ScopedBuffer &buffer : frame.onTheirOwn) {
    rewriter.setInsertionPoint(buffer.alloc);
    func::CallOp loan = pool.borrow(
        rewriter, buffer.alloc.getLoc(),
        multiply(buffer.lifetime.size, buffer.factors), frame.perThread);
    rewriter.setInsertionPoint(buffer.dealloc);
    pool.giveBack(rewriter, loan);
    replaceByView(buffer, loan.getResult(0), rewriter.getIndexAttr(0));
  }
}

void PlanBuffers::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  for (Frame &frame : plan.frames) {
    FrameBuilder builder(rewriter, frame);
    if (needsPool(frame)) {
      const BlockPool &pool =
          poolOfModule.try_emplace(plan.module, rewriter, plan.module)
              .first->second;
      builder.buildArena(pool);
      builder.buildSeparateLoans(pool);
    }
    builder.buildStack();
  }
}

} // namespace tenon
