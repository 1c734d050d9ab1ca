// Finds a function's temporary buffers, and decides where each is to live.

#ifndef TENON_TRANSFORM_OPS_CPU_MEMORY_FRAMES_H
#define TENON_TRANSFORM_OPS_CPU_MEMORY_FRAMES_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tenon/transform_ops/cpu/memory/ArenaLayout.h"

#include <vector>

namespace tenon {

/// A buffer that one block allocates and frees.
struct ScopedBuffer {
  mlir::memref::AllocOp alloc;
  mlir::memref::DeallocOp dealloc;
  /// It takes at most `lifetime.size` bytes times the product of `factors`.
  Lifetime lifetime;
  llvm::SmallVector<mlir::Value, 2> factors;
};

/// A block that one thread runs from start to end, with the sequential loops
/// and branches in it: a function's body, or a parallel loop's.
struct Frame {
  mlir::Block *block;
  bool perThread;
  std::vector<ScopedBuffer> onStack, inArena;
  /// Their sizes are not known at the start of the frame.
  std::vector<ScopedBuffer> onTheirOwn;
  /// The ops that compute the arena's sizes, each after those that it needs.
  llvm::SmallVector<mlir::Operation *> sizeOps;
};

/// The frames of `function` that have temporaries.
std::vector<Frame> findFrames(mlir::Operation *function, int64_t maxStackBytes);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_MEMORY_FRAMES_H
