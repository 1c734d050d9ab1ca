#include "tenon/transform_ops/cpu/lowering/StoreAsBytes.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "tenon/interfaces/upstream/Differences.h"
#include "tenon/target/Processor.h"
#include "llvm/Support/SwapByteOrder.h"

using namespace mlir;

namespace tenon {

/// A cache line, which is also the widest vector.
constexpr uint64_t minAlignment = 64;

bool StoreAsBytes::isCandidate(Operation *op, const Options &) {
  auto global = dyn_cast<LLVM::GlobalOp>(op);
  return global && isa_and_present<ElementsAttr>(global.getValueOrNull());
}

/// Whether `type` is nested arrays of `element`, which have no padding.
static bool isArrayOf(Type type, Type element) {
  while (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    type = array.getElementType();
  return type == element;
}

Verdict<StoreAsBytes::Plan> StoreAsBytes::analyze(Operation *target,
                                                  const Options &options) {
  if (!isCandidate(target, options))
    return refuse("the target is not an LLVM global with elements");
  auto global = cast<LLVM::GlobalOp>(target);
  auto elements = cast<ElementsAttr>(global.getValueOrNull());
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(elements)) {
    if (!resource.getRawHandle().getBlob())
      return refuse("the data of resource '{0}' was elided",
                    resource.getRawHandle().getKey());
  } else if (!isDenseNumbers(elements) || elements.isSplat()) {
    return refuse("the elements are not stored one by one");
  }

  Type element = elements.getElementType();
  if (!element.isIntOrFloat() || !isArrayOf(global.getType(), element) ||
      !llvm::is_contained({16u, 32u, 64u}, element.getIntOrFloatBitWidth()))
    return refuse("the global is not an array of 16, 32 or 64-bit numbers");
  int64_t byteCount =
      elements.getNumElements() * (element.getIntOrFloatBitWidth() / 8);
  if (byteCount < options.minBytes)
    return refuse("the global has {0} bytes, under 'min_bytes' of {1}",
                  byteCount, options.minBytes);
  Verdict<Processor> processor = findProcessor(target);
  if (processor.isRefused())
    return processor.takeRefusal();
  if (processor->isLittleEndian() != llvm::sys::IsLittleEndianHost)
    return refuse("'{0}' orders bytes differently from this machine",
                  processor->triple.str());
  return Plan{global, byteCount};
}

void StoreAsBytes::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  LLVM::GlobalOp global = plan.global;
  auto type = RankedTensorType::get({plan.byteCount}, rewriter.getI8Type());
  Attribute bytes;
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(*global.getValue()))
    bytes = DenseResourceElementsAttr::get(type, resource.getRawHandle());
  else
    bytes = DenseElementsAttr::getFromRawBuffer(
        type, cast<DenseElementsAttr>(*global.getValue()).getRawData());
  rewriter.modifyOpInPlace(global, [&] {
    global.setGlobalType(
        LLVM::LLVMArrayType::get(rewriter.getI8Type(), plan.byteCount));
    global.setValueAttr(bytes);
    global.setAlignment(
        std::max(global.getAlignment().value_or(0), minAlignment));
  });
}

} // namespace tenon
