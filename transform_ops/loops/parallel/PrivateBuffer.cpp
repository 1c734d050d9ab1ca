#include "tenon/transform_ops/loops/parallel/PrivateBuffer.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tenon/target/CacheLine.h"
#include "tenon/transform_ops/loops/common/Reduction.h"
#include "tenon/transform_ops/loops/parallel/Coverage.h"

using namespace mlir;

namespace tenon {

// Past these limits a buffer is not private, or counts as read later.
constexpr size_t maxAccesses = 256;
constexpr size_t maxUses = 1024;
constexpr size_t maxSources = 256;

static bool mayBeReadOutside(Value memref, Operation *loop) {
  if (!isa_and_present<memref::AllocOp, memref::AllocaOp>(
          memref.getDefiningOp()) ||
      memref.hasNUsesOrMore(maxUses))
    return true;
  return llvm::any_of(memref.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<memref::DeallocOp, memref::DimOp, linalg::FillOp>(user))
      return false;
    if (isa<linalg::LinalgOp, memref::CopyOp>(user))
      return !loop->isAncestor(user);
    std::optional<Subscripts> access = Subscripts::of(user);
    return !access || access->memref != &use ||
           !(access->writes || loop->isAncestor(user));
  });
}

/// Whether `store` writes the same elements in every iteration of `loop`.
static bool writesAlike(Operation *store, Operation *loop) {
  llvm::SmallSetVector<Value, 8> sources;
  if (std::optional<Subscripts> given = Subscripts::of(store)) {
    sources.insert_range(
        store->getOperands().drop_front(given->memref->getOperandNumber()));
    // A masked store has its value last, and the others first.
    if (given->memref->getOperandNumber() == 0)
      sources.remove(store->getOperands().back());
  } else if (!isa<linalg::FillOp, memref::CopyOp>(store)) {
    return false;
  }
  for (Operation *op = store->getParentOp(); op != loop; op = op->getParentOp())
    if (CountedLoop::is(op))
      sources.insert_range(CountedLoop(op).getControls());
    else if (isBranch(op))
      sources.insert_range(op->getOperands());
    else
      return false;
  for (size_t next = 0; next < sources.size(); ++next) {
    Value value = sources[next];
    if (!isDefinedInside(value, loop))
      continue;
    if (Operation *op = value.getDefiningOp()) {
      if (next >= maxSources || op->getNumRegions() || !isMemoryEffectFree(op))
        return false;
      sources.insert_range(op->getOperands());
    } else if (!getCountedRange(value) ||
               value.getParentBlock()->getParentOp() == loop) {
      return false;
    }
  }
  return true;
}

std::optional<PrivateBuffer>
PrivateBuffer::find(CountedLoop loop, const Access &sample,
                    const AccessSet &all, DependenceAnalysis &dependences) {
  Value memref = sample.memref;
  if (!memref || isDefinedInside(memref, loop) ||
      !cast<MemRefType>(memref.getType()).getLayout().isIdentity())
    return std::nullopt;
  ArrayRef<Access> reads = all.lookup(sample.buffer, /*writes=*/false);
  ArrayRef<Access> writes = all.lookup(sample.buffer, /*writes=*/true);
  if (reads.size() + writes.size() > maxAccesses)
    return std::nullopt;

  llvm::SetVector<OpOperand *> uses;
  for (const Access &access : llvm::concat<const Access>(reads, writes)) {
    if (access.memref != memref ||
        !(Subscripts::of(access.op) ||
          isa<linalg::LinalgOp, memref::CopyOp>(access.op)))
      return std::nullopt;
    for (OpOperand &operand : access.op->getOpOperands())
      if (operand.get() == memref)
        uses.insert(&operand);
  }
  bool isReadLater = mayBeReadOutside(memref, loop);
  if (isReadLater && !llvm::all_of(writes, [&](const Access &store) {
        return writesAlike(store.op, loop);
      }))
    return std::nullopt;
  if (!llvm::all_of(reads, [&](const Access &read) {
        return isWrittenFirst(read, writes, loop, dependences);
      }))
    return std::nullopt;
  return PrivateBuffer{memref, uses.takeVector(), isReadLater};
}

Value PrivateBuffer::createCopy(ImplicitLocOpBuilder &b) const {
  auto type = cast<MemRefType>(memref.getType());
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dim))
      sizes.push_back(memref::DimOp::create(b, memref, dim));
  int64_t alignment = cacheLineBytes;
  for (OpOperand *use : uses)
    if (auto promised =
            use->getOwner()->getAttrOfType<IntegerAttr>("alignment"))
      alignment = std::max(alignment, promised.getInt());
  return memref::AllocOp::create(b, type, sizes,
                                 b.getI64IntegerAttr(alignment));
}

} // namespace tenon
