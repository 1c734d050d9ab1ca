#include "tenon/transform_ops/loops/vectorize/VectorAccess.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tenon {

/// Up to this stride, one wide load and a shuffle replace a gather.
constexpr int64_t maxShuffledStride = 4;
/// Longer rows that go lane by lane do so in a loop.
constexpr int64_t maxUnrolledLanes = 16;

AccessHints AccessHints::of(Operation *op) {
  auto alignment = op->getAttrOfType<IntegerAttr>("alignment");
  auto nontemporal = op->getAttrOfType<BoolAttr>("nontemporal");
  return {alignment ? alignment.getValue().getZExtValue() : 0,
          nontemporal && nontemporal.getValue()};
}

bool isPackedElementType(Type type) {
  if (!type.isIntOrFloat())
    return type.isIndex();
  unsigned width = type.getIntOrFloatBitWidth();
  return width >= 8 && llvm::isPowerOf2_32(width);
}

Value createDim(ImplicitLocOpBuilder &b, Value buffer, unsigned dim) {
  auto type = cast<ShapedType>(buffer.getType());
  if (!type.isDynamicDim(dim))
    return arith::ConstantIndexOp::create(b, type.getDimSize(dim));
  if (isa<TensorType>(type))
    return tensor::DimOp::create(b, buffer, dim);
  return memref::DimOp::create(b, buffer, dim);
}

Value createLoadIf(ImplicitLocOpBuilder &b, Value condition, Value buffer,
                   ValueRange indices, Value otherwise, AccessHints hints) {
  auto load = [&]() -> Values {
    if (isa<TensorType>(buffer.getType()))
      return {tensor::ExtractOp::create(b, buffer, indices)};
    return {hints.put(memref::LoadOp::create(b, buffer, indices))};
  };
  return createIf(b, condition, otherwise, load).front();
}

Value createStoreIf(ImplicitLocOpBuilder &b, Value condition, Value buffer,
                    ValueRange indices, Value element, AccessHints hints) {
  if (isa<TensorType>(buffer.getType())) {
    auto insert = [&]() -> Values {
      return {tensor::InsertOp::create(b, element, buffer, indices)};
    };
    return createIf(b, condition, buffer, insert).front();
  }
  createIf(b, condition, {}, [&] {
    hints.put(memref::StoreOp::create(b, element, buffer, indices));
    return Values();
  });
  return buffer;
}

namespace {

/// The accesses of one piece.
class Row {
public:
  Row(ImplicitLocOpBuilder &b, const VectorAccess &access, const Piece &piece);

  Value load(Value passThrough);
  Value store(Value vector, Value destination);

private:
  using LaneBuilder = function_ref<Value(OpFoldResult lane, Value isEnabled,
                                         ValueRange indices, Value carried)>;

  bool movesAlongPackedDim() const;
  SmallVector<Value> getIndices(Value last) const;
  Value getLowestIndex();
  SmallVector<int64_t> getPlaces() const;
  Value spread(Value vector, Value filler);
  Value loadSpan(Value passThrough);
  Value forEachLane(Value init, LaneBuilder build);

  ImplicitLocOpBuilder &b;
  Value buffer, mask;
  VectorType type;
  int64_t length;
  SmallVector<Lanes> subscripts;
  /// That of the last subscript; 0 if it is not linear.
  int64_t stride = 0;
  /// For an access to one lane, and for one that starts at the lowest lane.
  AccessHints laneHints, spanHints;
};

} // namespace

