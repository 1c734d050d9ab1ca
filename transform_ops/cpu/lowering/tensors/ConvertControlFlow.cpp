// Branches and loops. Who frees a buffer is always known when compiling: a
// tensor either stays in a buffer from outside, or is passed on with its
// buffer.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tenon/transform_ops/cpu/lowering/tensors/Bufferizer.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tenon::bufferize {

/// A result that could be in more storages than this is copied.
constexpr size_t maxCandidates = 16;

/// How the branches hand over one result.
struct Bufferizer::Merge {
  enum Kind {
    /// Each leaves it in `home`, a buffer from before the op.
    InHome,
    /// Each yields a view of memory from before the op: `home.place`.
    AsView,
    /// Each yields a new buffer.
    AsOwned,
  } kind = AsOwned;
  Tensor home;
  bool isHomeNew = false;
};

static bool isDefinedOutside(OpFoldResult size, Operation *op) {
  auto value = dyn_cast<Value>(size);
  return !value || !op->isAncestor(value.getParentBlock()->getParentOp());
}

Bufferizer::Merge
Bufferizer::planMerge(OpResult result, ArrayRef<Tensor> yielded,
                      const DenseMap<Storage *, size_t> &numYields) {
  Operation *op = result.getOwner();
  const Tensor &first = yielded.front();
  auto outlives = [&](const Tensor &tensor) {
    return llvm::all_of(tensor.getStorage().candidates, [&](Storage *storage) {
      return storage->bornAt < uses.getBegin(op) || storage->isConstant;
    });
  };
  auto forAll = [&](auto holds) { return llvm::all_of(yielded, holds); };

  if (forAll(outlives)) {
    if (forAll([&](auto &other) { return other.buffer == first.buffer; }) &&
        isDefinedOutside(first.buffer, op))
      return {Merge::InHome, first};
    Tensor view;
    view.place = first.place;
    view.shapeId = result.getAsOpaquePointer();
    if (!forAll([&](auto &other) { return other.place == first.place; })) {
      auto storages = llvm::map_to_vector(
          yielded, [](auto &other) { return &other.getStorage(); });
      view.place = &memory.addChoice(now, storages).whole;
    } else if (forAll([&](auto &other) {
                 return other.shapeId == first.shapeId;
               })) {
      view.shapeId = first.shapeId;
    }
    if (view.getStorage().candidates.size() <= maxCandidates &&
        forAll([&](auto &other) {
          return other.buffer.getType() == first.buffer.getType();
        }))
      return {Merge::AsView, view};
  }

  auto type = cast<TensorType>(result.getType());
  Tensor model;
  if (type.hasStaticShape())
    model.sizes = getAsIndexOpFoldResult(op->getContext(), type.getShape());
  else if (type.hasRank() &&
           llvm::all_of(
               first.sizes,
               [&](auto size) { return isDefinedOutside(size, op); }) &&
           forAll([&](auto &other) {
             return isEqualConstantIntOrValueArray(other.sizes, first.sizes);
           }))
    model.sizes = first.sizes;
  else
    return {};

  // A branch that passes a tensor through should not have to copy it.
  llvm::SaveAndRestore afterOp(now, uses.getEnd(op));
  for (const Tensor &tensor : yielded) {
    size_t numSame = llvm::count_if(
        yielded, [&](auto &other) { return other.place == tensor.place; });
    if (isDefinedOutside(tensor.buffer, op) &&
        numYields.lookup(&tensor.getStorage()) == numSame &&
        claim(tensor.place, nullptr))
      return {Merge::InHome, tensor};
  }
  now = uses.getBegin(op);
  return {Merge::InHome, allocate(type, model), /*isHomeNew=*/true};
}

