// Whether an iteration writes all that it reads of a buffer.

#ifndef TENON_TRANSFORM_OPS_LOOPS_PARALLEL_COVERAGE_H
#define TENON_TRANSFORM_OPS_LOOPS_PARALLEL_COVERAGE_H

#include "tenon/analysis/dependence/Dependence.h"

namespace tenon {

/// Whether each element that `read` takes has been stored to earlier in the
/// same iteration of `loop`. `accesses` all go through the memref of `read`.
bool isWrittenFirst(const Access &read, llvm::ArrayRef<Access> accesses,
                    mlir::Operation *loop, DependenceAnalysis &dependences);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_PARALLEL_COVERAGE_H
