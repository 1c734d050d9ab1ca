#include "tenon/transform_ops/cpu/memory/Frames.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "tenon/analysis/safety/Speculation.h"
#include "tenon/target/CacheLine.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;

namespace tenon {

/// Keeps sums of sizes far from overflow.
constexpr int64_t maxBufferBytes = int64_t{1} << 40;
/// A dynamic size is taken at its bound only if that wastes little.
constexpr int64_t maxBoundedBytes = 16 << 20;
constexpr int maxBoundDepth = 4, maxSizeDepth = 32;
/// A frame that has others under it on the stack gets this part of the limit.
constexpr int64_t outerFrameShare = 32;

static std::optional<int64_t> getElementBytes(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * *getElementBytes(complex.getElementType());
  if (type.isIndex())
    return 8;
  if (!type.isIntOrFloat())
    return std::nullopt;
  return llvm::PowerOf2Ceil(llvm::divideCeil(type.getIntOrFloatBitWidth(), 8));
}

/// Sees the bound of a last, partial tile.
static std::optional<int64_t> getUpperBound(Value size, int depth = 0) {
  std::optional<int64_t> least = getConstantIntValue(size);
  Operation *op = size.getDefiningOp();
  if (least || !op || depth == maxBoundDepth)
    return least;
  auto lower = [&](std::optional<int64_t> bound) {
    if (bound && *bound >= 0 && (!least || *bound < *least))
      least = bound;
  };
  if (auto min = dyn_cast<affine::AffineMinOp>(op)) {
    for (AffineExpr term : min.getMap().getResults())
      if (auto constant = dyn_cast<AffineConstantExpr>(term))
        lower(constant.getValue());
  } else if (isa<arith::MinSIOp>(op)) {
    for (Value operand : op->getOperands())
      lower(getUpperBound(operand, depth + 1));
  } else if (isa<arith::MinUIOp>(op)) {
    for (Value operand : op->getOperands())
      lower(getConstantIntValue(operand));
  }
  return least;
}

static bool scale(int64_t &bytes, int64_t factor, int64_t limit) {
  int64_t product = 0;
  if (factor < 0 || llvm::MulOverflow(bytes, factor, product) ||
      product > limit)
    return false;
  bytes = product;
  return true;
}

static std::optional<ScopedBuffer> describe(memref::AllocOp alloc,
                                            memref::DeallocOp dealloc) {
  MemRefType type = alloc.getType();
  std::optional<int64_t> bytes = getElementBytes(type.getElementType());
  if (!bytes || !type.getLayout().isIdentity() || type.getMemorySpace() ||
      alloc.getAlignment().value_or(1) > cacheLineBytes)
    return std::nullopt;
  for (int64_t size : type.getShape())
    if (ShapedType::isStatic(size) && !scale(*bytes, size, maxBufferBytes))
      return std::nullopt;
  ScopedBuffer buffer{alloc, dealloc, {0, 0, *bytes}, {}};
  for (Value size : alloc.getDynamicSizes()) {
    std::optional<int64_t> bound = getUpperBound(size);
    if (!bound || !scale(buffer.lifetime.size, *bound, maxBoundedBytes))
      buffer.factors.push_back(size);
  }
  return buffer;
}

namespace {

class FrameFinder {
public:
  FrameFinder(Block &block, bool perThread, int64_t maxStackBytes,
              std::vector<Frame> &frames)
      : frame{&block, perThread, {}, {}, {}, {}}, maxStackBytes(maxStackBytes),
        frames(frames) {}

  void run() {
    scan(*frame.block);
    if (buffers.empty())
      return;
    place();
    frames.push_back(std::move(frame));
  }

private:
  void scan(Block &block);
  void place();
  bool isKnownAtStart(Value size, int depth = 0);

  Frame frame;
  int64_t maxStackBytes;
  std::vector<Frame> &frames;
  std::vector<ScopedBuffer> buffers;
  DenseMap<Operation *, bool> movable;
  int64_t time = 0;
  bool isInnermost = true;
};

} // namespace

void FrameFinder::scan(Block &block) {
  DenseMap<Value, int64_t> allocatedAt;
  for (Operation &op : block) {
    ++time;
    isInnermost &= !isa<CallOpInterface>(op);
    if (auto alloc = dyn_cast<memref::AllocOp>(op))
      allocatedAt[alloc] = time;
    if (auto dealloc = dyn_cast<memref::DeallocOp>(op)) {
      Value freed = dealloc.getMemref();
      if (int64_t begin = std::exchange(allocatedAt[freed], 0))
        if (auto buffer =
                describe(freed.getDefiningOp<memref::AllocOp>(), dealloc)) {
          buffer->lifetime = {begin, time, buffer->lifetime.size};
          buffers.push_back(std::move(*buffer));
        }
    }
    if (op.hasTrait<OpTrait::IsIsolatedFromAbove>())
      continue;
    bool isSequential =
        isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp,
            scf::ExecuteRegionOp, affine::AffineForOp, affine::AffineIfOp,
            memref::AllocaScopeOp>(op);
    size_t numFrames = frames.size();
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        if (isSequential)
          scan(inner);
        else
          FrameFinder(inner, /*perThread=*/true, maxStackBytes, frames).run();
    isInnermost &= frames.size() == numFrames;
  }
}

bool FrameFinder::isKnownAtStart(Value size, int depth) {
  Operation *op = size.getDefiningOp();
  if (!op || op->getBlock() != frame.block)
    return true;
  if (auto known = movable.find(op); known != movable.end())
    return known->second;
  auto dim = dyn_cast<memref::DimOp>(op);
  bool isHarmless =
      dim ? dim.getConstantIndex() && isa<MemRefType>(dim.getSource().getType())
          : size.getType().isIntOrIndex() && !op->getNumRegions() &&
                !findHazard(op);
  bool canMove =
      isHarmless && depth < maxSizeDepth &&
      llvm::all_of(
          op->getOperands(),
          [&](Value operand) { return isKnownAtStart(operand, depth + 1); });
  if (canMove)
    frame.sizeOps.push_back(op);
  return movable[op] = canMove;
}

void FrameFinder::place() {
  // Elsewhere, an alloca would grow the stack each time that the block runs.
  bool hasStack =
      frame.block->isEntryBlock() &&
      frame.block->getParentOp()->hasTrait<OpTrait::AutomaticAllocationScope>();
  int64_t room = isInnermost ? maxStackBytes : maxStackBytes / outerFrameShare;
  llvm::sort(buffers, [](const auto &left, const auto &right) {
    return std::tie(left.lifetime.size, left.lifetime.begin) <
           std::tie(right.lifetime.size, right.lifetime.begin);
  });
  for (ScopedBuffer &buffer : buffers) {
    int64_t bytes = llvm::alignTo(buffer.lifetime.size, cacheLineBytes);
    if (buffer.factors.empty() && hasStack && bytes <= room) {
      room -= bytes;
      frame.onStack.push_back(std::move(buffer));
      continue;
    }
    // A size in a branch or a loop may be nonsense when that does not run.
    bool fits = llvm::all_of(buffer.factors, [&](Value size) {
      return buffer.alloc->getBlock() == frame.block && isKnownAtStart(size);
    });
    (fits ? frame.inArena : frame.onTheirOwn).push_back(std::move(buffer));
  }
}

std::vector<Frame> findFrames(Operation *function, int64_t maxStackBytes) {
  std::vector<Frame> frames;
  for (Block &block : function->getRegion(0))
    FrameFinder(block, /*perThread=*/false, maxStackBytes, frames).run();
  return frames;
}

} // namespace tenon
