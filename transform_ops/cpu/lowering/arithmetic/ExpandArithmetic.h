// Rewrites the arithmetic that LLVM lacks, or that MLIR lowers wrongly.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_EXPANDARITHMETIC_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_EXPANDARITHMETIC_H

#include "tenon/interfaces/Rule.h"
#include "tenon/target/Processor.h"
#include "tenon/transform_ops/cpu/lowering/arithmetic/Libm.h"

namespace tenon {

class ExpandArithmetic : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::Operation *op;
    Processor processor;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);

private:
  bool needsExpansion(mlir::Operation *op, const Processor &processor);
  /// Also expands the ops that this makes.
  void expand(mlir::Operation *op, const Processor &processor,
              mlir::RewriterBase &rewriter);

  Libm libm;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_EXPANDARITHMETIC_H
