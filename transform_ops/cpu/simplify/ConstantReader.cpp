#include "tenon/transform_ops/cpu/simplify/ConstantReader.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "tenon/transform_ops/cpu/nest/Views.h"

using namespace mlir;

namespace tenon::cpu {

constexpr int maxViews = 16;

Value findViewed(Value value) {
  for (int view = 0; view < maxViews && isView(value.getDefiningOp()); ++view)
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

int64_t getElementBytes(Type type) {
  Type element = getElementTypeOrSelf(type);
  return element.isIndex()
             ? 8
             : llvm::divideCeil(element.getIntOrFloatBitWidth(), 8);
}

std::optional<ConstantReader> ConstantReader::find(Value value) {
  auto op = findViewed(value).getDefiningOp<arith::ConstantOp>();
  ConstantReader reader;
  reader.element = getElementTypeOrSelf(value);
  if (!op || !isNumberType(reader.element))
    return std::nullopt;
  TypedAttr constant = op.getValue();
  if (auto splat = dyn_cast<SplatElementsAttr>(constant))
    constant = splat.getSplatValue<TypedAttr>();
  if (isa<FloatAttr, IntegerAttr>(constant)) {
    APInt bits = isa<FloatAttr>(constant)
                     ? cast<FloatAttr>(constant).getValue().bitcastToAPInt()
                     : cast<IntegerAttr>(constant).getValue();
    reader.single = fromBits(bits.getZExtValue(), reader.element);
    return reader;
  }
  reader.count = cast<ShapedType>(constant.getType()).getNumElements();
  reader.bytes = getElementBytes(reader.element);
  auto dense = dyn_cast<DenseElementsAttr>(constant);
  if (dense && reader.element.isInteger(1)) {
    reader.bits = dense;
    return reader;
  }
  if (dense)
    reader.data = dense.getRawData();
  else if (auto resource = dyn_cast<DenseResourceElementsAttr>(constant))
    reader.data = resource.getData();
  if (static_cast<int64_t>(reader.data.size()) != reader.count * reader.bytes)
    return std::nullopt;
  return reader;
}

Number ConstantReader::operator[](int64_t position) const {
  if (bits)
    return fromBits(bits.getValues<bool>()[position], element);
  if (!bytes)
    return single;
  uint64_t raw = 0;
  std::memcpy(&raw, &data[position * bytes], bytes);
  return fromBits(raw, element);
}

} // namespace tenon::cpu
