#include "tenon/transform_ops/loops/vectorize/Lanes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

using namespace mlir;

namespace tenon {

Value createSplat(ImplicitLocOpBuilder &b, Value scalar, Shape shape) {
  return b.createOrFold<vector::BroadcastOp>(
      VectorType::get(shape, scalar.getType()), scalar);
}

Value intersectMasks(ImplicitLocOpBuilder &b, Value first, Value second) {
  if (!first || !second)
    return first ? first : second;
  return b.createOrFold<arith::SelectOp>(first, second,
                                         createNumber(b, first.getType(), 0));
}

Value createAnyLane(ImplicitLocOpBuilder &b, Value mask) {
  auto type = cast<VectorType>(mask.getType());
  if (type.getNumElements() == 1)
    return b.createOrFold<vector::ExtractOp>(
        mask, SmallVector<int64_t>(type.getRank(), 0));
  Value flat = b.createOrFold<vector::ShapeCastOp>(
      withShape(type, type.getNumElements()), mask);
  return vector::ReductionOp::create(b, vector::CombiningKind::OR, flat);
}

Values createIf(ImplicitLocOpBuilder &b, Value condition, ValueRange otherwise,
                function_ref<Values()> build) {
  if (!condition || matchPattern(condition, m_One()))
    return build();
  if (matchPattern(condition, m_Zero()))
    return otherwise;
  auto branch = scf::IfOp::create(b, otherwise.getTypes(), condition,
                                  /*addThenBlock=*/true,
                                  /*addElseBlock=*/!otherwise.empty());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, build());
  if (!otherwise.empty()) {
    b.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(b, otherwise);
  }
  return ValueRange(branch.getResults());
}

Operation *createLoop(ImplicitLocOpBuilder &b, Value lower, Value upper,
                      Value step, ValueRange inits, BodyBuilder build) {
  auto loop =
      scf::ForOp::create(b, lower, upper, step, inits,
                         [](OpBuilder &, Location, Value, ValueRange) {});
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(b,
                       build(loop.getInductionVar(), loop.getRegionIterArgs()));
  return loop;
}

Values createLaneLoop(ImplicitLocOpBuilder &b, int64_t laneCount,
                      ValueRange inits, BodyBuilder build) {
  Value zero = arith::ConstantIndexOp::create(b, 0);
  Value one = arith::ConstantIndexOp::create(b, 1);
  Value end = arith::ConstantIndexOp::create(b, laneCount);
  return ValueRange(createLoop(b, zero, end, one, inits, build)->getResults());
}

Lanes Lanes::along(Value first, size_t dim, int64_t stride) {
  Lanes lanes = uniform(first);
  lanes.strides.resize(dim);
  lanes.strides.push_back(stride);
  return lanes;
}

bool Lanes::isUniform() const {
  return first && size_t(llvm::count(strides, 0)) == strides.size();
}

Type Lanes::getElementType() const {
  return first ? first.getType() : getElementTypeOrSelf(vector);
}

static uint64_t dot(const Lanes &lanes, ArrayRef<int64_t> position) {
  uint64_t sum = 0;
  for (auto [dim, index] : llvm::enumerate(position))
    sum += uint64_t(lanes.getStride(dim)) * index;
  return sum;
}

Value Lanes::toVector(ImplicitLocOpBuilder &b, Shape shape) const {
  auto type = VectorType::get(shape, getElementType());
  if (vector) {
    if (vector.getType() == type)
      return vector;
    SmallVector<int64_t> padded(cast<VectorType>(vector.getType()).getShape());
    padded.resize(shape.size(), 1);
    return b.createOrFold<vector::BroadcastOp>(
        type, vector::ShapeCastOp::create(b, withShape(type, padded), vector));
  }
  Value splat = createSplat(b, first, shape);
  if (isUniform())
    return splat;
  SmallVector<APInt> offsets;
  SmallVector<int64_t> basis = computeStrides(shape);
  for (int64_t lane : llvm::seq(type.getNumElements()))
    offsets.push_back(
        wrapTo(first.getType(), dot(*this, delinearize(lane, basis))));
  return b.createOrFold<arith::AddIOp>(
      splat,
      arith::ConstantOp::create(b, DenseElementsAttr::get(type, offsets)));
}

int64_t Piece::count(Shape shape, int64_t maxLength) {
  uint64_t count = llvm::divideCeil(shape.back(), maxLength);
  for (int64_t size : shape.drop_back())
    count = llvm::SaturatingMultiply<uint64_t>(count, size);
  return std::min<uint64_t>(count, INT64_MAX);
}

std::vector<Piece> Piece::cover(Shape shape, int64_t maxLength) {
  std::vector<Piece> pieces;
  SmallVector<int64_t> basis = computeStrides(shape.drop_back());
  for (int64_t row : llvm::seq(count(shape, INT64_MAX))) {
    for (int64_t offset = 0; offset < shape.back();) {
      int64_t length = std::min(maxLength, shape.back() - offset);
      pieces.push_back(
          {llvm::to_vector<2>(delinearize(row, basis)), offset, length});
      offset += length;
    }
  }
  return pieces;
}

Value Piece::extract(ImplicitLocOpBuilder &b, Value vector) const {
  if (!row.empty())
    vector = b.createOrFold<vector::ExtractOp>(vector, ArrayRef(row));
  if (cast<VectorType>(vector.getType()).getNumElements() == length)
    return vector;
  return b.createOrFold<vector::ExtractStridedSliceOp>(vector, Shape(offset),
                                                       Shape(length), Shape{1});
}

Lanes Piece::extract(ImplicitLocOpBuilder &b, const Lanes &lanes,
                     Shape shape) const {
  if (lanes.vector) {
    size_t rank = cast<VectorType>(lanes.vector.getType()).getRank();
    if (rank == shape.size())
      return Lanes::varying(extract(b, lanes.vector));
    return Lanes::uniform(b.createOrFold<vector::ExtractOp>(
        lanes.vector, ArrayRef(row).take_front(rank)));
  }
  SmallVector<int64_t, 2> start = row;
  start.push_back(offset);
  Value first = lanes.first;
  if (uint64_t distance = dot(lanes, start))
    first = b.createOrFold<arith::AddIOp>(
        first, createNumber(b, first.getType(), distance));
  return Lanes::along(first, 0, length > 1 ? lanes.getStride(row.size()) : 0);
}

Value joinPieces(ImplicitLocOpBuilder &b, VectorType type, int64_t maxLength,
                 function_ref<Value(const Piece &)> build) {
  int64_t rowLength = type.getShape().back();
  Value whole, row;
  for (const Piece &piece : Piece::cover(type.getShape(), maxLength)) {
    if (piece.length == rowLength) {
      row = build(piece);
    } else {
      if (piece.offset == 0)
        row = createNumber(b, withShape(type, rowLength), 0);
      row = vector::InsertStridedSliceOp::create(b, build(piece), row,
                                                 Shape(piece.offset), Shape{1});
    }
    if (piece.offset + piece.length < rowLength)
      continue;
    if (piece.row.empty())
      return row;
    if (!whole)
      whole = createNumber(b, type, 0);
    whole = vector::InsertOp::create(b, row, whole, ArrayRef(piece.row));
  }
  return whole;
}

} // namespace tenon