Row::Row(ImplicitLocOpBuilder &b, const VectorAccess &access,
         const Piece &piece)
    : b(b), buffer(access.buffer),
      type(VectorType::get(piece.length, getElementTypeOrSelf(buffer))),
      length(piece.length) {
  for (const Lanes &subscript : access.subscripts)
    subscripts.push_back(piece.extract(b, subscript, access.shape));
  if (!subscripts.empty())
    stride = subscripts.back().getStride(0);
  if (access.mask)
    mask = piece.extract(b, access.mask);
  for (unsigned dim : access.checkedDims) {
    // As an unsigned value, a negative index is too large as well.
    const Lanes &index = subscripts[dim];
    Value size = createDim(b, buffer, dim);
    auto isBelow = [&](Value left, Value right) {
      return b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult, left,
                                           right);
    };
    Value inside =
        index.isUniform()
            ? createSplat(b, isBelow(index.first, size), length)
            : isBelow(index.toVector(b, length), createSplat(b, size, length));
    if (!matchPattern(inside, m_One()))
      mask = intersectMasks(b, inside, mask);
  }
  if (mask && matchPattern(mask, m_One()))
    mask = nullptr;

  laneHints = spanHints = access.hints;
  uint64_t given = access.hints.alignment;
  if (!given || !isPackedElementType(type.getElementType()))
    return;
  uint64_t bytes =
      type.getElementType().isIndex() ? 8 : type.getElementTypeBitWidth() / 8;
  uint64_t ofAnyElement = std::min(given, bytes);
  if (access.alignsEachLane) {
    spanHints.alignment = mask ? ofAnyElement : given;
    return;
  }
  laneHints.alignment = ofAnyElement;
  bool isFirstRow = size_t(llvm::count(piece.row, 0)) == piece.row.size();
  spanHints.alignment =
      isFirstRow ? llvm::MinAlign(given, piece.offset * bytes) : ofAnyElement;
}

bool Row::movesAlongPackedDim() const {
  auto memref = dyn_cast<MemRefType>(buffer.getType());
  return memref && !subscripts.empty() && memref.isLastDimUnitStride() &&
         isPackedElementType(type.getElementType()) &&
         llvm::all_of(ArrayRef(subscripts).drop_back(),
                      std::mem_fn(&Lanes::isUniform));
}

SmallVector<Value> Row::getIndices(Value last) const {
  SmallVector<Value> indices;
  for (const Lanes &subscript : subscripts)
    indices.push_back(subscript.first);
  if (last)
    indices.back() = last;
  return indices;
}

Value Row::getLowestIndex() {
  Value first = subscripts.back().first;
  if (stride > 0)
    return first;
  return b.createOrFold<arith::AddIOp>(
      first, arith::ConstantIndexOp::create(b, stride * (length - 1)));
}

/// Each lane's distance from the lowest element that the row touches.
SmallVector<int64_t> Row::getPlaces() const {
  SmallVector<int64_t> places;
  for (int64_t lane : llvm::seq(length))
    places.push_back(stride * (stride > 0 ? lane : lane - (length - 1)));
  return places;
}

/// Moves each lane to its place. The gaps take a lane of `filler`.
Value Row::spread(Value vector, Value filler) {
  if (stride == 1)
    return vector;
  SmallVector<int64_t> lanes(std::abs(stride) * (length - 1) + 1, length);
  for (auto [lane, place] : llvm::enumerate(getPlaces()))
    lanes[place] = lane;
  return vector::ShuffleOp::create(b, vector, filler, lanes);
}

/// Without a mask, the gaps lie between elements that are in bounds.
Value Row::loadSpan(Value passThrough) {
  SmallVector<Value> indices = getIndices(getLowestIndex());
  VectorType spanType = withShape(type, std::abs(stride) * (length - 1) + 1);
  Value span;
  if (mask) {
    Value none = stride == 1 ? mask : createNumber(b, mask.getType(), 0);
    Value spanMask = spread(mask, none);
    span = spanHints.put(
        vector::MaskedLoadOp::create(b, spanType, buffer, indices, spanMask,
                                     spread(passThrough, passThrough)));
  } else {
    span = spanHints.put(vector::LoadOp::create(b, spanType, buffer, indices));
  }
  if (stride == 1)
    return span;
  return vector::ShuffleOp::create(b, span, span, getPlaces());
}

/// Threads `init`, which may be null, through `build` for each lane.
Value Row::forEachLane(Value init, LaneBuilder build) {
  auto buildLane = [&](Value index, Value carried) {
    OpFoldResult lane = getAsOpFoldResult(index);
    SmallVector<Value> indices;
    for (const Lanes &subscript : subscripts) {
      if (subscript.vector) {
        indices.push_back(vector::ExtractOp::create(b, subscript.vector, lane));
      } else if (int64_t step = subscript.getStride(0)) {
        Value distance = b.createOrFold<arith::MulIOp>(
            index, arith::ConstantIndexOp::create(b, step));
        indices.push_back(
            b.createOrFold<arith::AddIOp>(subscript.first, distance));
      } else {
        indices.push_back(subscript.first);
      }
    }
    Value isEnabled =
        mask ? b.createOrFold<vector::ExtractOp>(mask, lane) : nullptr;
    return build(lane, isEnabled, indices, carried);
  };
  if (length <= maxUnrolledLanes) {
    for (int64_t lane : llvm::seq(length))
      init = buildLane(arith::ConstantIndexOp::create(b, lane), init);
    return init;
  }
  Values results = createLaneLoop(
      b, length, ValueRange(&init, bool(init)),
      [&](Value lane, ValueRange carried) {
        return Values(carried.size(),
                      buildLane(lane, init ? carried.front() : init));
      });
  return init ? results.front() : init;
}

