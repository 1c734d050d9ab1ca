// Turns the tensors of a module into buffers, and frees those.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_BUFFERIZE_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_BUFFERIZE_H

#include "mlir/IR/BuiltinOps.h"
#include "tenon/interfaces/Rule.h"

namespace tenon {

class Bufferize : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::Operation *module;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return llvm::isa<mlir::ModuleOp>(op);
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);
};

/// Whether a tensor is defined in one block of the region and used in another.
bool passesTensorsBetweenBlocks(mlir::Region &region);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_BUFFERIZE_H
