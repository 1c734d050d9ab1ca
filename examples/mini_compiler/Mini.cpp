#include "examples/mini_compiler/Mini.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/FunctionImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

#include "examples/mini_compiler/MiniDialect.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "examples/mini_compiler/MiniTypes.cpp.inc"
#define GET_OP_CLASSES
#include "examples/mini_compiler/MiniOps.cpp.inc"

namespace mini {

void MiniDialect::initialize() {
  addTypes<DeviceType>();
  addOperations<
#define GET_OP_LIST
#include "examples/mini_compiler/MiniOps.cpp.inc"
      >();
}

Operation *MiniDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                            Type type, Location location) {
  auto name = dyn_cast<StringAttr>(value);
  if (!name || !isa<DeviceType>(type))
    return nullptr;
  return DeviceOp::create(builder, location, type, name);
}

OpFoldResult DeviceOp::fold(FoldAdaptor) { return getValueAttr(); }

ParseResult FuncOp::parse(OpAsmParser &parser, OperationState &state) {
  auto makeType = [](Builder &builder, ArrayRef<Type> arguments,
                     ArrayRef<Type> results, auto &&...) -> Type {
    return builder.getFunctionType(arguments, results);
  };
  return function_interface_impl::parseFunctionOp(
      parser, state, /*allowVariadic=*/false,
      getFunctionTypeAttrName(state.name), makeType,
      getArgAttrsAttrName(state.name), getResAttrsAttrName(state.name));
}

void FuncOp::print(OpAsmPrinter &printer) {
  function_interface_impl::printFunctionOp(
      printer, *this, /*isVariadic=*/false, getFunctionTypeAttrName(),
      getArgAttrsAttrName(), getResAttrsAttrName());
}

static LogicalResult verifyGives(Operation *terminator, TypeRange expected) {
  if (!llvm::equal(terminator->getOperandTypes(), expected))
    return terminator->emitOpError("must give the result types of its parent");
  return success();
}

LogicalResult ReturnOp::verify() {
  return verifyGives(*this, getParentOp().getResultTypes());
}

LogicalResult YieldOp::verify() {
  return verifyGives(*this, getParentOp().getResultTypes());
}

LogicalResult NextOp::verify() {
  return verifyGives(*this, getParentOp().getResultTypes());
}

LogicalResult ForOp::verify() {
  SmallVector<Type> expected{getFrom().getType()};
  llvm::append_range(expected, getResultTypes());
  if (!llvm::equal(getInits().getTypes(), getResultTypes()) ||
      !llvm::equal(getBody().getArgumentTypes(), expected))
    return emitOpError("must carry one value of the type of each result");
  return success();
}

LogicalResult CallOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto callee = symbols.lookupNearestSymbolFrom<FuncOp>(*this, getCalleeAttr());
  auto type =
      FunctionType::get(getContext(), getOperandTypes(), getResultTypes());
  if (!callee || callee.getFunctionType() != type)
    return emitOpError("must name a 'mini.func' of type ") << type;
  return success();
}

} // namespace mini
