#include "tenon/transform_ops/utils/Numbers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

using namespace mlir;

namespace tenon {

APInt wrapTo(Type type, uint64_t value) {
  return APInt(64, value).sextOrTrunc(
      ConstantIntRanges::getStorageBitwidth(type));
}

Value createNumber(ImplicitLocOpBuilder &b, Type type, int64_t value) {
  Type element = getElementTypeOrSelf(type);
  TypedAttr number;
  if (isa<FloatType>(element))
    number = b.getFloatAttr(element, value);
  else
    number = b.getIntegerAttr(element, wrapTo(element, value));
  if (auto vector = dyn_cast<VectorType>(type))
    number = DenseElementsAttr::get(vector, ArrayRef<Attribute>(number));
  return arith::ConstantOp::create(b, number);
}

} // namespace tenon