Value Row::load(Value passThrough) {
  if (!passThrough && mask)
    passThrough = createNumber(b, type, 0);
  if (mask && matchPattern(mask, m_Zero()))
    return passThrough;
  auto getFallback = [&](OpFoldResult lane) -> Value {
    return mask ? b.createOrFold<vector::ExtractOp>(passThrough, lane)
                : nullptr;
  };

  if (llvm::all_of(subscripts, std::mem_fn(&Lanes::isUniform))) {
    Value isNeeded = mask ? createAnyLane(b, mask) : nullptr;
    Value element = createLoadIf(b, isNeeded, buffer, getIndices(nullptr),
                                 getFallback(b.getIndexAttr(0)), laneHints);
    Value splat = createSplat(b, element, length);
    if (!mask || length == 1)
      return splat;
    return arith::SelectOp::create(b, mask, splat, passThrough);
  }
  if (movesAlongPackedDim() && stride && stride >= -maxShuffledStride &&
      stride <= maxShuffledStride)
    return loadSpan(passThrough);

  if (!passThrough)
    passThrough = createNumber(b, type, 0);
  if (movesAlongPackedDim()) {
    SmallVector<Value> indices =
        getIndices(arith::ConstantIndexOp::create(b, 0));
    Value offsets = subscripts.back().toVector(b, length);
    return laneHints.put(vector::GatherOp::create(
        b, type, buffer, indices, offsets,
        mask ? mask : createNumber(b, type.clone(b.getI1Type()), 1),
        passThrough));
  }
  return forEachLane(passThrough, [&](OpFoldResult lane, Value isEnabled,
                                      ValueRange indices, Value vector) {
    Value element = createLoadIf(b, isEnabled, buffer, indices,
                                 getFallback(lane), laneHints);
    return vector::InsertOp::create(b, element, vector, lane).getResult();
  });
}

Value Row::store(Value vector, Value destination) {
  if (mask && matchPattern(mask, m_Zero()))
    return destination;
  if (movesAlongPackedDim() && (stride == 1 || stride == -1)) {
    SmallVector<Value> indices = getIndices(getLowestIndex());
    Value ordered = spread(vector, vector);
    if (mask)
      spanHints.put(vector::MaskedStoreOp::create(b, buffer, indices,
                                                  spread(mask, mask), ordered));
    else
      spanHints.put(vector::StoreOp::create(b, ordered, buffer, indices));
    return destination;
  }
  bool isTensor = isa<TensorType>(buffer.getType());
  Value updated = forEachLane(
      isTensor ? destination : nullptr,
      [&](OpFoldResult lane, Value isEnabled, ValueRange indices, Value last) {
        return createStoreIf(b, isEnabled, isTensor ? last : buffer, indices,
                             vector::ExtractOp::create(b, vector, lane),
                             laneHints);
      });
  return isTensor ? updated : buffer;
}

Value VectorAccess::createLoads(ImplicitLocOpBuilder &b,
                                Value passThrough) const {
  auto type = VectorType::get(shape, getElementTypeOrSelf(buffer));
  return joinPieces(b, type, maxPieceLength, [&](const Piece &piece) {
    return Row(b, *this, piece)
        .load(passThrough ? piece.extract(b, passThrough) : nullptr);
  });
}

Value VectorAccess::createStores(ImplicitLocOpBuilder &b, Value vector) const {
  Value destination = buffer;
  for (const Piece &piece : Piece::cover(shape, maxPieceLength))
    destination =
        Row(b, *this, piece).store(piece.extract(b, vector), destination);
  return destination;
}

} // namespace tenon
