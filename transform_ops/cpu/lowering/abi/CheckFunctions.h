// The functions that test descriptors, which entry points share.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_ABI_CHECKFUNCTIONS_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_ABI_CHECKFUNCTIONS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tenon/interfaces/Refusal.h"

namespace tenon {

/// Each method builds a call where `builder` is, and adds what that needs to
/// the end of the module. A message starts with `subject`.
class CheckFunctions {
public:
  CheckFunctions(mlir::SymbolTable &table, bool mayInline)
      : table(table), mayInline(mayInline) {}

  /// Says which name of the C library the module uses for something else.
  std::optional<Refusal> findClash() const;

  void checkDescriptor(mlir::ImplicitLocOpBuilder &builder, mlir::Value memref,
                       const llvm::Twine &subject);

  /// `relation` goes between "must be" and the wanted number.
  void checkEqual(mlir::ImplicitLocOpBuilder &builder, mlir::Value got,
                  mlir::Value wanted, const llvm::Twine &subject,
                  const llvm::Twine &relation);

private:
  mlir::Value getString(mlir::ImplicitLocOpBuilder &builder,
                        const llvm::Twine &text);
  mlir::Value getFormat(mlir::ImplicitLocOpBuilder &builder,
                        const llvm::Twine &field, const llvm::Twine &relation);
  /// Leaves `builder` in the new function.
  mlir::func::FuncOp addFunction(mlir::ImplicitLocOpBuilder &builder,
                                 llvm::StringRef name, mlir::TypeRange inputs);
  mlir::func::FuncOp getExpect(mlir::ImplicitLocOpBuilder builder);
  mlir::func::FuncOp getChecker(mlir::ImplicitLocOpBuilder builder,
                                mlir::MemRefType type);

  mlir::SymbolTable &table;
  bool mayInline;
  llvm::StringMap<mlir::LLVM::GlobalOp> strings;
  llvm::DenseMap<mlir::Type, mlir::func::FuncOp> checkers;
  /// Takes two numbers, a format and a subject, and stops if the numbers
  /// differ.
  mlir::func::FuncOp expect;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_ABI_CHECKFUNCTIONS_H
