// Keeps a parallel loop on one thread if waking others would cost more.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_SERIALIZEFORALL_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_SERIALIZEFORALL_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/interfaces/Rule.h"

namespace tenon {

class SerializeForall : public Rule {
public:
  using Rule::Rule;

  struct Options {
    /// About five microseconds of a register kernel.
    int64_t maxOps = 100'000;
    void read(OptionReader &reader);
  };
  struct Plan {
    mlir::scf::ForallOp loop;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return llvm::isa<mlir::scf::ForallOp>(op);
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_SERIALIZEFORALL_H
