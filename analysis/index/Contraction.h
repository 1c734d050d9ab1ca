// What counts as a contraction.

#ifndef TENON_ANALYSIS_INDEX_CONTRACTION_H
#define TENON_ANALYSIS_INDEX_CONTRACTION_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tenon {

/// A linalg op that reduces two or more inputs into one init: a matmul, a
/// convolution, or their quantized forms.
inline bool isContraction(mlir::Operation *op) {
  auto structured = llvm::dyn_cast_if_present<mlir::linalg::LinalgOp>(op);
  return structured && structured.getNumDpsInputs() >= 2 &&
         structured.getNumDpsInits() == 1 &&
         structured.getNumReductionLoops() > 0;
}

/// The batch, m, n and k loops of a contraction of two inputs with no windows.
inline std::optional<mlir::linalg::ContractionDimensions>
findContractionLoops(mlir::Operation *op) {
  auto structured = llvm::dyn_cast<mlir::linalg::LinalgOp>(op);
  if (!isContraction(op) || !structured.hasOnlyProjectedPermutations())
    return std::nullopt;
  auto loops = mlir::linalg::inferContractionDims(structured);
  if (llvm::failed(loops) || loops->k.empty())
    return std::nullopt;
  return std::move(*loops);
}

} // namespace tenon

#endif // TENON_ANALYSIS_INDEX_CONTRACTION_H
