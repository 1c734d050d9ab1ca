#include "tenon/transform_ops/utils/ContiguousCopy.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tenon {

Value createContiguousCopy(OpBuilder &builder, Value tensor) {
  Location location = tensor.getLoc();
  auto type = cast<RankedTensorType>(tensor.getType());
  Value empty = tensor::EmptyOp::create(
      builder, location, tensor::getMixedSizes(builder, location, tensor),
      type.getElementType(), type.getEncoding());
  empty = builder.createOrFold<tensor::CastOp>(location, type, empty);
  return linalg::CopyOp::create(builder, location, tensor, empty).getResult(0);
}

} // namespace tenon
