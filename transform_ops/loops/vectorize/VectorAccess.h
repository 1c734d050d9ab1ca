// Loads and stores that touch one element for each enabled lane of a vector.

#ifndef TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_VECTORACCESS_H
#define TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_VECTORACCESS_H

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/analysis/memory/EnabledLanes.h"
#include "tenon/transform_ops/loops/vectorize/Lanes.h"

namespace tenon {

/// What a load or a store says besides where it goes.
struct AccessHints {
  static AccessHints of(mlir::Operation *op);
  /// Gives `op` those that it has an attribute for.
  template <typename OpT>
  OpT put(OpT op) const {
    if (alignment)
      op.setAlignment(alignment);
    if (isNontemporal &&
        llvm::is_contained(OpT::getAttributeNames(), "nontemporal"))
      op->setAttr("nontemporal", mlir::BoolAttr::get(op->getContext(), true));
    if (isInBounds && llvm::isa<mlir::vector::VectorDialect>(op->getDialect()))
      op->setAttr(lanesInBoundsName, mlir::UnitAttr::get(op->getContext()));
    return op;
  }

  /// In bytes. 0 means that of the element type.
  uint64_t alignment = 0;
  bool isNontemporal = false;
  /// See `lanesInBoundsName`.
  bool isInBounds = false;
};

struct VectorAccess {
  /// Disabled lanes take those of `passThrough`; if that is null, any value.
  mlir::Value createLoads(mlir::ImplicitLocOpBuilder &b,
                          mlir::Value passThrough) const;
  /// Stores the lanes in order. Returns the memref, or the updated tensor.
  mlir::Value createStores(mlir::ImplicitLocOpBuilder &b,
                           mlir::Value vector) const;

  /// A memref or a ranked tensor of scalars.
  mlir::Value buffer;
  llvm::SmallVector<int64_t> shape;
  llvm::SmallVector<Lanes> subscripts;
  /// May be null.
  mlir::Value mask;
  /// Lanes outside these dimensions of the buffer are disabled too.
  llvm::SmallVector<unsigned> checkedDims;
  int64_t maxPieceLength = INT64_MAX;
  AccessHints hints;
  /// Whether the alignment is that of each enabled lane, or only of the first.
  bool alignsEachLane = false;
};

/// Whether a vector of this type lies in memory as its elements do one by one.
bool isPackedElementType(mlir::Type type);

/// The size of a memref or a tensor along `dim`.
mlir::Value createDim(mlir::ImplicitLocOpBuilder &b, mlir::Value buffer,
                      unsigned dim);

/// One element of a memref or a tensor. A null condition always holds.
mlir::Value createLoadIf(mlir::ImplicitLocOpBuilder &b, mlir::Value condition,
                         mlir::Value buffer, mlir::ValueRange indices,
                         mlir::Value otherwise, AccessHints hints = {});
/// Returns the memref, or the updated tensor.
mlir::Value createStoreIf(mlir::ImplicitLocOpBuilder &b, mlir::Value condition,
                          mlir::Value buffer, mlir::ValueRange indices,
                          mlir::Value element, AccessHints hints = {});

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_VECTORACCESS_H
