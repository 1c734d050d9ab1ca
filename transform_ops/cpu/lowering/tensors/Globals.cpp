#include "tenon/transform_ops/cpu/lowering/tensors/Globals.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "tenon/target/CacheLine.h"

using namespace mlir;

namespace tenon {

static unsigned getBits(Type element) {
  if (auto complex = dyn_cast<ComplexType>(element))
    return 2 * llvm::alignTo(getBits(complex.getElementType()), 8);
  return element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 64;
}

bool isOddResource(Attribute value) {
  auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(value);
  if (!resource)
    return false;
  Type element = resource.getType().getElementType();
  return (element.isIntOrIndexOrFloat() || isa<ComplexType>(element)) &&
         (resource.getType().getRank() == 0 || getBits(element) % 8 ||
          !element.isIntOrFloat());
}

std::optional<Refusal> checkOddResource(Attribute value) {
  auto resource = cast<DenseResourceElementsAttr>(value);
  ShapedType type = resource.getType();
  uint64_t bytes = type.getNumElements() *
                   llvm::divideCeil(getBits(type.getElementType()), 8);
  if (resource.getData().size() == bytes)
    return std::nullopt;
  return refuse("the resource '{0}' has {1} bytes, but {2} takes {3}",
                resource.getRawHandle().getKey(), resource.getData().size(),
                type, bytes);
}

DenseElementsAttr inlineResource(Attribute value) {
  auto resource = cast<DenseResourceElementsAttr>(value);
  ShapedType type = resource.getType();
  unsigned bits = getBits(type.getElementType());
  if (bits == 1)
    return DenseElementsAttr::get(
        type,
        llvm::map_to_vector(resource.getData(), [](char c) { return c != 0; }));
  SmallVector<char> bytes(resource.getData());
  if (bits < 8)
    for (char &byte : bytes)
      byte = static_cast<char>(byte & ((1 << bits) - 1));
  return DenseElementsAttr::getFromRawBuffer(type, bytes);
}

static bool isWritten(ml_program::GlobalOp global,
                      ArrayRef<Operation *> accesses) {
  return global.getIsMutable() &&
         (!global.isPrivate() ||
          llvm::any_of(accesses, llvm::IsaPred<ml_program::GlobalStoreOp>));
}

/// The type of the elements that it starts with.
static Type getStoredType(ml_program::GlobalOp global) {
  auto elements = dyn_cast_if_present<ElementsAttr>(global.getValueAttr());
  return elements ? elements.getType() : global.getType();
}

std::optional<Refusal> checkGlobal(ml_program::GlobalOp global,
                                   ArrayRef<Operation *> accesses) {
  for (Operation *access : accesses)
    if (!isa<ml_program::GlobalLoadOp, ml_program::GlobalLoadConstOp,
             ml_program::GlobalStoreOp>(access) ||
        SymbolTable::getNearestSymbolTable(access) != global->getParentOp())
      return refuse("only plain loads and stores in its own module are lowered")
          .note(access, "this op uses the global");
  Type type = global.getType();
  auto tensor = dyn_cast<TensorType>(type);
  auto stored = dyn_cast<TensorType>(getStoredType(global));
  if (!type.isIntOrIndexOrFloat() &&
      !(tensor && MemRefType::isValidElementType(tensor.getElementType())))
    return refuse("a global of type {0} has no form as a buffer", type);
  if (tensor && (!stored || !stored.hasStaticShape() ||
                 (isWritten(global, accesses) && !tensor.hasStaticShape())))
    return refuse("the global's size may change, and a buffer's can't; give "
                  "it a static shape");
  Attribute value = global.getValueAttr();
  bool fits = tensor ? isa_and_present<ElementsAttr>(value) &&
                           tensor::CastOp::areCastCompatible(stored, tensor)
                     : isa_and_present<IntegerAttr, FloatAttr>(value) &&
                           cast<TypedAttr>(value).getType() == type;
  if (value && !isa<ml_program::ExternAttr>(value) && !fits)
    return refuse("the global's initial value is not of its type, {0}", type);
  return isOddResource(value) ? checkOddResource(value) : std::nullopt;
}

static void lowerAccess(RewriterBase &rewriter, Operation *access,
                        memref::GlobalOp global) {
  Location location = access->getLoc();
  rewriter.setInsertionPoint(access);
  Value buffer = memref::GetGlobalOp::create(
      rewriter, location, global.getType(), global.getSymName());
  if (auto store = dyn_cast<ml_program::GlobalStoreOp>(access)) {
    if (isa<TensorType>(store.getValue().getType()))
      bufferization::MaterializeInDestinationOp::create(
          rewriter, location, Type(), store.getValue(), buffer,
          /*restrict=*/false, /*writable=*/true);
    else
      memref::StoreOp::create(rewriter, location, store.getValue(), buffer);
    return rewriter.eraseOp(access);
  }
  Type type = access->getResult(0).getType();
  if (!isa<TensorType>(type))
    return rewriter.replaceOp(
        access, memref::LoadOp::create(rewriter, location, buffer));
  auto stored = cast<RankedTensorType>(
      memref::getTensorTypeFromMemRefType(global.getType()));
  Value tensor = bufferization::ToTensorOp::create(rewriter, location, stored,
                                                   buffer, /*restrict=*/true);
  if (!global.getConstant())
    tensor = bufferization::AllocTensorOp::create(rewriter, location, stored,
                                                  ValueRange(), tensor);
  if (stored != type)
    tensor = tensor::CastOp::create(rewriter, location, type, tensor);
  rewriter.replaceOp(access, tensor);
}

void lowerGlobal(RewriterBase &rewriter, ml_program::GlobalOp global,
                 ArrayRef<Operation *> accesses) {
  Type stored = getStoredType(global);
  auto tensor = dyn_cast<RankedTensorType>(stored);
  if (!tensor)
    tensor = RankedTensorType::get({}, stored);
  Attribute value = global.getValueAttr();
  if (!value)
    value = rewriter.getUnitAttr();
  else if (isa<ml_program::ExternAttr>(value))
    value = nullptr;
  else if (isOddResource(value))
    value = inlineResource(value);
  else if (!isa<ElementsAttr>(value))
    value = DenseElementsAttr::get(tensor, value);

  auto buffer = memref::GlobalOp::create(
      rewriter, global.getLoc(), global.getSymName(),
      global.getSymVisibilityAttr(),
      MemRefType::get(tensor.getShape(), tensor.getElementType()), value,
      /*constant=*/!isWritten(global, accesses),
      value ? rewriter.getI64IntegerAttr(cacheLineBytes) : nullptr);
  for (Operation *access : accesses)
    lowerAccess(rewriter, access, buffer);
  rewriter.eraseOp(global);
}

} // namespace tenon