void Bufferizer::convertBranching(Operation *op) {
  SmallVector<Block *> branches;
  SmallVector<Tensors> yielded(op->getNumResults());
  DenseMap<Storage *, size_t> numYields;
  for (Region &region : op->getRegions()) {
    if (region.empty())
      continue;
    Block *branch = branches.emplace_back(&region.front());
    memory.skipped.emplace_back(uses.getEnd(&branch->back()), uses.getEnd(op));
    convertBody(*branch);
    memory.skipped.pop_back();
    for (auto [value, tensors] : llvm::zip(current->getOperands(), yielded))
      if (isTensor(value))
        for (Storage *storage :
             tensors.emplace_back(read(value)).getStorage().candidates)
          ++numYields[storage];
  }

  moveTo(op);
  SmallVector<Merge> merges(op->getNumResults());
  SmallVector<Type> types(op->getResultTypes());
  for (auto [result, tensors, merge, type] :
       llvm::zip(op->getResults(), yielded, merges, types)) {
    if (!isTensor(result))
      continue;
    merge = planMerge(result, tensors, numYields);
    type = merge.kind == Merge::InHome   ? nullptr
           : merge.kind == Merge::AsView ? tensors.front().buffer.getType()
                                         : getPlainType(type);
  }

  for (auto [number, branch] : llvm::enumerate(branches)) {
    moveTo(&branch->back());
    SmallVector<Value> operands;
    for (auto [value, tensors, merge] :
         llvm::zip(current->getOperands(), yielded, merges)) {
      if (!isTensor(value))
        operands.push_back(value);
      else if (merge.kind == Merge::AsView)
        operands.push_back(tensors[number].buffer);
      else if (merge.kind == Merge::AsOwned)
        operands.push_back(takeOwned(value.getType(), tensors[number]));
      else if (tensors[number].place != merge.home.place)
        deliver(tensors[number], merge.home.buffer, merge.isHomeNew ? 0 : now);
    }
    rewriter.modifyOpInPlace(current, [&] { current->setOperands(operands); });
    close(*branch);
  }
  if (!hasTensor(op->getResultTypes()))
    return;

  auto made = rebuild(op, op->getOperands(), types)->result_begin();
  for (auto [result, merge, type] :
       llvm::zip(op->getResults(), merges, types)) {
    Value buffer = type ? *made++ : Value();
    if (!isTensor(result))
      continue;
    if (buffer) {
      merge.home.buffer = buffer;
      merge.home.sizes = memrefs().getSizes(buffer);
    }
    define(result, merge.kind == Merge::AsOwned ? own(buffer, merge.home.sizes)
                                                : merge.home);
  }
}

void Bufferizer::convertLoopBody(Block &body, ArrayRef<Tensor> inits,
                                 const BitVector &isInvariant,
                                 const BitVector &hasHome) {
  llvm::SaveAndRestore inLoop(writer, &body);
  moveTo(&body.front());
  --now;
  SmallVector<Value> entering = getCarriedArguments(body);
  Tensors homes(hasHome.size());
  DenseSet<Storage *> homeStorages;
  for (auto [position, value] : llvm::enumerate(entering)) {
    if (!isTensor(value))
      continue;
    if (isInvariant[position]) {
      memory.bind(value, inits[position]);
    } else if (hasHome[position]) {
      homes[position] = borrow(inits[position].buffer, &body);
      homes[position].sizes = inits[position].sizes;
      homeStorages.insert(&homes[position].getStorage());
      memory.bind(value, homes[position]);
    } else {
      Value buffer =
          body.insertArgument(cast<BlockArgument>(value).getArgNumber(),
                              getPlainType(value.getType()), value.getLoc());
      memory.bind(value, own(buffer, memrefs().getSizes(buffer)));
    }
  }
  convertBody(body);

  // All that is read from a home is read before any home is written.
  MutableArrayRef<OpOperand> yields = getCarriedYields(body);
  SmallVector<Value> operands = current->getOperands().drop_back(yields.size());
  SmallVector<std::pair<Tensor, const Tensor *>> moves;
  for (auto [position, yield] : llvm::enumerate(yields)) {
    Value value = yield.get();
    if (!isTensor(value)) {
      operands.push_back(value);
    } else if (hasHome[position]) {
      Tensor tensor = read(value);
      if (tensor.place == homes[position].place)
        continue;
      bool isInHome =
          llvm::any_of(tensor.getStorage().candidates, [&](Storage *storage) {
            return homeStorages.contains(storage);
          });
      moves.emplace_back(isInHome ? duplicate(value.getType(), tensor) : tensor,
                         &homes[position]);
    } else if (!isInvariant[position]) {
      operands.push_back(takeOwned(value.getType(), read(value)));
    }
  }
  for (auto &[tensor, home] : moves)
    deliver(tensor, home->buffer, home->getStorage().lastUse);
  rewriter.modifyOpInPlace(current, [&] { current->setOperands(operands); });
  close(body);
  body.eraseArguments(isTensor);
}

