// Builds the memref ops that stand for tensor ops.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_MEMREFS_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_MEMREFS_H

#include "mlir/Dialect/Utils/ReshapeOpsUtils.h"
#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace tenon::bufferize {

using Sizes = llvm::SmallVector<mlir::OpFoldResult, 4>;

inline bool isTensor(mlir::Value value) {
  return llvm::isa<mlir::TensorType>(value.getType());
}
inline bool hasTensor(mlir::TypeRange types) {
  return llvm::any_of(types, llvm::IsaPred<mlir::TensorType>);
}

/// A plain buffer is contiguous, has no offset, and is in the default space.
mlir::BaseMemRefType getPlainType(mlir::Type shaped);
bool isPlain(mlir::Value buffer);

/// Whether `buffer` is sure to have the layout that `type` claims.
bool hasLayoutOf(mlir::Value buffer, mlir::Type type);

class MemRefBuilder {
public:
  MemRefBuilder(mlir::OpBuilder &builder, mlir::Location location)
      : builder(builder), location(location) {}

  Sizes getSizes(mlir::Value buffer);
  mlir::Value allocate(mlir::Type shaped, const Sizes &sizes,
                       mlir::Attribute space = {});
  /// A plain buffer of the shape of the unranked `model`.
  mlir::Value allocateLike(mlir::Value model);
  void copy(mlir::Value from, mlir::Value to);
  mlir::Value cast(mlir::Value buffer, mlir::Type type);
  /// Keeps the layout.
  mlir::Value castToShapeOf(mlir::Value buffer, mlir::Type shaped);

  mlir::Value slice(mlir::Value buffer, mlir::OffsetSizeAndStrideOpInterface op,
                    const llvm::SmallBitVector &droppedDims);
  /// The elements of the plain `buffer`, in another shape.
  mlir::Value reshape(mlir::Value buffer, mlir::Type shaped,
                      const Sizes &sizes);
  mlir::Value expand(mlir::Value buffer, mlir::Type shaped, const Sizes &sizes,
                     llvm::ArrayRef<mlir::ReassociationIndices> groups);
  /// Null if a group may have gaps.
  mlir::Value collapse(mlir::Value buffer, mlir::Type shaped,
                       const Sizes &sizes,
                       llvm::ArrayRef<mlir::ReassociationIndices> groups);

  mlir::OpFoldResult multiply(mlir::OpFoldResult left,
                              mlir::OpFoldResult right);
  mlir::Value getValue(mlir::OpFoldResult index);

private:
  /// Attributes exactly where `statics` has numbers.
  Sizes conform(const Sizes &values, llvm::ArrayRef<int64_t> statics);
  mlir::Value restride(mlir::Value buffer, mlir::Type shaped,
                       const Sizes &sizes,
                       llvm::function_ref<Sizes(const Sizes &)> mapStrides);

  mlir::OpBuilder &builder;
  mlir::Location location;
};

} // namespace tenon::bufferize

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_MEMREFS_H
