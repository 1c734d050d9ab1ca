// What the rewrites of one linalg op have in common.

#ifndef TENON_TRANSFORM_OPS_CPU_SIMPLIFY_LINALGRULE_H
#define TENON_TRANSFORM_OPS_CPU_SIMPLIFY_LINALGRULE_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "tenon/interfaces/Rule.h"

namespace tenon::cpu {

class LinalgRule : public Rule {
public:
  using Rule::Rule;

  template <typename Options>
  bool isCandidate(mlir::Operation *op, const Options &) {
    return llvm::isa<mlir::linalg::LinalgOp>(op) && op->getNumResults();
  }
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_SIMPLIFY_LINALGRULE_H
