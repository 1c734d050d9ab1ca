// Gives a contraction of narrow types the form that a dot instruction takes.

#ifndef TENON_TRANSFORM_OPS_CPU_NARROW_FORMDOTPRODUCTS_H
#define TENON_TRANSFORM_OPS_CPU_NARROW_FORMDOTPRODUCTS_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tenon/transform_ops/cpu/narrow/DotInstructions.h"
#include "tenon/transform_ops/cpu/simplify/LinalgRule.h"

namespace tenon::cpu {

class FormDotProducts : public LinalgRule {
public:
  using LinalgRule::LinalgRule;

  struct Options {
    llvm::StringRef triple, cpu;
    bool bf16 = false;
    void read(OptionReader &reader);
  };
  /// One factor of each term: a stored element, extended, less zero points.
  struct Factor {
    mlir::Value tensor;
    mlir::AffineMap map;
    bool isUnsigned = false;
    /// A scalar that only the run time knows, a tensor, or null.
    mlir::Value zeroPoint = nullptr;
    bool isPointUnsigned = false;
    /// From the loops to the elements of such a tensor.
    mlir::AffineMap pointMap;
    int64_t knownZeroPoint = 0;
    /// The pad between the tensor and the op, if any, and what it stores.
    mlir::tensor::PadOp pad = nullptr;
    int64_t padding = 0;
  };
  struct Plan {
    mlir::linalg::LinalgOp op;
    /// The rows, and then the weight.
    std::array<Factor, 2> factors;
    DotKind kind;
    /// The loop whose steps are taken a few at a time.
    unsigned loop;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_NARROW_FORMDOTPRODUCTS_H
