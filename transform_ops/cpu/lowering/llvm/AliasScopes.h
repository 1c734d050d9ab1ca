// Tells LLVM which buffers don't overlap, as its inliner does for `restrict`:
// each group of buffers has an alias scope, declared where the promise starts.
// Unlike `separate_storage`, that also holds for two parts of one allocation,
// and unlike an attribute, it reaches the functions that OpenMP outlines.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_LLVM_ALIASSCOPES_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_LLVM_ALIASSCOPES_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tenon/analysis/memory/Effects.h"

namespace tenon {

class AliasScopes {
public:
  AliasScopes(mlir::ModuleOp module, const mlir::LLVMTypeConverter &converter)
      : converter(converter), effects(module) {}

  /// Before the conversion: gives each promised buffer a pointer of its own.
  void markPointers(mlir::func::FuncOp function);
  /// After it: annotates the loads and stores that use those pointers.
  void annotateAccesses();

private:
  struct Scopes {
    mlir::ArrayAttr own, others;
  };
  struct Mark {
    mlir::LLVM::GEPOp pointer;
    Scopes scopes;
    /// Whether the function's parameter for the pointer can be `noalias`.
    bool isOnlyWayIn;
  };

  static llvm::SmallVector<Scopes> declareScopes(mlir::OpBuilder &builder,
                                                 mlir::Location location,
                                                 size_t count);
  mlir::Value mark(mlir::OpBuilder &builder, mlir::Value memref, Scopes scopes,
                   bool isOnlyWayIn = false);
  void markAllUses(mlir::OpBuilder &builder, mlir::Value memref, Scopes scopes,
                   bool isOnlyWayIn = false);
  void markRoots(mlir::func::FuncOp function);
  void markPromise(mlir::Operation *promise);

  const mlir::LLVMTypeConverter &converter;
  Effects effects;
  llvm::SmallVector<Mark, 0> marks;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_LLVM_ALIASSCOPES_H
