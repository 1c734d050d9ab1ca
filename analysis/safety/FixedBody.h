// Tells the regions that a rewrite may not put other ops in.

#ifndef TENON_ANALYSIS_SAFETY_FIXEDBODY_H
#define TENON_ANALYSIS_SAFETY_FIXEDBODY_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tenon {

inline bool hasPrefix(mlir::Operation *op,
                      llvm::ArrayRef<llvm::StringRef> prefixes) {
  llvm::StringRef name = op->getName().getStringRef();
  return llvm::any_of(prefixes, [&](llvm::StringRef prefix) {
    return name.starts_with(prefix);
  });
}

/// MLIR has no trait for an op that prescribes what its regions hold.
inline bool hasFixedBody(mlir::Operation *op) {
  namespace linalg = mlir::linalg;
  if (llvm::isa<linalg::LinalgOp>(op))
    return !llvm::isa<linalg::GenericOp, linalg::MapOp, linalg::ReduceOp>(op);
  return hasPrefix(op, {"vector.mask", "omp.atomic.", "omp.sections",
                        "omp.teams", "acc.atomic.", "llvm.mlir.", "emitc.",
                        "spirv.", "pdl.", "pdl_interp.", "transform."});
}

} // namespace tenon

#endif // TENON_ANALYSIS_SAFETY_FIXEDBODY_H
