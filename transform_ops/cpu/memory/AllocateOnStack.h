// Moves the buffers of a parallel loop's iteration from the heap to the stack.

#ifndef TENON_TRANSFORM_OPS_CPU_MEMORY_ALLOCATEONSTACK_H
#define TENON_TRANSFORM_OPS_CPU_MEMORY_ALLOCATEONSTACK_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/interfaces/Rule.h"

namespace tenon {

class AllocateOnStack : public Rule {
public:
  using Rule::Rule;

  struct Options {
    /// Enough for all that `tile_contraction` makes, and under a thread's 4
    /// MiB.
    int64_t maxBytes = 1536 << 10;
    void read(OptionReader &reader);
  };
  struct Plan {
    llvm::SmallVector<std::pair<mlir::memref::AllocOp, mlir::Operation *>, 3>
        buffersAndFrees;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return llvm::isa<mlir::scf::ForallOp>(op);
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_MEMORY_ALLOCATEONSTACK_H
