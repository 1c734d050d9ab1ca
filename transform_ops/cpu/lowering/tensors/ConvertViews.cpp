// Slices, reshapes, and the ops between tensors and buffers.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "tenon/transform_ops/cpu/lowering/tensors/Bufferizer.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::bufferization;

namespace tenon::bufferize {

constexpr Time never = std::numeric_limits<Time>::max();

/// Whether a view of it needs no buffer either.
static bool isUnallocated(const Tensor &tensor) {
  return tensor.isUndefined && !tensor.buffer;
}

static const void *getShapeId(Value view) {
  auto type = cast<ShapedType>(view.getType());
  return type.hasStaticShape() ? type.getAsOpaquePointer()
                               : view.getAsOpaquePointer();
}

void Bufferizer::convertCast(tensor::CastOp op) {
  Value source = op.getSource();
  Tensor tensor = memory.lookUp(source);
  TensorType type = op.getType();
  if (isUnallocated(tensor) && type.hasRank())
    return memory.bind(op, tensor);
  tensor = type.hasRank() ? read(source) : readPlain(source);
  tensor.buffer = memrefs().castToShapeOf(tensor.buffer, type);
  if (!type.hasRank() || !op.getSource().getType().hasRank())
    tensor.sizes = memrefs().getSizes(tensor.buffer);
  if (!type.hasRank())
    tensor.constant = nullptr;
  memory.bind(op, tensor);
}

void Bufferizer::convertReshape(Operation *op) {
  Value source = op->getOperand(0), result = op->getResult(0);
  auto type = cast<TensorType>(result.getType());
  auto expand = dyn_cast<tensor::ExpandShapeOp>(op);
  auto collapse = dyn_cast<tensor::CollapseShapeOp>(op);
  Tensor tensor = memory.lookUp(source);

  Sizes sizes;
  if (expand) {
    sizes = expand.getMixedOutputShape();
  } else if (collapse) {
    for (ReassociationIndices &group : collapse.getReassociationIndices()) {
      sizes.push_back(rewriter.getIndexAttr(1));
      for (int64_t dim : group)
        sizes.back() = memrefs().multiply(sizes.back(), tensor.sizes[dim]);
    }
  } else if (type.hasRank()) {
    for (auto [dim, size] : llvm::enumerate(type.getShape())) {
      sizes.push_back(rewriter.getIndexAttr(size));
      if (ShapedType::isStatic(size))
        continue;
      Value stored = memref::LoadOp::create(
          rewriter, op->getLoc(), read(op->getOperand(1)).buffer,
          memrefs().getValue(rewriter.getIndexAttr(dim)));
      sizes.back() = getValueOrCreateCastToIndexLike(
          rewriter, op->getLoc(), rewriter.getIndexType(), stored);
    }
  }

  if (!isUnallocated(tensor) || !type.hasRank()) {
    tensor = expand || collapse ? read(source) : readPlain(source);
    auto view = [&]() -> Value {
      if (expand)
        return memrefs().expand(tensor.buffer, type, sizes,
                                expand.getReassociationIndices());
      if (collapse)
        return memrefs().collapse(tensor.buffer, type, sizes,
                                  collapse.getReassociationIndices());
      if (type.hasRank())
        return memrefs().reshape(tensor.buffer, type, sizes);
      return memref::ReshapeOp::create(rewriter, op->getLoc(),
                                       getPlainType(type), tensor.buffer,
                                       readPlain(op->getOperand(1)).buffer);
    };
    Value buffer = view();
    if (!buffer) {
      tensor = duplicate(source.getType(), tensor);
      buffer = view();
    }
    tensor.buffer = buffer;
  }
  tensor.sizes = sizes;
  tensor.shapeId = getShapeId(result);
  if (!type.hasRank())
    tensor.constant = nullptr;
  memory.bind(result, tensor);
}

void Bufferizer::convertExtractSlice(tensor::ExtractSliceOp op) {
  Tensor tensor = memory.lookUp(op.getSource());
  llvm::SmallBitVector dropped = op.getDroppedDims();
  if (!isUnallocated(tensor)) {
    tensor = read(op.getSource());
    Place *part = memory.getSlice(tensor, op);
    if (part != tensor.place) {
      tensor.buffer = memrefs().slice(tensor.buffer, op, dropped);
      tensor.shapeId = op.getType().getAsOpaquePointer();
    } else if (dropped.any()) {
      Value view = memrefs().slice(tensor.buffer, op, dropped);
      tensor.buffer = isPlain(tensor.buffer)
                          ? memrefs().cast(view, getPlainType(op.getType()))
                          : view;
      tensor.shapeId = getShapeId(op);
    } else {
      tensor.buffer = memrefs().castToShapeOf(tensor.buffer, op.getType());
    }
    tensor.place = part;
  }
  tensor.sizes.clear();
  for (auto [dim, size] : llvm::enumerate(op.getMixedSizes()))
    if (!dropped[dim])
      tensor.sizes.push_back(size);
  memory.bind(op, tensor);
}

void Bufferizer::convertInsertSlice(tensor::InsertSliceOp op) {
  Tensor whole = memory.lookUp(op.getDest());
  Tensor source = read(op.getSource());
  Place *part = whole.buffer ? memory.getSlice(whole, op) : nullptr;
  if (part == source.place)
    return define(op, whole);

  if (!part || !claim(part, whole.place))
    whole = duplicate(op.getType(), whole);
  else if (mayOverlap(source.place, part))
    source = duplicate(op.getSourceType(), source);
  if (!source.isUndefined)
    memrefs().copy(source.buffer,
                   memrefs().slice(whole.buffer, op, op.getDroppedDims()));
  define(op, whole);
}

/// The insertion that alone uses what is written into `init`, in its block.
static OffsetSizeAndStrideOpInterface findInsertion(OpOperand *init) {
  constexpr int maxWriters = 16;
  Block *block = init->getOwner()->getBlock();
  for (int count = 0; count < maxWriters; ++count) {
    auto writer = dyn_cast<DestinationStyleOpInterface>(init->getOwner());
    if (!writer || writer->getBlock() != block || !writer.isDpsInit(init) ||
        !writer.getTiedOpResult(init).hasOneUse())
      return nullptr;
    init = &*writer.getTiedOpResult(init).use_begin();
    Operation *user = init->getOwner();
    if (init->getOperandNumber() == 0 &&
        (isa<tensor::InsertSliceOp>(user)
             ? user->getBlock() == block
             : isa<tensor::ParallelInsertSliceOp>(user) &&
                   user->getParentOp()->getBlock() == block))
      return cast<OffsetSizeAndStrideOpInterface>(user);
  }
  return nullptr;
}

/// The slice into which the result will be inserted, if it may be written now.
std::optional<Tensor> Bufferizer::claimFinalSlice(OpOperand &init,
                                                  ArrayRef<Tensor> operands) {
  OffsetSizeAndStrideOpInterface insertion = findInsertion(&init);
  auto isDefined = [&](Value value) {
    Operation *definition = value.getDefiningOp();
    return !definition || definition->getBlock() != current->getBlock() ||
           definition->isBeforeInBlock(current);
  };
  if (!insertion ||
      !llvm::all_of(insertion->getOperands().drop_front(), isDefined))
    return std::nullopt;
  Tensor whole = memory.lookUp(insertion->getOperand(1));
  Place *part = whole.buffer ? memory.getSlice(whole, insertion) : nullptr;
  auto overlaps = [&](const Tensor &other) {
    return mayOverlap(other.place, part);
  };
  if (!part || part == whole.place || llvm::any_of(operands, overlaps) ||
      !claim(part, nullptr))
    return std::nullopt;
  auto sequential = dyn_cast<tensor::InsertSliceOp>(*insertion);
  Tensor slice = memory.lookUp(init.get());
  slice.buffer = memrefs().slice(
      whole.buffer, insertion,
      sequential
          ? sequential.getDroppedDims()
          : cast<tensor::ParallelInsertSliceOp>(*insertion).getDroppedDims());
  slice.place = part;
  slice.shapeId = init.get().getType().getAsOpaquePointer();
  return slice;
}

/// The values that `root` reaches through ops that `follow` accepts.
static llvm::SetVector<Value>
findViews(Value root, function_ref<bool(OpOperand &)> follow) {
  llvm::SetVector<Value> views;
  views.insert(root);
  for (size_t next = 0; next < views.size(); ++next)
    for (OpOperand &use : views[next].getUses())
      if (follow(use))
        for (Value result : use.getOwner()->getResults())
          if (isa<TensorType, BaseMemRefType>(result.getType()))
            views.insert(result);
  return views;
}

static bool makesView(OpOperand &use) {
  return use.getOperandNumber() == 0 &&
         isa<ViewLikeOpInterface, tensor::ExtractSliceOp, tensor::CastOp,
             tensor::CollapseShapeOp, tensor::ExpandShapeOp, tensor::ReshapeOp>(
             use.getOwner());
}

/// Whether an op writes or frees `buffer` while `tensor` still needs it.
bool Bufferizer::changesWhileUsed(Value buffer, Value tensor) {
  Time last = now;
  for (Value view : findViews(tensor, makesView))
    for (Operation *user : view.getUsers()) {
      // A loop may read it again after a later op of its body.
      Operation *outer = current->getBlock()->findAncestorOpInBlock(*user);
      last = std::max(last, outer ? uses.getEnd(outer) : never);
    }
  for (Value view : findViews(buffer, makesView))
    for (Operation *user : view.getUsers()) {
      Time time = uses.getBegin(user);
      bool isLastUser = time == last && isa<MaterializeInDestinationOp>(user);
      if (time > now && time <= last && !isLastUser &&
          (isa<CallOpInterface>(user) ||
           hasEffect<MemoryEffects::Write, MemoryEffects::Free>(user, view)))
        return true;
    }
  return false;
}

void Bufferizer::convertToTensor(ToTensorOp op) {
  Value buffer = op.getBuffer();
  Tensor tensor = borrow(buffer, op.getWritable() ? writer : nullptr);
  tensor.sizes = memrefs().getSizes(buffer);
  auto type = dyn_cast<MemRefType>(buffer.getType());
  // Nothing is known of the layout of an unranked buffer.
  if (!op.getRestrict() || !type || !type.isStrided() ||
      changesWhileUsed(buffer, op))
    tensor = duplicate(op.getType(), tensor);
  memory.bind(op, tensor);
}

/// Whether the buffer may be freed by the program, or be used after its block.
static bool isGivenAway(Value buffer) {
  auto keeps = [](OpOperand &use) {
    Operation *user = use.getOwner();
    return user->hasTrait<OpTrait::IsTerminator>() ||
           isa<memref::DeallocOp, memref::ReallocOp, DeallocOp>(user) ||
           (isa<memref::StoreOp>(user) && use.getOperandNumber() == 0);
  };
  auto isBufferOp = [](OpOperand &use) {
    return !hasTensor(use.getOwner()->getResultTypes());
  };
  return llvm::any_of(findViews(buffer, isBufferOp), [&](Value view) {
    return llvm::any_of(view.getUses(), keeps);
  });
}

void Bufferizer::convertToBuffer(ToBufferOp op) {
  Value source = op.getTensor();
  Tensor tensor = prepare(op, BitVector(1, !op.getReadOnly()))[0];
  if (!hasLayoutOf(tensor.buffer, op.getType()))
    tensor = duplicate(source.getType(), tensor);
  if (isGivenAway(op))
    tensor.buffer = takeOwned(source.getType(), tensor);
  else
    for (Storage *storage : tensor.getStorage().candidates) {
      storage->writer = nullptr;
      storage->lastUse =
          std::max(storage->lastUse, uses.getEnd(op->getParentOp()) + 1);
    }
  rewriter.replaceAllUsesWith(op, memrefs().cast(tensor.buffer, op.getType()));
}

void Bufferizer::convertMaterialize(MaterializeInDestinationOp op) {
  Tensor source = read(op.getSource());
  Value destination = op.getDest();
  if (isTensor(destination)) {
    Tensor home = memory.lookUp(destination);
    if (!home.buffer || mayOverlap(home.place, source.place) ||
        !claim(home.place, nullptr)) {
      if (op.getSource().getType() != destination.getType())
        source.buffer =
            memrefs().castToShapeOf(source.buffer, destination.getType());
      return memory.bind(op.getResult(), source);
    }
    memrefs().copy(source.buffer, home.buffer);
    return define(op.getResult(), home);
  }
  if (source.buffer == destination)
    return;

  // With `restrict`, no tensor op reaches this buffer in any other way.
  bool isUnused = op.getRestrict() &&
                  llvm::all_of(destination.getUsers(), [&](Operation *user) {
                    return user == op || isa<memref::DimOp>(user);
                  });
  Operation *definition = destination.getDefiningOp();
  if (isUnused && isMovable(source) && definition &&
      definition->getBlock() == op->getBlock()) {
    Operation *allocation = source.getStorage().allocation.getDefiningOp();
    isUnused = allocation && definition->isBeforeInBlock(allocation);
  }
  deliver(source, destination, isUnused ? 0 : never);
}

} // namespace tenon::bufferize
