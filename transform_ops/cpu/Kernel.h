// Builds the vector code for one register tile of a chain.

#ifndef TENON_TRANSFORM_OPS_CPU_KERNEL_H
#define TENON_TRANSFORM_OPS_CPU_KERNEL_H

#include "tenon/transform_ops/cpu/Cover.h"
#include "tenon/transform_ops/cpu/VectorizeContraction.h"

namespace tenon {

/// Writes the tile into `destination` and returns the new tensor. The loops
/// over the reductions go into `loops`.
mlir::Value buildKernel(mlir::OpBuilder &builder,
                        const VectorizeContraction::Plan &plan, TileSide rows,
                        TileSide columns, mlir::Value destination,
                        llvm::SmallVectorImpl<mlir::Operation *> &loops);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_KERNEL_H
