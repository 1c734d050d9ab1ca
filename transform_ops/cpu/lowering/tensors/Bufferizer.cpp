#include "tenon/transform_ops/cpu/lowering/tensors/Bufferizer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tenon::bufferize {

Bufferizer::Bufferizer(RewriterBase &rewriter, ModuleState &module,
                       FunctionOpInterface function)
    : rewriter(rewriter), module(module), function(function),
      uses(function,
           [&](OpResult result) -> Value {
             auto call = cast<func::CallOp>(result.getOwner());
             auto [kind, argument] =
                 module.getConvention(module.getCallee(call))
                     .results[result.getResultNumber()];
             return kind == Convention::Result::InArgument
                        ? call.getOperand(argument)
                        : nullptr;
           }),
      memory(uses) {}

void Bufferizer::run() {
  enterFunction();
  for (Block &block : function.getFunctionBody()) {
    writer = &block;
    convertBody(block);
    if (auto end = dyn_cast<func::ReturnOp>(block.back()))
      convertReturn(end);
    close(block);
  }
  leaveFunction();
}

void Bufferizer::moveTo(Operation *op) {
  current = op;
  now = uses.getBegin(op);
  rewriter.setInsertionPoint(op);
}

/// Converts all but the terminator, and moves to that.
void Bufferizer::convertBody(Block &block) {
  auto &toFree = scopes[&block].toFree;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    moveTo(&op);
    if (op.hasTrait<OpTrait::IsTerminator>())
      break;
    Time end = uses.getEnd(&op);
    convert(&op);
    rewriter.setInsertionPointAfter(&op);
    while (!toFree.empty() && toFree.begin()->first <= end) {
      Storage *storage = toFree.extract(toFree.begin()).mapped();
      if (storage->owner && storage->lastUse > end)
        toFree.emplace(storage->lastUse, storage);
      else if (std::exchange(storage->owner, nullptr))
        memref::DeallocOp::create(rewriter, op.getLoc(), storage->allocation);
    }
  }
}

/// For an op that passes no tensors to or from its regions. They may run any
/// number of times.
void Bufferizer::convertRegions(Operation *op) {
  if (isa<FunctionOpInterface>(op))
    return;
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      llvm::SaveAndRestore inLoop(writer, &block);
      convertBody(block);
      close(block);
    }
  moveTo(op);
}

void Bufferizer::close(Block &block) {
  Scope scope = std::move(scopes.extract(&block).mapped());
  rewriter.setInsertionPointToEnd(&block);
  if (!block.empty() && block.back().hasTrait<OpTrait::IsTerminator>())
    rewriter.setInsertionPoint(&block.back());
  for (Storage *storage : llvm::make_second_range(scope.toFree))
    if (std::exchange(storage->owner, nullptr))
      memref::DeallocOp::create(rewriter, storage->allocation.getLoc(),
                                storage->allocation);
  for (Operation *op : llvm::reverse(scope.toErase))
    rewriter.eraseOp(op);
  for (auto [allocation, replacement] : scope.toReplace)
    rewriter.replaceOp(allocation.getDefiningOp(), replacement);
}

/// Later ops still refer to the tensors of `op`, so it stays for now.
void Bufferizer::retire(Operation *op) {
  scopes[current->getBlock()].toErase.push_back(op);
}

Tensor Bufferizer::borrow(Value buffer, Block *writer) {
  Storage &storage = memory.addStorage(now);
  storage.writer = writer;
  Tensor tensor;
  tensor.buffer = buffer;
  tensor.place = &storage.whole;
  return tensor;
}

Tensor Bufferizer::own(Value buffer, Sizes sizes) {
  Tensor tensor = borrow(buffer, writer);
  tensor.sizes = std::move(sizes);
  Storage &storage = tensor.getStorage();
  storage.allocation = buffer;
  storage.owner = buffer.getParentBlock();
  scopes[storage.owner].toFree.emplace(now, &storage);
  return tensor;
}

Tensor Bufferizer::allocate(Type type, const Tensor &model) {
  Tensor tensor =
      own(cast<ShapedType>(type).hasRank()
              ? memrefs().allocate(type, model.sizes, model.memorySpace)
              : memrefs().allocateLike(model.buffer),
          model.sizes);
  tensor.isUndefined = true;
  return tensor;
}

