// Lets jitted code report to the program that runs it.

#ifndef TENON_TOOLS_RUN_HOSTCALL_H
#define TENON_TOOLS_RUN_HOSTCALL_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/FormatVariadic.h"

namespace tenon::tools {

template <typename T>
mlir::Value getPointer(T *address, mlir::ImplicitLocOpBuilder &builder) {
  mlir::Value number = mlir::arith::ConstantIntOp::create(
      builder, reinterpret_cast<intptr_t>(address), 64);
  return mlir::LLVM::IntToPtrOp::create(
      builder, builder.getType<mlir::LLVM::LLVMPointerType>(), number);
}

/// The first operand is the function.
inline mlir::Value callHost(mlir::Type result, mlir::ValueRange operands,
                            mlir::ImplicitLocOpBuilder &builder) {
  auto type = mlir::LLVM::LLVMFunctionType::get(
      result, llvm::to_vector(operands.drop_front().getTypes()));
  return mlir::LLVM::CallOp::create(builder, type, operands).getResult();
}

/// Names the place that a report is about, as `file:line:column`.
inline std::string describeLocation(mlir::Location location) {
  auto place = location->findInstanceOf<mlir::FileLineColLoc>();
  if (!place)
    return "unknown";
  return llvm::formatv("{0}:{1}:{2}", place.getFilename().getValue(),
                       place.getLine(), place.getColumn());
}

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_HOSTCALL_H
