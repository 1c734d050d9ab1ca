#include "tenon/transform_ops/cpu/kernels/Lanes.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"

using namespace mlir;

namespace tenon::cpu {

Lanes::Lanes(OpBuilder &builder, Location location, IndexSpace &space,
             int64_t lanes, AffineExpr count)
    : Lanes(space) {
  if (lanes == 1 || getStatic(count) == 1)
    return;
  width = lanes;
  active = count;
  bool isStatic = isa<AffineConstantExpr>(count);
  variable = space.addVariable(isStatic ? count : space.constant(width));
  for (int64_t lane : llvm::seq<int64_t>(1, width))
    picks.push_back(
        space.buildMin(builder, location, space.constant(lane), count - 1));
  VectorType type = getType(builder.getI1Type());
  if (!isStatic)
    mask = vector::CreateMaskOp::create(
        builder, location, type, space.buildValue(builder, location, count));
  else if (int64_t some = getStatic(count); some < width)
    mask =
        vector::ConstantMaskOp::create(builder, location, type, ArrayRef(some));
}

/// Whether a vector of the elements has the layout that they have in memory.
static bool hasWholeBytes(Value tensor) {
  Type element = getElementTypeOrSelf(tensor);
  return element.isIndex() ||
         llvm::is_contained({8u, 16u, 32u, 64u},
                            element.getIntOrFloatBitWidth());
}

bool LaneMover::isContiguous(const Access &access, const Lanes &lanes) const {
  return hasWholeBytes(access.tensor) &&
         space.getSlope(access.indices.back(), lanes.variable) == 1 &&
         !dependsOn(ArrayRef(access.indices).drop_back(), lanes.variable);
}

/// Whether the lanes that are not active are inside the tensor too, as they are
/// in a padded panel.
bool LaneMover::hasRoom(const Access &access, const Lanes &lanes) const {
  AffineExpr start = lanes.pick(access.indices.back(), 0, space)[0];
  int64_t size = cast<ShapedType>(access.tensor.getType()).getShape().back();
  return size > 0 && (space.getRange(start).max + lanes.width <= size ||
                      (size % lanes.width == 0 &&
                       space.getDivisor(start) % lanes.width == 0));
}

bool LaneMover::canTranspose(const Access &access, const Lanes &lanes) const {
  return lanes.width >= 4 && llvm::isPowerOf2_64(lanes.width) &&
         dependsOn(access.indices, lanes.variable) &&
         !dependsOn(access.indices.back(), lanes.variable) &&
         hasWholeBytes(access.tensor);
}

SmallVector<Value> LaneMover::buildIndices(const Indices &indices) {
  return llvm::map_to_vector(indices, [&](AffineExpr index) {
    return space.buildValue(builder, location, index);
  });
}

Value LaneMover::extractLane(Value value, int64_t lane, const Lanes &lanes) {
  if (!isa<VectorType>(value.getType()))
    return value;
  return vector::ExtractOp::create(
      builder, location, value,
      space.build(builder, location, lanes.picks[lane]));
}

Value LaneMover::assemble(const Lanes &lanes,
                          function_ref<Value(int64_t)> buildLane) {
  SmallVector<Value> elements;
  for (auto [lane, pick] : llvm::enumerate(lanes.picks))
    elements.push_back(lane && pick == lanes.picks[lane - 1] ? elements.back()
                                                             : buildLane(lane));
  return vector::FromElementsOp::create(
      builder, location, lanes.getType(elements[0].getType()), elements);
}

Value LaneMover::loadVector(Value tensor, const Indices &start, int64_t width,
                            Value mask) {
  Type element = getElementTypeOrSelf(tensor);
  SmallVector<Value> indices = buildIndices(start);
  Value padding =
      arith::ConstantOp::create(builder, location, getHarmlessValue(element));
  return vector::TransferReadOp::create(
      builder, location, VectorType::get(width, element), tensor, indices,
      AffineMapAttr::get(AffineMap::getMinorIdentityMap(start.size(), 1,
                                                        builder.getContext())),
      padding, mask, builder.getBoolArrayAttr(!mask));
}

Value LaneMover::load(const Access &access, const Lanes &lanes) {
  auto loadLane = [&](int64_t lane) -> Value {
    return tensor::ExtractOp::create(
        builder, location, access.tensor,
        buildIndices(lanes.pick(access.indices, lane, space)));
  };
  if (!dependsOn(access.indices, lanes.variable))
    return loadLane(0);
  if (!isContiguous(access, lanes))
    return assemble(lanes, loadLane);
  Indices start = lanes.pick(access.indices, 0, space);
  return loadVector(access.tensor, start, lanes.width,
                    hasRoom(access, lanes) ? nullptr : lanes.mask);
}

std::array<Value, 4> LaneMover::loadTransposed(const Access &access,
                                               const Lanes &lanes) {
  // Squares of four by four lie side by side, and are transposed at once.
  int64_t width = lanes.width;
  std::array<Value, 4> rows;
  for (int64_t row : llvm::seq(4)) {
    SmallVector<Value> parts;
    for (int64_t lane = row; lane < width; lane += 4)
      parts.push_back(loadVector(
          access.tensor, lanes.pick(access.indices, lane, space), 4, nullptr));
    for (size_t next = 0; next + 1 < parts.size(); next += 2) {
      int64_t half = cast<VectorType>(parts[next].getType()).getDimSize(0);
      parts.push_back(vector::ShuffleOp::create(
          builder, location, parts[next], parts[next + 1],
          llvm::to_vector(llvm::seq(2 * half))));
    }
    rows[row] = parts.back();
  }
  auto mix = [&](Value first, Value second, std::array<int64_t, 4> pattern) {
    SmallVector<int64_t> mask;
    for (int64_t lane : llvm::seq(width)) {
      int64_t from = pattern[lane % 4];
      mask.push_back(lane / 4 * 4 + from % 4 + from / 4 * width);
    }
    return vector::ShuffleOp::create(builder, location, first, second, mask);
  };
  std::array<Value, 4> columns;
  for (int64_t half : {0, 2}) {
    std::array<int64_t, 4> zip{half, half + 4, half + 1, half + 5};
    Value upper = mix(rows[0], rows[1], zip);
    Value lower = mix(rows[2], rows[3], zip);
    columns[half] = mix(upper, lower, {0, 1, 4, 5});
    columns[half + 1] = mix(upper, lower, {2, 3, 6, 7});
  }
  return columns;
}

Value LaneMover::store(Value value, const Access &access, const Lanes &lanes,
                       bool mayOverrun) {
  Value tensor = access.tensor;
  int64_t count = getStatic(lanes.active);
  if (lanes.width == 1 || !isContiguous(access, lanes)) {
    for (int64_t lane : llvm::seq(count > 0 ? count : lanes.width)) {
      Value element = extractLane(value, lane, lanes);
      tensor = tensor::InsertOp::create(
          builder, location, element, tensor,
          buildIndices(lanes.pick(access.indices, lane, space)));
    }
    return tensor;
  }
  // Masked stores are slow on some processors.
  if (mayOverrun && hasRoom(access, lanes))
    count = lanes.width;
  if (count > 0 && count < lanes.width)
    value = vector::ExtractStridedSliceOp::create(builder, location, value, 0,
                                                  count, 1);
  return vector::TransferWriteOp::create(
             builder, location, value, tensor,
             buildIndices(lanes.pick(access.indices, 0, space)),
             AffineMapAttr::get(AffineMap::getMinorIdentityMap(
                 access.indices.size(), 1, builder.getContext())),
             count > 0 ? nullptr : lanes.mask,
             builder.getBoolArrayAttr(count > 0))
      .getResult();
}

} // namespace tenon::cpu