static TypedAttr getSplatScalar(ElementsAttr elements) {
  auto splat = dyn_cast_if_present<SplatElementsAttr>(elements);
  Type element = splat ? splat.getElementType() : nullptr;
  return element && element.isSignlessIntOrIndexOrFloat()
             ? cast<TypedAttr>(splat.getSplatValue<Attribute>())
             : nullptr;
}

/// The same elements in a new, plain buffer.
Tensor Bufferizer::duplicate(Type type, const Tensor &tensor) {
  Tensor model = tensor;
  model.memorySpace = nullptr;
  Tensor copy = allocate(type, model);
  copy.isUndefined = tensor.isUndefined;
  if (TypedAttr scalar = getSplatScalar(tensor.constant)) {
    Value value =
        arith::ConstantOp::create(rewriter, current->getLoc(), scalar);
    linalg::FillOp::create(rewriter, current->getLoc(), value, copy.buffer);
  } else if (tensor.constant && !tensor.buffer) {
    memref::GlobalOp global =
        module.getGlobal(rewriter, current, tensor.constant);
    memrefs().copy(memref::GetGlobalOp::create(rewriter, current->getLoc(),
                                               global.getType(),
                                               global.getSymName()),
                   copy.buffer);
  } else if (!tensor.isUndefined) {
    memrefs().copy(tensor.buffer, copy.buffer);
  }
  return copy;
}

Tensor Bufferizer::read(Value value) {
  Tensor tensor = memory.lookUp(value);
  if (tensor.buffer)
    return tensor;
  if (!tensor.constant)
    return allocate(value.getType(), tensor);
  memref::GlobalOp global =
      module.getGlobal(rewriter, current, tensor.constant);
  tensor.buffer = memref::GetGlobalOp::create(
      rewriter, current->getLoc(), global.getType(), global.getSymName());
  tensor.place = borrow(tensor.buffer, nullptr).place;
  tensor.getStorage().isConstant = true;
  return tensor;
}

Tensor Bufferizer::readPlain(Value value) {
  Tensor tensor = read(value);
  return isPlain(tensor.buffer) ? tensor : duplicate(value.getType(), tensor);
}

/// Whether `place` may be written now. If only slices of `alternative` are in
/// the way, which is what would otherwise be copied, they are copied instead.
bool Bufferizer::claim(Place *place, const Place *alternative) {
  auto victims = memory.findVictims(place, now, writer);
  auto canMoveAside = [&](Value victim) {
    const Place *held = memory.lookUp(victim).place;
    return alternative && victim.getParentBlock() == current->getBlock() &&
           held != alternative && held->isWithin(alternative);
  };
  if (!victims || !llvm::all_of(*victims, canMoveAside))
    return false;
  for (Value victim : *victims)
    memory.bind(victim, duplicate(victim.getType(), read(victim)));
  return place->storage->isWritten = true;
}

/// Whether each iteration reads just the element that it then writes.
static bool goInStep(OpOperand &input, OpOperand &init) {
  auto nest = dyn_cast<linalg::LinalgOp>(input.getOwner());
  if (!nest)
    return false;
  AffineMap map = nest.getMatchingIndexingMap(&init);
  return map.isPermutation() && map == nest.getMatchingIndexingMap(&input);
}

/// The tensor operands of `op`, with those that it `writes` made writable.
/// Those of a call get the layouts that `callee` takes.
Bufferizer::Tensors Bufferizer::prepare(Operation *op, const BitVector &writes,
                                        FunctionOpInterface callee) {
  auto fits = [&](const Tensor &tensor, unsigned position) {
    if (!callee || isPlain(tensor.buffer))
      return true;
    Type wanted = getArgumentType(callee, position);
    return isa<MemRefType>(wanted) && hasLayoutOf(tensor.buffer, wanted);
  };
  Tensors operands(op->getNumOperands());
  DenseMap<Storage *, SmallVector<OpOperand *, 2>> sharers;
  for (auto [operand, tensor] : llvm::zip(op->getOpOperands(), operands)) {
    if (!isTensor(operand.get()))
      continue;
    unsigned position = operand.getOperandNumber();
    tensor =
        writes[position] ? memory.lookUp(operand.get()) : read(operand.get());
    if (!writes[position] && !fits(tensor, position))
      tensor = duplicate(operand.get().getType(), tensor);
    if (tensor.place)
      for (Storage *storage : tensor.getStorage().candidates)
        sharers[storage].push_back(&operand);
  }

  for (unsigned position : writes.set_bits()) {
    OpOperand &operand = op->getOpOperand(position);
    Tensor &tensor = operands[position];
    auto collides = [&](OpOperand *other) {
      unsigned number = other->getOperandNumber();
      const Place *place = operands[number].place;
      if (number == position || !mayOverlap(place, tensor.place))
        return false;
      if (writes[number])
        return number < position || readsElements(*other);
      return readsElements(*other) &&
             (place != tensor.place || !goInStep(*other, operand));
    };
    // To overwrite an input would save this function a buffer, but cost a
    // caller that still needs it a copy.
    bool isInput = inputs.contains(operand.get()) && !readsElements(operand);
    if (tensor.buffer && !isInput && fits(tensor, position) &&
        llvm::none_of(sharers[&tensor.getStorage()], collides) &&
        claim(tensor.place, tensor.place))
      continue;
    if (tensor.isUndefined && !tensor.buffer && !callee)
      if (std::optional<Tensor> slice = claimFinalSlice(operand, operands)) {
        tensor = std::move(*slice);
        sharers[&tensor.getStorage()].push_back(&operand);
        continue;
      }
    Type type = operand.get().getType();
    bool needsElements = readsElements(operand) && !tensor.isUndefined;
    tensor = needsElements || callee ? duplicate(type, tensor)
                                     : allocate(type, tensor);
  }
  return operands;
}

