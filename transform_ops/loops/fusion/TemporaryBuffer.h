// Local buffers whose every access is known, and how small they can be.

#ifndef TENON_TRANSFORM_OPS_LOOPS_FUSION_TEMPORARYBUFFER_H
#define TENON_TRANSFORM_OPS_LOOPS_FUSION_TEMPORARYBUFFER_H

#include "tenon/analysis/memory/AccessedElements.h"

namespace tenon {

class TemporaryBuffer {
public:
  /// Nothing unless `buffer` comes from `memref.alloc` or `memref.alloca`, does
  /// not escape, and is accessed in `users` alone, and released outside them.
  static std::optional<TemporaryBuffer>
  of(const Buffer &buffer, llvm::ArrayRef<mlir::Operation *> users,
     Effects &effects);

  /// Whether the buffer is allocated anew for each run of `block`.
  bool isFreshIn(mlir::Block *block) const;

  /// Whether each element read was written earlier in the same run of `block`.
  bool isWrittenBeforeRead(mlir::Block *block, IndexAlgebra &algebra) const;

  /// Shrinks the buffer to the elements that one iteration of `loop` accesses.
  /// No iteration may read what another wrote.
  void shrinkToIteration(mlir::Operation *loop, IndexAlgebra &algebra,
                         mlir::RewriterBase &rewriter);

private:
  mlir::Operation *alloc = nullptr;
  llvm::SmallVector<Access> accesses;
  /// Each `memref.dim` with a constant index.
  llvm::SmallVector<mlir::Operation *> measurements;
  /// Whether the type can change: nothing views the buffer or takes it whole.
  bool isResizable = true;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_FUSION_TEMPORARYBUFFER_H
