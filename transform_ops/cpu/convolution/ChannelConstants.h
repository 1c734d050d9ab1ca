// Moves the constant part of a batch norm out of the work for each element.

#ifndef TENON_TRANSFORM_OPS_CPU_CONVOLUTION_CHANNELCONSTANTS_H
#define TENON_TRANSFORM_OPS_CPU_CONVOLUTION_CHANNELCONSTANTS_H

#include "tenon/transform_ops/cpu/simplify/LinalgRule.h"
#include "llvm/ADT/SmallBitVector.h"

namespace tenon::cpu {

class HoistConstantWork : public LinalgRule {
public:
  using LinalgRule::LinalgRule;

  /// A value of the body that is the same along some loops.
  struct Hoisted {
    mlir::Value value;
    /// Those that it depends on.
    llvm::SmallBitVector loops;
  };
  struct Plan {
    mlir::linalg::GenericOp op;
    llvm::SmallVector<Hoisted> hoisted;
  };

  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

class FoldScaleAndShift : public LinalgRule {
public:
  using LinalgRule::LinalgRule;

  struct Options {
    void read(OptionReader &reader) { reader.read("reassociate", reassociate); }
    bool reassociate = false;
  };
  /// In the body, `last` is `first * scale + shift`.
  struct Plan {
    mlir::linalg::GenericOp op;
    mlir::Value first, last;
    /// The loop along which the constants vary.
    mlir::AffineExpr channel;
    llvm::SmallVector<llvm::APFloat, 0> scale, shift;
  };

  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_CONVOLUTION_CHANNELCONSTANTS_H
