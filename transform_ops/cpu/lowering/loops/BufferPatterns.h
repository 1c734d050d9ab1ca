// Lowers the memref ops that have no direct form in LLVM.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_LOOPS_BUFFERPATTERNS_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_LOOPS_BUFFERPATTERNS_H

#include "mlir/IR/PatternMatch.h"

namespace tenon {

/// Slices and reshapes become `memref.reinterpret_cast`.
void populateViewPatterns(mlir::RewritePatternSet &patterns);

/// Strided copies become loops, and atomic updates become ones that LLVM has.
void populateAccessPatterns(mlir::RewritePatternSet &patterns);

/// Views `buffer` as integers of `width` bits, which must take as many bytes as
/// its elements. LLVM's pointers have no type, so the cast vanishes there.
mlir::Value viewAsIntegers(mlir::OpBuilder &builder, mlir::Value buffer,
                           unsigned width);

/// The bits that a number of `width` bits takes in a buffer.
inline unsigned getStorageWidth(unsigned width) {
  return std::max<unsigned>(8, llvm::PowerOf2Ceil(width));
}

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_LOOPS_BUFFERPATTERNS_H
