#ifndef TENON_TRANSFORM_OPS_SPECIALIZE_STATICSHAPES_H
#define TENON_TRANSFORM_OPS_SPECIALIZE_STATICSHAPES_H

#include "mlir/IR/PatternMatch.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

#include <optional>

namespace tenon {

/// Casts a tensor or a memref to `type`.
mlir::Value createShapeCast(mlir::OpBuilder &builder, mlir::Location location,
                            mlir::Type type, mlir::Value source);

/// Whether a dynamic size may follow from `constants`.
bool mayDecideSize(mlir::ValueRange constants);

/// Carries the static sizes that casts hide, and sizes that are constants, into
/// the types of the ops that follow.
class StaticShapes {
public:
  /// Fails if the sizes contradict each other, which they can in code that
  /// never runs with them, or if one is 0. `region` is then fit only to be
  /// erased.
  mlir::LogicalResult propagate(mlir::RewriterBase &rewriter,
                                mlir::Region &region);

  /// Whether the region of `holder`, in which `constants` have just replaced
  /// other values, is valid, and stays so when they become static sizes.
  bool admits(mlir::Operation *holder, mlir::ValueRange constants);

private:
  bool survivesInLoops(mlir::Region &region);

  std::optional<mlir::FrozenRewritePatternSet> patterns, loopPatterns;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_SPECIALIZE_STATICSHAPES_H
