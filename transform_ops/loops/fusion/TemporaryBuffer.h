// Local buffers whose every access is known, and how small they can be.

#ifndef TENON_TRANSFORM_OPS_LOOPS_FUSION_TEMPORARYBUFFER_H
#define TENON_TRANSFORM_OPS_LOOPS_FUSION_TEMPORARYBUFFER_H

#include "tenon/analysis/index/IndexInterval.h"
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

  /// What is kept of a dimension: the elements from `origin` on, or without one
  /// a ring, in which subscripts are taken modulo `size`.
  struct Window {
    int64_t size;
    std::optional<LinearForm> origin = std::nullopt;
  };
  /// By dimension. One without a window stays whole.
  using Windows = llvm::SmallVector<std::optional<Window>, 2>;

  /// Whether `loop` holds all the accesses, none depends on the size, and the
  /// runs of `loop` that share the buffer follow one another.
  bool canResizeIn(mlir::Operation *loop, IndexAlgebra &algebra) const;
  // The next three need that.
  /// The subscripts in `dim` that one iteration of `loop` uses.
  std::optional<IndexInterval> findExtent(mlir::Operation *loop, unsigned dim,
                                          IndexAlgebra &algebra) const;
  /// Whether `window` is smaller than `dim`, and its subscripts can be built.
  bool shrinksTo(const Window &window, unsigned dim,
                 IndexAlgebra &algebra) const;
  void resize(const Windows &windows, IndexAlgebra &algebra,
              mlir::RewriterBase &rewriter);

  mlir::Operation *getAlloc() const { return alloc; }
  mlir::MemRefType getType() const {
    return llvm::cast<mlir::MemRefType>(alloc->getResult(0).getType());
  }
  llvm::ArrayRef<Access> getAccesses() const { return accesses; }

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
