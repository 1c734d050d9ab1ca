// Packs a block of a weight at run time.

#ifndef TENON_TRANSFORM_OPS_CPU_PANELCOPY_H
#define TENON_TRANSFORM_OPS_CPU_PANELCOPY_H

#include "tenon/transform_ops/cpu/Chain.h"
#include "tenon/transform_ops/cpu/Tiles.h"

namespace tenon {

mlir::Value createPanelBuffer(mlir::OpBuilder &builder, mlir::Location location,
                              int64_t depth, int64_t columns, int64_t lanes,
                              mlir::Type element);

/// Copies `panel`, a matrix over the depth and the columns in either order,
/// into `buffer`, and returns the copy, with the depth first.
TensorAccess copyPanel(mlir::OpBuilder &builder, mlir::Location location,
                       const TensorAccess &panel, mlir::Value buffer,
                       int64_t lanes);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_PANELCOPY_H
