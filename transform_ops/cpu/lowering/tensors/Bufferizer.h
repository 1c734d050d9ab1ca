// Turns one function's tensors into buffers, in one pass from top to bottom.
//
// An op writes into its destination unless that would destroy elements which
// are still to be read; then it gets a new buffer. A buffer is freed after the
// last use of the tensors in it.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_BUFFERIZER_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_BUFFERIZER_H

#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tenon/transform_ops/cpu/lowering/tensors/Conventions.h"
#include "tenon/transform_ops/cpu/lowering/tensors/Storage.h"

namespace tenon::bufferize {

/// An op that runs one of its regions once, and gives what that yields.
bool isBranching(mlir::Operation *op);
bool isSequentialLoop(mlir::Operation *op);
/// Whether the op, which has no regions with tensors, has a buffer form here.
bool isKnownOp(mlir::Operation *op);
/// The type that an argument has once its function is converted.
mlir::Type getArgumentType(mlir::FunctionOpInterface function,
                           unsigned position);

class Bufferizer {
public:
  Bufferizer(mlir::RewriterBase &rewriter, ModuleState &module,
             mlir::FunctionOpInterface function);
  void run();

private:
  /// A block that is being converted.
  struct Scope {
    /// Its storages, by a time before which they are surely still needed.
    std::multimap<Time, Storage *> toFree;
    llvm::SmallVector<mlir::Operation *> toErase;
    /// Allocations, and the buffers that take their place.
    llvm::SmallVector<std::pair<mlir::Value, mlir::Value>> toReplace;
  };
  /// By operand number. Those that are not tensors are empty.
  using Tensors = llvm::SmallVector<Tensor, 0>;

  // Bufferizer.cpp: buffers and their lives.
  MemRefBuilder memrefs() { return {rewriter, current->getLoc()}; }
  void moveTo(mlir::Operation *op);
  void convertBody(mlir::Block &block);
  void convertRegions(mlir::Operation *op);
  void close(mlir::Block &block);
  void retire(mlir::Operation *op);
  Tensor borrow(mlir::Value buffer, mlir::Block *writer);
  Tensor own(mlir::Value buffer, Sizes sizes);
  Tensor allocate(mlir::Type type, const Tensor &model);
  Tensor duplicate(mlir::Type type, const Tensor &tensor);
  Tensor read(mlir::Value value);
  Tensor readPlain(mlir::Value value);
  bool claim(Place *place, const Place *alternative);
  Tensors prepare(mlir::Operation *op, const llvm::BitVector &writes,
                  mlir::FunctionOpInterface callee = nullptr);
  bool isMovable(const Tensor &tensor);
  mlir::Value takeOwned(mlir::Type type, const Tensor &tensor);
  void deliver(const Tensor &tensor, mlir::Value destination, Time unusedSince);
  mlir::Operation *rebuild(mlir::Operation *op, mlir::ValueRange operands,
                           llvm::ArrayRef<mlir::Type> resultTypes);
  void define(mlir::Value result, Tensor tensor);

  // ConvertOps.cpp
  void convert(mlir::Operation *op);
  void convertEmpty(mlir::Operation *op, mlir::ValueRange dynamicSizes,
                    mlir::Attribute space);
  void convertConstant(mlir::Value result, mlir::ElementsAttr elements);
  void convertDim(mlir::tensor::DimOp op);
  void convertFromElements(mlir::tensor::FromElementsOp op);
  void convertStructured(mlir::Operation *op);
  void convertForeign(mlir::bufferization::BufferizableOpInterface op);

  // ConvertViews.cpp
  void convertCast(mlir::tensor::CastOp op);
  void convertReshape(mlir::Operation *op);
  void convertExtractSlice(mlir::tensor::ExtractSliceOp op);
  void convertInsertSlice(mlir::tensor::InsertSliceOp op);
  void convertToTensor(mlir::bufferization::ToTensorOp op);
  void convertToBuffer(mlir::bufferization::ToBufferOp op);
  void convertMaterialize(mlir::bufferization::MaterializeInDestinationOp op);
  std::optional<Tensor> claimFinalSlice(mlir::OpOperand &init,
                                        llvm::ArrayRef<Tensor> operands);
  bool changesWhileUsed(mlir::Value buffer, mlir::Value tensor);

  // ConvertControlFlow.cpp
  struct Merge;
  void convertBranching(mlir::Operation *op);
  Merge planMerge(mlir::OpResult result, llvm::ArrayRef<Tensor> yielded,
                  const llvm::DenseMap<Storage *, size_t> &numYields);
  void convertLoop(mlir::Operation *op);
  void convertLoopBody(mlir::Block &body, llvm::ArrayRef<Tensor> inits,
                       const llvm::BitVector &isInvariant,
                       const llvm::BitVector &hasHome);
  void convertForall(mlir::scf::ForallOp op);

  // ConvertCalls.cpp
  void convertCall(mlir::func::CallOp call);
  void convertReturn(mlir::func::ReturnOp op);
  void enterFunction();
  void leaveFunction();

  mlir::RewriterBase &rewriter;
  ModuleState &module;
  mlir::FunctionOpInterface function;
  TensorUses uses;
  Memory memory;
  std::map<mlir::Block *, Scope> scopes;
  /// The op before which new ops go, and its time.
  mlir::Operation *current = nullptr;
  Time now = 0;
  /// The innermost function body or loop body; see `Storage::writer`.
  mlir::Block *writer = nullptr;
  Tensors arguments;
  /// The plain arguments that are read, and not marked as writable.
  llvm::DenseSet<mlir::Value> inputs;
};

} // namespace tenon::bufferize

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_BUFFERIZER_H
