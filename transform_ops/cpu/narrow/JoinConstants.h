// Makes one constant of a concatenation of integer constants.

#ifndef TENON_TRANSFORM_OPS_CPU_NARROW_JOINCONSTANTS_H
#define TENON_TRANSFORM_OPS_CPU_NARROW_JOINCONSTANTS_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/cpu/simplify/ConstantReader.h"

namespace tenon::cpu {

class JoinConstants : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::tensor::ConcatOp op;
    llvm::SmallVector<ConstantReader, 0> pieces;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return llvm::isa<mlir::tensor::ConcatOp>(op);
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_NARROW_JOINCONSTANTS_H
