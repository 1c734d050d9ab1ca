// Removes a `memref.alloca_scope` and keeps what it does to the stack.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_FLATTENALLOCASCOPE_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_FLATTENALLOCASCOPE_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tenon/interfaces/Rule.h"

namespace tenon {

class FlattenAllocaScope : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::memref::AllocaScopeOp scope;
    /// The start of each thread's work, if the scope is a parallel loop's body.
    mlir::Block *threadEntry;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return mlir::isa<mlir::memref::AllocaScopeOp>(op);
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_FLATTENALLOCASCOPE_H
