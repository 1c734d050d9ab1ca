// The arithmetic in a kernel, as a function of its arguments.

#ifndef TENON_TRANSFORM_OPS_CPU_GROUPING_FLOPCOUNT_H
#define TENON_TRANSFORM_OPS_CPU_GROUPING_FLOPCOUNT_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tenon::cpu {

/// A list of terms to add. Each is a factor, and then pairs of an argument and
/// its dimension whose sizes multiply it; dimension -1 is an index argument.
mlir::ArrayAttr countFlops(mlir::func::FuncOp kernel);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_GROUPING_FLOPCOUNT_H
