// Builds loops, loads and stores on contiguous buffers, and folds nothing.

#ifndef TENON_TOOLS_REFERENCE_ARRAYBUILDER_H
#define TENON_TOOLS_REFERENCE_ARRAYBUILDER_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace tenon::tools {

using Indices = llvm::SmallVector<mlir::Value>;

/// Turns the tensors in `type` into contiguous memrefs.
mlir::Type getBufferType(mlir::Type type);

class ArrayBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  mlir::Value index(int64_t number);
  Indices indices(llvm::ArrayRef<mlir::OpFoldResult> numbers);
  Indices sizesOf(mlir::Value buffer);
  /// All the sizes of `type`, given the dynamic ones.
  Indices sizesOf(mlir::Type type, mlir::ValueRange dynamicSizes);
  /// `start + count * step`
  mlir::Value advance(mlir::Value start, mlir::Value count, mlir::Value step);

  /// These take a tensor or memref type, and all of its sizes.
  mlir::Value allocate(mlir::Type type, mlir::ValueRange sizes);
  mlir::Value reshape(mlir::Value buffer, mlir::Type type,
                      mlir::ValueRange sizes);
  mlir::Value generate(mlir::Type type, mlir::ValueRange sizes,
                       llvm::function_ref<mlir::Value(Indices)> getElement);

  mlir::Value load(mlir::Value buffer, mlir::ValueRange at);
  void store(mlir::Value element, mlir::Value buffer, mlir::ValueRange at);
  /// Both buffers may have any layout.
  void copy(mlir::Value from, mlir::Value to);
  mlir::Value duplicate(mlir::Value buffer);

  /// Visits all positions in row-major order.
  void forEach(mlir::ValueRange sizes, llvm::function_ref<void(Indices)> body);

  /// Moves the ops of `body` here, and returns its terminator's operands.
  Indices splice(mlir::Block &body, mlir::ValueRange arguments);

  /// Keeps the bits of a scalar; integers may have signs.
  mlir::Value bitcast(mlir::Value scalar, mlir::Type type);
  mlir::Value toIndex(mlir::Value integer);
};

} // namespace tenon::tools

#endif // TENON_TOOLS_REFERENCE_ARRAYBUILDER_H
