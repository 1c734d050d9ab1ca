// What moving a span does to the affine ops in it and after it.

#ifndef TENON_TRANSFORM_OPS_SPECIALIZE_AFFINEOPERANDS_H
#define TENON_TRANSFORM_OPS_SPECIALIZE_AFFINEOPERANDS_H

#include "tenon/transform_ops/specialize/CodeSpan.h"

namespace tenon {

/// An op of `span` that would lose a symbol if the span were nested in a
/// region, or null.
mlir::Operation *findUserOfTopLevelSymbol(const CodeSpan &span);

/// Says which later op needs a result of `span` to stay affine, if any does.
std::optional<Refusal> checkResultsMayBeOpaque(const CodeSpan &span);

/// Calls `mendAffineApply` for all of `root`.
void mendAffineApplies(mlir::RewriterBase &rewriter, mlir::Operation *root);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_SPECIALIZE_AFFINEOPERANDS_H
