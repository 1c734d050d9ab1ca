// Gives constants and ml_program's globals a form that a buffer can hold.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_GLOBALS_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_GLOBALS_H

#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/IR/PatternMatch.h"
#include "tenon/interfaces/Refusal.h"

#include <optional>

namespace tenon {

/// Whether it is a resource that MLIR can't translate to LLVM: one of rank 0,
/// or one whose elements don't fill whole bytes.
bool isOddResource(mlir::Attribute value);
std::optional<Refusal> checkOddResource(mlir::Attribute value);
/// The same elements as a dense attribute.
mlir::DenseElementsAttr inlineResource(mlir::Attribute value);

std::optional<Refusal> checkGlobal(mlir::ml_program::GlobalOp global,
                                   llvm::ArrayRef<mlir::Operation *> accesses);
/// Makes it a `memref.global`, which its loads and stores copy from and to.
void lowerGlobal(mlir::RewriterBase &rewriter,
                 mlir::ml_program::GlobalOp global,
                 llvm::ArrayRef<mlir::Operation *> accesses);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_GLOBALS_H
