// The elements that a loop reads and writes at an address that never changes.

#ifndef TENON_TRANSFORM_OPS_LOOPS_PROMOTION_INVARIANTELEMENTS_H
#define TENON_TRANSFORM_OPS_LOOPS_PROMOTION_INVARIANTELEMENTS_H

#include "tenon/analysis/index/IndexAlgebra.h"
#include "tenon/transform_ops/loops/common/CountedLoop.h"
#include "llvm/ADT/SetVector.h"

namespace tenon {

/// What a load or a store touches: one element, or one vector of them.
struct Address {
  /// Nothing for other ops, and for a transfer that pads or repeats lanes.
  static std::optional<Address> of(mlir::Operation *op, IndexAlgebra &algebra);
  bool operator==(const Address &other) const;

  mlir::Value memref;
  llvm::SmallVector<LinearForm, 2> subscripts;
  mlir::Type type;
  /// Null unless the access is masked.
  mlir::Value mask;
  /// Null unless the access is a transfer.
  mlir::AffineMap permutation;
  /// Whether the access promises that no lane leaves its row.
  bool isInBounds;
};

/// The operand that `op` stores, or null if it is a load.
mlir::OpOperand *getStored(mlir::Operation *op);

struct InvariantElement {
  Address address;
  /// In the order of the text. Only loops and branches are around them.
  llvm::SmallVector<mlir::Operation *, 2> accesses;
  /// Accesses that can be copied out of the loop.
  mlir::Operation *load = nullptr, *store = nullptr;
  /// The ops in the loop that those two need, each after its operands.
  llvm::SmallSetVector<mlir::Operation *, 4> addressing;
};

llvm::SmallVector<InvariantElement, 1>
findInvariantElements(CountedLoop loop, IndexAlgebra &algebra);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_PROMOTION_INVARIANTELEMENTS_H
