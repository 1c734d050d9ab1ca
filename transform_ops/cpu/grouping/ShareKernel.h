// Makes a function of each kernel, and one function of equal ones.

#ifndef TENON_TRANSFORM_OPS_CPU_GROUPING_SHAREKERNEL_H
#define TENON_TRANSFORM_OPS_CPU_GROUPING_SHAREKERNEL_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/interfaces/Rule.h"

namespace tenon::cpu {

class ShareKernel : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::scf::ExecuteRegionOp region;
    mlir::Operation *symbolTable;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);

private:
  /// Inserts the function, or erases it and returns an equal one.
  mlir::func::FuncOp share(mlir::func::FuncOp function, const Plan &plan,
                           mlir::RewriterBase &rewriter);

  mlir::SymbolTableCollection symbolTables;
  llvm::DenseMap<std::pair<mlir::Operation *, size_t>,
                 llvm::SmallVector<mlir::func::FuncOp, 1>>
      byHash;
  unsigned made = 0;
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_GROUPING_SHAREKERNEL_H
