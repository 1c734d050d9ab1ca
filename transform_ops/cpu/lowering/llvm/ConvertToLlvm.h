// Converts a module of simple ops to the LLVM dialect.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_LLVM_CONVERTTOLLVM_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_LLVM_CONVERTTOLLVM_H

#include "mlir/IR/BuiltinOps.h"
#include "tenon/interfaces/Rule.h"

namespace tenon {

/// Marks a private function that its callers share, and must not inline.
inline constexpr llvm::StringLiteral sharedKernelName = "tenon.kernel";

class ConvertToLlvm : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::ModuleOp module;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return llvm::isa<mlir::ModuleOp>(op);
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_LLVM_CONVERTTOLLVM_H
