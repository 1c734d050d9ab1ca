// What a nest reads from memory, once the producers that need no buffer are
// computed where they are read.

#ifndef TENON_TRANSFORM_OPS_CPU_NEST_READS_H
#define TENON_TRANSFORM_OPS_CPU_NEST_READS_H

#include "tenon/transform_ops/cpu/nest/Nest.h"
#include "llvm/ADT/SetVector.h"

namespace tenon::cpu {

struct Reads {
  /// A read of a stored tensor.
  struct Load {
    Access access;
    /// The operand that holds the tensor.
    mlir::OpOperand *use;
    /// The member's operand that needs it; null if the root is not a member.
    mlir::OpOperand *reader;
    /// Whether an elementwise op lies between the two.
    bool isConverted;
  };
  /// An index that crosses from one piece of a concat or a pad to the next.
  struct Crossing {
    mlir::Operation *op;
    unsigned dimension;
    mlir::AffineExpr index;
  };

  /// With `repeatsCheapOps`, an op or two are computed again for each consumer
  /// if that saves a buffer.
  Reads(const Nest &nest, bool repeatsCheapOps);

  llvm::SmallVector<const Load *> getLoads(mlir::OpOperand *reader) const;
  llvm::SmallVector<const Load *> getLoads(mlir::Operation *member) const;
  /// The crossing whose index steps with `variable` alone, if each of its
  /// pieces can be given a loop of its own.
  const Crossing *findCrossing(mlir::AffineExpr variable,
                               const IndexSpace &space) const;

  /// The views, pads, concats and elementwise ops that are read through.
  llvm::SetVector<mlir::Operation *> inlined;
  llvm::SmallVector<Load> loads;
  llvm::SmallVector<Crossing> crossings;
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_NEST_READS_H
