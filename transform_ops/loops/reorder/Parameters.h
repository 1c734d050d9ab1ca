// The values from which the bounds of rebuilt loops are computed.

#ifndef TENON_TRANSFORM_OPS_LOOPS_REORDER_PARAMETERS_H
#define TENON_TRANSFORM_OPS_LOOPS_REORDER_PARAMETERS_H

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"

namespace tenon {

/// A value that stays the same while a nest runs.
struct Parameter {
  /// What the test ahead of the new loops lets a value be, at most.
  static constexpr int64_t testedLimit = int64_t(1) << 40;

  mlir::Value value;
  /// Whether sums of it could overflow, so that it needs that test.
  bool isTested = false;
  /// Whether the test also wants it not to be negative.
  bool isUnsigned = false;
  /// Whether it may be poison where the old loops did not look at it.
  bool isFrozen = false;
};

/// Marks that test. Its second arm has the loops as they were.
constexpr llvm::StringLiteral smallBoundsAttrName = "tenon.small_bounds";

/// Whether `value` is from outside `nest`, or can be computed ahead of it.
bool isAvailableAhead(mlir::Value value, mlir::Operation *nest);

/// Computes such a value at the insertion point.
mlir::Value computeAhead(mlir::OpBuilder &builder, mlir::Value value,
                         mlir::Operation *nest, mlir::IRMapping &copies);

/// Gets each parameter as an `index`, and returns the results of the new loops.
using NestBuilder = llvm::function_ref<llvm::SmallVector<mlir::Value>(
    const mlir::IRMapping &parameters)>;

/// Replaces `nest` with what `build` makes, behind the test if one is needed.
void replaceNest(mlir::RewriterBase &rewriter, mlir::Operation *nest,
                 llvm::ArrayRef<Parameter> parameters, NestBuilder build);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_REORDER_PARAMETERS_H
