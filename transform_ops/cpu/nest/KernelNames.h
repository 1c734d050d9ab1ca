// How the IR says what kind a kernel is.

#ifndef TENON_TRANSFORM_OPS_CPU_NEST_KERNELNAMES_H
#define TENON_TRANSFORM_OPS_CPU_NEST_KERNELNAMES_H

#include "llvm/ADT/StringRef.h"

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

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_NEST_KERNELNAMES_H
