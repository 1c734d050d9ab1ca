// How the accesses of a nest move through memory with each of its loops. These
// are hints for choosing a schedule, and prove nothing.

#ifndef TENON_TRANSFORM_OPS_LOOPS_SCHEDULE_STRIDES_H
#define TENON_TRANSFORM_OPS_LOOPS_SCHEDULE_STRIDES_H

#include "tenon/analysis/index/IndexAlgebra.h"
#include "tenon/transform_ops/loops/common/CountedLoop.h"

namespace tenon {

enum class Stride {
  /// The same element in each iteration.
  None,
  /// The next element, or the one before.
  Unit,
  Other
};

class Strides {
public:
  struct Reference {
    mlir::Operation *op;
    bool writes;
    /// Whether the function allocates the buffer.
    bool isLocal;
    mlir::TypedValue<mlir::MemRefType> memref;
    llvm::SmallVector<LinearForm, 2> subscripts;
  };

  /// Looks at the loads and stores in `op`.
  explicit Strides(mlir::Operation *op);

  llvm::ArrayRef<Reference> getReferences() const { return references; }
  Stride get(const Reference &reference, CountedLoop loop);
  /// Whether some access, or some store, has this stride.
  bool any(CountedLoop loop, Stride stride);
  bool anyStore(CountedLoop loop, Stride stride);
  int64_t countStores() const;
  /// Whether two accesses are a constant apart in one row, as a stencil's are.
  bool hasWindow() const;

  /// What the accesses cost if `loop` is the innermost, in loads of a vector.
  unsigned getCost(CountedLoop loop);
  /// The size of the widest element, or 0 if there is no access.
  int64_t getElementBytes() const { return elementBytes; }
  /// Whether some access is of a vector, so that a schedule has been chosen.
  bool hasVectors() const { return accessesVectors; }

private:
  IndexAlgebra algebra;
  llvm::SmallVector<Reference, 0> references;
  int64_t elementBytes = 0;
  bool accessesVectors = false;
};

bool isInnermost(mlir::Operation *op);

/// The innermost loops in `op`.
llvm::SmallVector<CountedLoop> findInnermost(mlir::Operation *op);

/// `loop`, and then at most `count - 1` loops of which each directly holds the
/// one before.
llvm::SmallVector<CountedLoop> getLoopsOutwards(CountedLoop loop, size_t count);

/// Whether the bounds of `loop` may change while `outer` runs.
bool boundsFollow(CountedLoop loop, CountedLoop outer);

/// Whether `loop` is known to run fewer than `count` times.
bool isShorterThan(CountedLoop loop, uint64_t count);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_SCHEDULE_STRIDES_H
