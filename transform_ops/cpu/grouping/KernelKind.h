// Decides which producers are worth computing with a root, and so what kind of
// kernel it is.

#ifndef TENON_TRANSFORM_OPS_CPU_GROUPING_KERNELKIND_H
#define TENON_TRANSFORM_OPS_CPU_GROUPING_KERNELKIND_H

#include "tenon/transform_ops/cpu/nest/Nest.h"

namespace tenon::cpu {

/// On the region or the function of a kernel, with its kind.
inline constexpr llvm::StringLiteral kernelAttrName = "tenon.kernel";

inline constexpr llvm::StringLiteral elementwiseKind = "elementwise";
/// A reduction, and elementwise ops on its terms and its results.
inline constexpr llvm::StringLiteral reductionKind = "reduction";
/// Ops that need a sum over each row, and then the row again.
inline constexpr llvm::StringLiteral normalizationKind = "normalization";
inline constexpr llvm::StringLiteral contractionKind = "contraction";
/// A convolution or a pooling with its channels last, and the layers that are
/// fused with it.
inline constexpr llvm::StringLiteral convolutionKind = "convolution";
/// Two contractions with a normalization between them.
inline constexpr llvm::StringLiteral attentionKind = "attention";

struct Kernel {
  llvm::StringRef kind;
  /// Its cut axes are those that threads can share.
  Nest nest;
  /// The ops of layers that the nest reads through windows.
  llvm::SmallVector<mlir::Operation *, 0> earlier = {};
};

Verdict<Kernel> findKernel(mlir::Operation *root);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_GROUPING_KERNELKIND_H
