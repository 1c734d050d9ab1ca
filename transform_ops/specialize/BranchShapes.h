// Gives a branch its own views of tensors and memrefs, with static sizes.

#ifndef TENON_TRANSFORM_OPS_SPECIALIZE_BRANCHSHAPES_H
#define TENON_TRANSFORM_OPS_SPECIALIZE_BRANCHSHAPES_H

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "tenon/transform_ops/specialize/Quantity.h"
#include "llvm/ADT/MapVector.h"

namespace tenon {

class BranchShapes {
public:
  /// Notes that `size` is `constant` in the branch, unless that can't be said
  /// in a type.
  void add(const Quantity &size, mlir::Attribute constant);
  bool empty() const { return views.empty(); }

  /// Casts each source to its static type at the insertion point.
  void createStaticCasts(mlir::RewriterBase &rewriter, mlir::Location location);
  /// Casts them back, and maps each source to the result.
  void createDynamicCasts(mlir::RewriterBase &rewriter, mlir::Location location,
                          mlir::IRMapping &mapping);

  /// The size of a cast in a branch is no affine symbol, so this has sizes
  /// taken of the sources instead.
  void measureSources(mlir::RewriterBase &rewriter);
  void eraseUnusedCasts(mlir::RewriterBase &rewriter);

private:
  struct View {
    mlir::ShapedType type;
    mlir::Value sharp, blunt;
  };

  llvm::SmallMapVector<mlir::Value, View, 2> views;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_SPECIALIZE_BRANCHSHAPES_H
