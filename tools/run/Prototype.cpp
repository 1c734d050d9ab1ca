#include "tenon/tools/run/Prototype.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/tools/arrays/Error.h"

using namespace mlir;
using llvm::Error;
using llvm::Expected;

namespace tenon::tools {

/// A quantized element is passed as the integer that stores it.
static std::string spellElement(Type element) {
  if (auto quantized = dyn_cast<quant::QuantizedType>(element))
    return llvm::formatv("{0}{1}", quantized.isSigned() ? "i" : "ui",
                         quantized.getStorageTypeIntegralWidth());
  return llvm::formatv("{0}", element);
}

static std::optional<Port> getPort(Type type) {
  std::optional<ElementType> element =
      ElementType::parse(spellElement(getElementTypeOrSelf(type)));
  if (!element)
    return std::nullopt;
  Port port{Port::Scalar, {*element, {}}, {}, 0};
  if (!isa<ShapedType>(type))
    return port;

  if (auto memref = dyn_cast<MemRefType>(type)) {
    port.kind = Port::MemRef;
    port.type.shape.assign(memref.getShape());
    if (failed(memref.getStridesAndOffset(port.strides, port.offset)))
      return std::nullopt;
    return port;
  }
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || tensor.getEncoding())
    return std::nullopt;
  port.kind = Port::Tensor;
  port.type.shape.assign(tensor.getShape());
  port.strides.assign(tensor.getRank(), ShapedType::kDynamic);
  return port;
}

Expected<Prototype> Prototype::get(FunctionOpInterface function) {
  Prototype prototype{function.getName().str(), {}, {}};
  auto addPorts = [&](ArrayRef<Type> types, StringRef role,
                      SmallVectorImpl<Port> &ports) -> Error {
    for (Type type : types) {
      std::optional<Port> port = getPort(type);
      if (!port)
        return makeError("{0} {1} of @{2} has the unsupported type {3}", role,
                         ports.size(), prototype.name, type);
      ports.push_back(*port);
    }
    return Error::success();
  };
  if (Error error = addPorts(function.getArgumentTypes(), "argument",
                             prototype.arguments))
    return error;
  if (Error error =
          addPorts(function.getResultTypes(), "result", prototype.results))
    return error;
  return prototype;
}

SmallVector<std::string> Prototype::getOutputNames() const {
  SmallVector<std::string> names;
  for (size_t i = 0; i < results.size(); ++i)
    names.push_back("result " + std::to_string(i));
  for (auto [i, port] : llvm::enumerate(arguments))
    if (port.kind == Port::MemRef)
      names.push_back("argument " + std::to_string(i));
  return names;
}

static Type getScalarType(ElementType element, Builder &builder) {
  if (element.isInteger() || element.isCode())
    return builder.getIntegerType(element.bits);
  if (element.kind == ElementType::BFloat)
    return builder.getBF16Type();
  Type part = element.bits == 16   ? builder.getF16Type()
              : element.bits == 32 ? builder.getF32Type()
                                   : builder.getF64Type();
  if (element.kind != ElementType::Complex)
    return part;
  return LLVM::LLVMStructType::getLiteral(builder.getContext(), {part, part});
}

/// Lists the scalars in `type`. Pointers are null, whatever their space.
static void flatten(Type type, SmallVectorImpl<Type> &leaves) {
  if (auto structure = dyn_cast<LLVM::LLVMStructType>(type)) {
    for (Type field : structure.getBody())
      flatten(field, leaves);
  } else if (auto array = dyn_cast<LLVM::LLVMArrayType>(type)) {
    for (uint64_t i = 0; i < array.getNumElements(); ++i)
      flatten(array.getElementType(), leaves);
  } else if (!isa<LLVM::LLVMVoidType>(type)) {
    leaves.push_back(isa<LLVM::LLVMPointerType>(type) ? Type() : type);
  }
}

static bool isLoweringOf(ArrayRef<Type> types, ArrayRef<Port> ports,
                         Builder builder) {
  SmallVector<Type> actual, expected;
  for (Type type : types)
    flatten(type, actual);
  for (const Port &port : ports) {
    if (port.kind == Port::Scalar) {
      flatten(getScalarType(port.type.element, builder), expected);
      continue;
    }
    expected.append(2, Type());
    expected.append(1 + 2 * port.type.shape.size(), builder.getI64Type());
  }
  return actual == expected;
}

Error Prototype::checkLowered(ModuleOp lowered) const {
  auto function = lowered.lookupSymbol<LLVM::LLVMFuncOp>(name);
  if (!function || function.isExternal())
    return makeError("the transformed module has no function @{0}", name);
  LLVM::LLVMFunctionType type = function.getFunctionType();
  Builder builder(lowered);
  if (!isLoweringOf(type.getParams(), arguments, builder) ||
      !isLoweringOf(type.getReturnType(), results, builder))
    return makeError("the script changed the signature of @{0}", name);
  return Error::success();
}

static std::string listNames(ArrayRef<FunctionOpInterface> functions) {
  constexpr size_t maxListed = 8;
  std::string names;
  for (FunctionOpInterface function : functions.take_front(maxListed))
    names += (names.empty() ? "@" : ", @") + function.getName().str();
  return functions.size() > maxListed ? names + ", ..." : names;
}

Expected<SmallVector<FunctionOpInterface>> findFunctions(ModuleOp module,
                                                         StringRef name) {
  name.consume_front("@");
  SmallVector<FunctionOpInterface> defined, found;
  for (auto function : module.getOps<FunctionOpInterface>()) {
    if (function.isExternal())
      continue;
    defined.push_back(function);
    if (name.empty() ? function.isPublic() : function.getName() == name)
      found.push_back(function);
  }
  if (!found.empty())
    return found;
  if (defined.empty())
    return makeError("the model defines no function");
  if (name.empty())
    return makeError("no function is public: choose one of {0} with --function",
                     listNames(defined));
  return makeError("the model defines no function @{0}; it has {1}", name,
                   listNames(defined));
}

Expected<FunctionOpInterface>
pickFunction(ArrayRef<FunctionOpInterface> functions) {
  if (functions.size() == 1)
    return functions.front();
  for (StringRef name : {"main", "forward"})
    for (FunctionOpInterface function : functions)
      if (function.getName() == name)
        return function;
  return makeError("choose one of {0} with --function", listNames(functions));
}

} // namespace tenon::tools
