#include "tenon/transform_ops/layout/TensorShapes.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tenon {

bool isOnPlainTensors(Operation *op) {
  return llvm::all_of(op->getOperandTypes(), [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor ? !tensor.getEncoding()
                  : !isa<TensorType, BaseMemRefType>(type);
  });
}

Value getDestination(Operation *op) {
  if (!isa_and_present<linalg::PackOp, linalg::UnPackOp, linalg::FillOp>(op))
    return nullptr;
  return cast<DestinationStyleOpInterface>(op).getDpsInits()[0];
}

OpFoldResult getSize(OpBuilder &builder, Location location, Value tensor,
                     int64_t dim) {
  RankedTensorType type = getTensorType(tensor);
  if (!type.isDynamicDim(dim))
    return builder.getIndexAttr(type.getDimSize(dim));
  // Enough for a fill of a pack of an empty tensor, and it bounds the time.
  constexpr int maxSteps = 4;
  for (int step = 0; step < maxSteps; ++step)
    if (Value destination = getDestination(tensor.getDefiningOp()))
      tensor = destination;
  if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>())
    return empty.getDynamicSize(dim);
  return tensor::DimOp::create(builder, location, tensor, dim).getResult();
}

SmallVector<OpFoldResult> getSizes(OpBuilder &builder, Location location,
                                   Value tensor) {
  return llvm::map_to_vector(
      llvm::seq(getTensorType(tensor).getRank()),
      [&](int64_t dim) { return getSize(builder, location, tensor, dim); });
}

Value getFillValue(Value tensor) {
  auto fill = tensor.getDefiningOp<linalg::FillOp>();
  return fill ? fill.getInputs()[0] : nullptr;
}

Value castIfNeeded(OpBuilder &builder, Location location, Value tensor,
                   Type type) {
  if (tensor.getType() == type)
    return tensor;
  return tensor::CastOp::create(builder, location, type, tensor);
}

} // namespace tenon
