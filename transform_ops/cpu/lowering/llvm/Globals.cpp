#include "tenon/transform_ops/cpu/lowering/llvm/Globals.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "tenon/interfaces/upstream/Differences.h"
#include "tenon/transform_ops/cpu/lowering/loops/BufferPatterns.h"

using namespace mlir;

namespace tenon {

/// LLVM makes a constant of each row, which takes seconds for a packed weight.
constexpr int64_t maxRows = 256;

namespace {
/// The numbers in a global, of which a complex element has two.
struct Numbers {
  int64_t count;
  unsigned width;
};
} // namespace

static std::optional<Numbers> countNumbers(MemRefType type) {
  Type element = type.getElementType();
  int64_t count = type.getNumElements();
  if (auto complex = dyn_cast<ComplexType>(element)) {
    element = complex.getElementType();
    count *= 2;
  }
  if (!element.isIntOrIndexOrFloat())
    return std::nullopt;
  return Numbers{count, element.isIndex() ? IndexType::kInternalStorageBitWidth
                                          : element.getIntOrFloatBitWidth()};
}

std::optional<Refusal> checkGlobal(memref::GlobalOp global) {
  auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(
      global.getInitialValueAttr());
  if (!resource)
    return std::nullopt;
  // A model without its weights can still be lowered and looked at.
  AsmResourceBlob *blob = resource.getRawHandle().getBlob();
  std::optional<Numbers> numbers = countNumbers(global.getType());
  if (!blob || !numbers)
    return std::nullopt;
  uint64_t needed = numbers->count * (getStorageWidth(numbers->width) / 8);
  if (blob->getData().size() == needed)
    return std::nullopt;
  return refuse("resource '{0}' has {1} bytes, and {2} takes {3}",
                resource.getRawHandle().getKey(), blob->getData().size(),
                global.getType(), needed)
      .note(global, "the constant is here");
}

static ElementsAttr respell(DenseElementsAttr elements, Numbers numbers,
                            RankedTensorType type) {
  Builder builder(type.getContext());
  if (isa<ComplexType>(elements.getElementType()) && elements.isSplat()) {
    std::vector<char> bytes;
    for (int64_t index = 0; index < elements.getNumElements(); ++index)
      llvm::append_range(bytes, elements.getRawData());
    return DenseElementsAttr::getFromRawBuffer(type, bytes);
  }
  // Bits are packed, and three bytes are not padded to four.
  if (numbers.width == 1 ||
      llvm::alignTo(numbers.width, 8) != type.getElementTypeBitWidth()) {
    if (isa<ComplexType>(elements.getElementType()))
      return nullptr;
    elements = elements.bitcast(builder.getIntegerType(numbers.width))
                   .mapValues(type.getElementType(), [&](const APInt &bits) {
                     return bits.zext(type.getElementTypeBitWidth());
                   });
  }
  return DenseElementsAttr::getFromRawBuffer(type, elements.getRawData());
}

void spellAsIntegers(memref::GlobalOp global) {
  MemRefType type = global.getType();
  Attribute value = global.getInitialValueAttr();
  std::optional<Numbers> numbers = countNumbers(type);
  if (!isa_and_present<ElementsAttr>(value) || !numbers ||
      numbers->width > 64 || numbers->count == 0)
    return;
  auto resource = dyn_cast<DenseResourceElementsAttr>(value);
  Type element = type.getElementType();
  unsigned width = getStorageWidth(numbers->width);
  bool isOrdinary =
      isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element) ||
      element.isSignlessInteger(width);
  bool hasManyRows = type.getRank() > 1 && !isa<SplatElementsAttr>(value) &&
                     numbers->count / type.getShape().back() > maxRows;
  if (isOrdinary && !hasManyRows && (!resource || type.getRank() > 0))
    return;

  auto list = RankedTensorType::get(numbers->count,
                                    IntegerType::get(type.getContext(), width));
  ElementsAttr integers;
  if (resource)
    integers = DenseResourceElementsAttr::get(list, resource.getRawHandle());
  else if (isDenseNumbers(value))
    integers = respell(cast<DenseElementsAttr>(value), *numbers, list);
  if (!integers)
    return;
  global.setType(MemRefType::get(list.getShape(), list.getElementType(),
                                 MemRefLayoutAttrInterface(),
                                 type.getMemorySpace()));
  global.setInitialValueAttr(integers);
}

} // namespace tenon
