// Turns a `vector.contract` of narrow types into the processor's dot
// instructions.

#ifndef TENON_TRANSFORM_OPS_CPU_NARROW_SELECTDOT_H
#define TENON_TRANSFORM_OPS_CPU_NARROW_SELECTDOT_H

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/cpu/narrow/DotInstructions.h"

namespace tenon::cpu {

class SelectDot : public Rule {
public:
  using Rule::Rule;

  struct Options {
    llvm::StringRef triple, cpu;
    bool bf16 = false;
    bool emulate = false;
    void read(OptionReader &reader);
  };
  /// An operand as it was before any extension.
  struct Side {
    mlir::Value narrow;
    bool isUnsigned;
    mlir::AffineMap map;
  };
  struct Plan {
    mlir::vector::ContractionOp op;
    /// In the order of the instruction's operands.
    std::array<Side, 2> sides;
    DotKind kind;
    int64_t lanes;
    bool emulate;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return llvm::isa<mlir::vector::ContractionOp>(op);
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_NARROW_SELECTDOT_H
