// Blocks of memory that a module keeps between calls, and the code that lends
// them out. All of it is payload IR, so compiled code needs no library for it.

#ifndef TENON_TRANSFORM_OPS_CPU_MEMORY_BLOCKPOOL_H
#define TENON_TRANSFORM_OPS_CPU_MEMORY_BLOCKPOOL_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace tenon {

class BlockPool {
public:
  /// Adds the pool's globals and functions to `module`.
  BlockPool(mlir::OpBuilder &builder, mlir::ModuleOp module);

  /// The first result is a `memref<?xi8>` of at least `bytes`, which starts a
  /// cache line. With `perThread`, a thread tends to get the block it had last.
  mlir::func::CallOp borrow(mlir::OpBuilder &builder, mlir::Location location,
                            mlir::Value bytes, bool perThread) const;

  void giveBack(mlir::OpBuilder &builder, mlir::func::CallOp loan) const;

private:
  mlir::func::FuncOp borrowFunction, giveBackFunction;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_MEMORY_BLOCKPOOL_H
