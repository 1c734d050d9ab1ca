// How tensors cross calls, and what else the functions of a module share.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_CONVENTIONS_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_CONVENTIONS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/SymbolTable.h"
#include "tenon/transform_ops/utils/EqualConstants.h"
#include "llvm/ADT/BitVector.h"

namespace tenon::bufferize {

struct Convention {
  struct Result {
    enum Kind {
      /// A scalar, or a new buffer that the caller frees.
      Returned,
      /// The callee leaves it in the argument `argument`.
      InArgument,
      /// The caller passes one more buffer for it.
      InExtraArgument,
    } kind = Returned;
    unsigned argument = 0;
  };

  /// Whether some caller doesn't follow what the function's body decides.
  bool isFixed = true;
  llvm::BitVector writes;
  llvm::SmallVector<Result> results;
};

class ModuleState {
public:
  explicit ModuleState(mlir::Operation *root);

  /// The functions, each after those that it calls, short of recursion.
  llvm::ArrayRef<mlir::FunctionOpInterface> getFunctions() const {
    return functions;
  }
  Convention &getConvention(mlir::Operation *function) {
    return conventions.find(function)->second;
  }
  mlir::FunctionOpInterface getCallee(mlir::func::CallOp call) {
    return symbols.lookupNearestSymbolFrom<mlir::FunctionOpInterface>(
        call, call.getCalleeAttr());
  }

  mlir::memref::GlobalOp getGlobal(mlir::OpBuilder &builder,
                                   mlir::Operation *user,
                                   mlir::ElementsAttr elements);

private:
  llvm::SmallVector<mlir::FunctionOpInterface> functions;
  llvm::DenseMap<mlir::Operation *, Convention> conventions;
  mlir::SymbolTableCollection symbols;
  llvm::DenseMap<std::pair<mlir::Operation *, mlir::Attribute>,
                 mlir::memref::GlobalOp>
      globals;
  EqualConstants constants;
  llvm::StringMap<unsigned> numGlobalsNamed;
};

/// What the argument's `bufferization.writable` says, if it has that.
std::optional<bool> isMarkedWritable(mlir::FunctionOpInterface function,
                                     unsigned argument);

} // namespace tenon::bufferize

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_CONVENTIONS_H
