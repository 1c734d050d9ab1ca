// Which elements of a buffer an access touches, seen through its views.

#ifndef TENON_ANALYSIS_MEMORY_ACCESSEDELEMENTS_H
#define TENON_ANALYSIS_MEMORY_ACCESSEDELEMENTS_H

#include "tenon/analysis/index/IndexAlgebra.h"
#include "tenon/analysis/memory/Access.h"
#include "llvm/ADT/SmallBitVector.h"

namespace tenon {

/// The elements `base[subscripts]`, for each value of the lanes that leaves no
/// form of `limits` negative. Under a mask, fewer may be touched.
struct AccessedElements {
  /// `access` must have a memref.
  static AccessedElements of(const Access &access, IndexAlgebra &algebra);

  /// The distance in elements from the pointer of `getPointerSource(base)`.
  /// Nothing unless the strides are constants and the offset is known.
  std::optional<LinearForm> getAddress(IndexAlgebra &algebra) const;

  mlir::Value base;
  llvm::SmallVector<LinearForm, 2> subscripts, limits;
  /// Whether lanes may run on from the end of one row into the next.
  bool mayLeaveRow = false;
};

/// The subscripts of the first element, as the op gives them.
llvm::SmallVector<LinearForm, 2> getForms(const Subscripts &given,
                                          IndexAlgebra &algebra);

/// The dimensions of size 1 that a `memref.subview` leaves out. Of several in a
/// row, it names the last ones, since MLIR's own choice crashes on some views.
llvm::SmallBitVector getDroppedDims(mlir::Operation *subview);

/// The first memref in the chain of views that has the pointer of `memref`.
mlir::Value getPointerSource(mlir::Value memref);

/// Whether two memrefs are one value, or name one global.
bool isSameMemref(mlir::Value a, mlir::Value b);

/// Whether the strides of `type` give two elements one address. MLIR forbids
/// that but does not check it; dynamic strides are taken on trust.
bool overlapsItself(mlir::MemRefType type);

} // namespace tenon

#endif // TENON_ANALYSIS_MEMORY_ACCESSEDELEMENTS_H