void Bufferizer::convertLoop(Operation *op) {
  SmallVector<Block *, 2> bodies;
  for (Region &region : op->getRegions())
    bodies.push_back(&region.front());
  size_t numInits = getCarriedArguments(*bodies.front()).size();
  size_t firstInit = op->getNumOperands() - numInits;
  size_t numCarried = std::max<size_t>(numInits, op->getNumResults());

  // A tensor that keeps its shape stays in one buffer, its home, which the loop
  // need not carry. Any other is carried in a buffer that the loop owns.
  BitVector isInvariant(numCarried), hasHome(numCarried);
  BitVector writes(op->getNumOperands());
  for (auto [position, result] :
       llvm::enumerate(op->getResults().take_front(numInits))) {
    if (!isTensor(result) ||
        result.getType() != op->getOperand(firstInit + position).getType())
      continue;
    size_t at = position;
    isInvariant[at] = llvm::all_of(bodies, [&](Block *body) {
      return getCarriedYields(*body)[at].get() ==
             getCarriedArguments(*body)[at];
    });
    writes[firstInit + at] = hasHome[at] =
        !isInvariant[at] &&
        (cast<TensorType>(result.getType()).hasStaticShape() ||
         llvm::all_of(bodies,
                      [&](Block *body) { return uses.keepsShape(*body, at); }));
  }
  Tensors tensors = prepare(op, writes);
  ArrayRef<Tensor> inits = ArrayRef(tensors).drop_front(firstInit);
  for (unsigned position : isInvariant.set_bits())
    for (Storage *storage : inits[position].getStorage().candidates)
      storage->lastUse = std::max(storage->lastUse, uses.getEnd(op));

  auto isDropped = [&](size_t position) {
    return isInvariant[position] || hasHome[position];
  };
  SmallVector<Value> operands = op->getOperands().take_front(firstInit);
  for (auto [position, init] :
       llvm::enumerate(op->getOperands().drop_front(firstInit)))
    if (!isDropped(position))
      operands.push_back(
          isTensor(init) ? takeOwned(init.getType(), inits[position]) : init);
  for (Block *body : bodies)
    convertLoopBody(*body, inits, isInvariant, hasHome);

  SmallVector<Type> types;
  for (auto [position, result] : llvm::enumerate(op->getResults()))
    types.push_back(isDropped(position) ? nullptr
                    : isTensor(result)  ? getPlainType(result.getType())
                                        : result.getType());
  auto made = rebuild(op, operands, types)->result_begin();
  for (auto [position, result] : llvm::enumerate(op->getResults())) {
    if (isDropped(position))
      define(result, inits[position]);
    else if (Value buffer = *made++; isTensor(result))
      define(result, own(buffer, memrefs().getSizes(buffer)));
  }
}

void Bufferizer::convertForall(scf::ForallOp op) {
  size_t firstInit = op->getNumOperands() - op.getNumResults();
  Tensors tensors = prepare(
      op, BitVector(op->getNumOperands()).set(firstInit, op->getNumOperands()));
  ArrayRef<Tensor> inits = ArrayRef(tensors).drop_front(firstInit);
  Block &body = *op.getBody();
  {
    llvm::SaveAndRestore inLoop(writer, &body);
    for (auto [shared, init] : llvm::zip(op.getRegionIterArgs(), inits)) {
      Tensor home = borrow(init.buffer, &body);
      home.sizes = init.sizes;
      home.getStorage().shared = shared;
      memory.bind(shared, home);
    }
    convertBody(body);

    SmallVector<std::pair<Value, Value>> copies;
    for (auto insert : op.getTerminator()
                           .getRegion()
                           .getOps<tensor::ParallelInsertSliceOp>()) {
      retire(insert);
      Tensor home = memory.lookUp(insert.getDest());
      Tensor source = read(insert.getSource());
      if (source.isUndefined || source.place == memory.getSlice(home, insert))
        continue;
      if (llvm::any_of(source.getStorage().candidates, [&](Storage *storage) {
            return storage->shared && storage->shared.getParentBlock() == &body;
          }))
        source = duplicate(insert.getSourceType(), source);
      copies.emplace_back(
          source.buffer,
          memrefs().slice(home.buffer, insert, insert.getDroppedDims()));
    }
    for (auto [from, to] : copies)
      memrefs().copy(from, to);
    close(body);
    body.eraseArguments(isTensor);
  }
  rebuild(op, op->getOperands().take_front(firstInit),
          SmallVector<Type>(op.getNumResults()));
  for (auto [result, init] : llvm::zip(op.getResults(), inits))
    define(result, init);
}

} // namespace tenon::bufferize
