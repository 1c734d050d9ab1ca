#ifndef TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_SPLITVECTOR_H
#define TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_SPLITVECTOR_H

#include "tenon/interfaces/Rule.h"

namespace tenon {

/// Turns an op on a virtual vector into ops on hardware vectors.
class SplitVector : public Rule {
public:
  using Rule::Rule;

  struct Options {
    void read(OptionReader &reader);
    int64_t lanes = 8;
  };
  struct Plan {
    mlir::Operation *op;
    int64_t lanes;
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_SPLITVECTOR_H
