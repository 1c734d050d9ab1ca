// A temporary that all iterations reuse, and of which each could have its own.

#ifndef TENON_TRANSFORM_OPS_LOOPS_PARALLEL_PRIVATEBUFFER_H
#define TENON_TRANSFORM_OPS_LOOPS_PARALLEL_PRIVATEBUFFER_H

#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "tenon/analysis/dependence/Dependence.h"
#include "tenon/transform_ops/loops/common/CountedLoop.h"

namespace tenon {

struct PrivateBuffer {
  /// Nothing unless no iteration reads what another left in the buffer of
  /// `sample`. `all` has the loop's accesses.
  static std::optional<PrivateBuffer> find(CountedLoop loop,
                                           const Access &sample,
                                           const AccessSet &all,
                                           DependenceAnalysis &dependences);

  /// Allocates an iteration's copy.
  mlir::Value createCopy(mlir::ImplicitLocOpBuilder &b) const;

  mlir::Value memref;
  llvm::SmallVector<mlir::OpOperand *> uses;
  /// Whether code outside the loop may read what the last iteration wrote.
  /// That one then works on the buffer itself.
  bool isReadLater;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_PARALLEL_PRIVATEBUFFER_H
