// Writes complex arithmetic as real arithmetic.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_EXPANDCOMPLEX_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_EXPANDCOMPLEX_H

#include "tenon/interfaces/Rule.h"

namespace tenon {

class ExpandComplex : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::Operation *op;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_EXPANDCOMPLEX_H
