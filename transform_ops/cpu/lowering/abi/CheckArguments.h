// Stops a call whose memref descriptors contradict the function.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_ABI_CHECKARGUMENTS_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_ABI_CHECKARGUMENTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/cpu/lowering/abi/CheckFunctions.h"

#include <map>

namespace tenon {

class CheckArguments : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::func::FuncOp function;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);

private:
  CheckFunctions &getChecks(mlir::func::FuncOp function);

  mlir::SymbolTableCollection symbols;
  /// By module, and by whether LLVM may inline them.
  std::map<std::pair<mlir::Operation *, bool>, CheckFunctions> checks;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_ABI_CHECKARGUMENTS_H
