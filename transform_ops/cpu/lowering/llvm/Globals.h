// Gives constants element types that LLVM can read.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_LLVM_GLOBALS_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_LLVM_GLOBALS_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tenon/interfaces/Refusal.h"

namespace tenon {

std::optional<Refusal> checkGlobal(mlir::memref::GlobalOp global);

/// Makes `global` a list of whole integers, unless MLIR converts it well as it
/// is. Its users no longer verify until they are converted too.
void spellAsIntegers(mlir::memref::GlobalOp global);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_LLVM_GLOBALS_H
