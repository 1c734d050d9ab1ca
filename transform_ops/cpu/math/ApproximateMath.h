// Replaces an elementary function by inline arithmetic.

#ifndef TENON_TRANSFORM_OPS_CPU_MATH_APPROXIMATEMATH_H
#define TENON_TRANSFORM_OPS_CPU_MATH_APPROXIMATEMATH_H

#include "tenon/interfaces/Rule.h"

#include <functional>

namespace tenon {

class Term;

/// On a `math.exp`, promises that the argument is at most zero, or a NaN.
inline constexpr llvm::StringLiteral atMostZeroName = "tenon.at_most_zero";

class ApproximateMath : public Rule {
public:
  using Rule::Rule;

  struct Options {
    bool reciprocals = false;
    void read(OptionReader &reader) { reader.read("reciprocals", reciprocals); }
  };
  struct Plan {
    mlir::Operation *op;
    /// Takes the first operand, as f32.
    std::function<Term(Term)> approximate;
    bool hasFma;
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_MATH_APPROXIMATEMATH_H
