#include "tenon/transform_ops/cpu/lowering/tensors/Storage.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tenon::bufferize {

/// Past this many live tensors in a storage, or later reads of one that all
/// spare a place, the place counts as needed.
constexpr size_t maxQuestions = 256;

bool Place::isWithin(const Place *outer) const {
  const Place *place = this;
  while (place && place != outer)
    place = place->parent;
  return place;
}

static bool areApart(const Place *left, const Place *right) {
  if (left->parentShapeId != right->parentShapeId)
    return false;
  auto endsBefore = [](const Place *first, const Place *second, size_t dim) {
    auto start = getConstantIntValue(first->offsets[dim]);
    auto size = getConstantIntValue(first->sizes[dim]);
    auto next = getConstantIntValue(second->offsets[dim]);
    return start && size && next && *start >= 0 && *next >= *start &&
           *size <= *next - *start && isOneInteger(first->strides[dim]) &&
           isOneInteger(second->strides[dim]);
  };
  size_t rank = std::min(left->offsets.size(), right->offsets.size());
  return llvm::any_of(llvm::seq(rank), [&](size_t dim) {
    return endsBefore(left, right, dim) || endsBefore(right, left, dim);
  });
}

bool mayOverlap(const Place *left, const Place *right) {
  if (!left || !right)
    return false;
  if (left->storage != right->storage)
    return llvm::any_of(left->storage->candidates, [&](Storage *candidate) {
      return llvm::is_contained(right->storage->candidates, candidate);
    });
  SmallVector<const Place *> lefts, rights;
  for (; left; left = left->parent)
    lefts.push_back(left);
  for (; right; right = right->parent)
    rights.push_back(right);
  for (auto [one, other] :
       llvm::zip(llvm::reverse(lefts), llvm::reverse(rights)))
    if (one != other)
      return !areApart(one, other);
  return true;
}

Storage &Memory::addStorage(Time now) {
  Storage &storage = storages.emplace_back();
  storage.whole.storage = &storage;
  storage.candidates = {&storage};
  storage.bornAt = storage.lastUse = now;
  return storage;
}

Storage &Memory::addChoice(Time now, ArrayRef<Storage *> parts) {
  Storage &choice = addStorage(now);
  choice.candidates.clear();
  for (Storage *part : parts)
    for (Storage *candidate : part->candidates)
      if (!llvm::is_contained(choice.candidates, candidate))
        choice.candidates.push_back(candidate);
  return choice;
}

static Sizes foldConstants(ArrayRef<OpFoldResult> values,
                           MLIRContext *context) {
  return llvm::map_to_vector<4>(values, [&](OpFoldResult value) {
    std::optional<int64_t> constant = getConstantIntValue(value);
    return constant ? getAsIndexOpFoldResult(context, *constant) : value;
  });
}

Place *Memory::getSlice(const Tensor &tensor,
                        OffsetSizeAndStrideOpInterface slice) {
  MLIRContext *context = slice.getContext();
  Place part{tensor.place->storage,
             tensor.place,
             tensor.shapeId,
             foldConstants(slice.getMixedOffsets(), context),
             foldConstants(slice.getMixedSizes(), context),
             foldConstants(slice.getMixedStrides(), context)};
  if (llvm::all_of(part.offsets, isZeroInteger) &&
      llvm::all_of(part.strides, isOneInteger) &&
      part.sizes == foldConstants(tensor.sizes, context))
    return tensor.place;
  std::vector<const void *> key{tensor.place, tensor.shapeId};
  for (OpFoldResult value :
       llvm::concat<OpFoldResult>(part.offsets, part.sizes, part.strides))
    key.push_back(value.getOpaqueValue());
  return &slices.try_emplace(std::move(key), std::move(part)).first->second;
}

void Memory::bind(Value value, Tensor tensor) {
  const TensorUses::Uses &known = uses.getUses(value);
  if (tensor.place)
    for (Storage *storage : tensor.getStorage().candidates) {
      storage->lastUse = std::max(storage->lastUse, known.last);
      if (storage->writer && !tensor.isUndefined && !known.reads.empty())
        storage->holders.emplace_back(value, &known);
    }
  tensors[value] = std::move(tensor);
}

bool Memory::needs(Value holder, Place *place, Time now) {
  const Tensor &tensor = lookUp(holder);
  if (!mayOverlap(tensor.place, place))
    return false;
  ArrayRef<TensorUses::Read> reads = uses.getUses(holder).reads;
  for (size_t asked = 0; asked < maxQuestions; ++asked) {
    const auto *read = llvm::partition_point(
        reads, [&](const TensorUses::Read &read) { return read.time <= now; });
    if (read == reads.end())
      return false;
    const auto *range = llvm::find_if(skipped, [&](auto range) {
      return range.first < read->time && read->time <= range.second;
    });
    if (range != skipped.end()) {
      now = range->second;
      continue;
    }
    // An insertion doesn't need the part that it replaces.
    Operation *user = read->operand->getOwner();
    auto insert = dyn_cast<tensor::InsertSliceOp>(user);
    auto extract = dyn_cast<tensor::ExtractSliceOp>(user);
    bool spares =
        insert ? insert.getSource() != holder &&
                     place->isWithin(getSlice(tensor, insert))
               : extract && !mayOverlap(getSlice(tensor, extract), place);
    if (!spares)
      return true;
    now = read->time;
  }
  return true;
}

/// Whether this iteration of a parallel loop is the one that inserts `place`.
bool Memory::isOwnPart(Place *place) {
  Value shared = place->storage->shared;
  return llvm::any_of(shared.getUsers(), [&](Operation *user) {
    auto insert = dyn_cast<tensor::ParallelInsertSliceOp>(user);
    return insert && insert.getDest() == shared &&
           place->isWithin(getSlice(lookUp(shared), insert));
  });
}

std::optional<SmallVector<Value>> Memory::findVictims(Place *place, Time now,
                                                      Block *writer) {
  Storage &storage = *place->storage;
  if (storage.writer != writer || (storage.shared && !isOwnPart(place)))
    return std::nullopt;
  llvm::erase_if(storage.holders, [&](auto holder) {
    return holder.second->reads.back().time <= now;
  });
  if (storage.holders.size() > maxQuestions) {
    storage.writer = nullptr;
    return std::nullopt;
  }
  SmallVector<Value> victims;
  for (Value holder : llvm::make_first_range(storage.holders))
    if (needs(holder, place, now))
      victims.push_back(holder);
  return victims;
}

} // namespace tenon::bufferize
