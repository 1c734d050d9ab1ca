// Decides which producers are worth computing with a root, and so what kind of
// kernel it is.

#ifndef TENON_TRANSFORM_OPS_CPU_GROUPING_KERNELKIND_H
#define TENON_TRANSFORM_OPS_CPU_GROUPING_KERNELKIND_H

#include "tenon/transform_ops/cpu/nest/KernelNames.h"
#include "tenon/transform_ops/cpu/nest/Nest.h"

namespace tenon::cpu {

struct Kernel {
  llvm::StringRef kind;
  /// Its cut axes are those that threads can share.
  Nest nest;
  /// The ops of layers that the nest reads through windows.
  llvm::SmallVector<mlir::Operation *, 0> earlier = {};
};

Verdict<Kernel> findKernel(mlir::Operation *root);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_GROUPING_KERNELKIND_H