/// Whether the current block can give the tensor's allocation away.
bool Bufferizer::isMovable(const Tensor &tensor) {
  const Storage &storage = tensor.getStorage();
  return storage.owner == current->getBlock() && storage.lastUse <= now &&
         tensor.isWhole() && isPlain(tensor.buffer);
}

/// A plain buffer with the tensor's elements, which its receiver has to free.
Value Bufferizer::takeOwned(Type type, const Tensor &tensor) {
  Tensor taken = isMovable(tensor) ? tensor : duplicate(type, tensor);
  taken.getStorage().owner = nullptr;
  return taken.buffer;
}

/// Puts the tensor's elements in `destination`, which nothing has used since
/// `unusedSince`. If the tensor's buffer is younger, it is never allocated.
void Bufferizer::deliver(const Tensor &tensor, Value destination,
                         Time unusedSince) {
  Storage &storage = tensor.getStorage();
  auto alloc = isMovable(tensor)
                   ? storage.allocation.getDefiningOp<memref::AllocOp>()
                   : nullptr;
  if (!alloc || storage.bornAt <= unusedSince || !isPlain(destination)) {
    if (!tensor.isUndefined)
      memrefs().copy(tensor.buffer, destination);
    return;
  }
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(alloc);
  scopes[std::exchange(storage.owner, nullptr)].toReplace.emplace_back(
      alloc, memrefs().reshape(destination, alloc.getType(),
                               Sizes(alloc.getMixedSizes())));
}

/// Makes the op anew, with its regions. Operands may be left out at the end,
/// and a null type leaves a result out.
Operation *Bufferizer::rebuild(Operation *op, ValueRange operands,
                               ArrayRef<Type> resultTypes) {
  SmallVector<Type> types(resultTypes);
  llvm::erase(types, nullptr);
  Operation *made = Operation::create(
      op->getLoc(), op->getName(), types, operands,
      op->getDiscardableAttrDictionary(), op->getPropertiesStorage(),
      BlockRange(), op->getNumRegions());
  StringAttr segmentsName = rewriter.getStringAttr("operandSegmentSizes");
  if (auto segments = dyn_cast_if_present<DenseI32ArrayAttr>(
          made->getInherentAttr(segmentsName).value_or(nullptr))) {
    SmallVector<int32_t> sizes(segments.asArrayRef());
    sizes.back() -=
        static_cast<int32_t>(op->getNumOperands() - operands.size());
    made->setInherentAttr(segmentsName, rewriter.getDenseI32ArrayAttr(sizes));
  }
  moveTo(op);
  rewriter.insert(made);
  for (auto [from, to] : llvm::zip(op->getRegions(), made->getRegions()))
    rewriter.inlineRegionBefore(from, to, to.end());
  unsigned next = 0;
  for (auto [result, type] : llvm::zip(op->getResults(), resultTypes)) {
    if (type && !isTensor(result))
      rewriter.replaceAllUsesWith(result, made->getResult(next));
    next += type ? 1 : 0;
  }
  return made;
}

/// Binds the result of an op that has written `tensor`.
void Bufferizer::define(Value result, Tensor tensor) {
  tensor.isUndefined = false;
  tensor.constant = nullptr;
  memory.bind(result, std::move(tensor));
}

} // namespace tenon::bufferize
