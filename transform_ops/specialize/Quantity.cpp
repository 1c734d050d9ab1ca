#include "tenon/transform_ops/specialize/Quantity.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tenon {

std::optional<Quantity> Quantity::findSize(Value scalar) {
  Operation *op = scalar.getDefiningOp();
  if (!isa_and_present<tensor::DimOp, memref::DimOp>(op))
    return std::nullopt;
  auto type = cast<ShapedType>(op->getOperand(0).getType());
  std::optional<int64_t> position = getConstantIntValue(op->getOperand(1));
  if (!position || !type.hasRank() || *position < 0 ||
      *position >= type.getRank() || !type.isDynamicDim(*position))
    return std::nullopt;
  return Quantity{op->getOperand(0), position};
}

Type Quantity::getType() const {
  return dimension ? IndexType::get(value.getContext()) : value.getType();
}

Value Quantity::read(OpBuilder &builder, Location location) const {
  if (!dimension)
    return value;
  if (isa<TensorType>(value.getType()))
    return tensor::DimOp::create(builder, location, value, *dimension);
  return memref::DimOp::create(builder, location, value, *dimension);
}

} // namespace tenon
