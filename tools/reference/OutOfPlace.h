// Gives each tensor a buffer of its own, with no analysis of aliases.

#ifndef TENON_TOOLS_REFERENCE_OUTOFPLACE_H
#define TENON_TOOLS_REFERENCE_OUTOFPLACE_H

#include "mlir/IR/BuiltinOps.h"
#include "tenon/tools/reference/ArrayBuilder.h"

namespace tenon::tools {

/// Replaces tensors and linalg ops with loops over buffers. Reports the first
/// op that it can't.
mlir::LogicalResult computeOutOfPlace(mlir::ModuleOp model);

/// The operands of the op that is being replaced. No two tensors share a
/// buffer, so nothing that the op writes can change what it, or another op,
/// reads.
class Operands {
public:
  virtual ~Operands() = default;

  /// The buffer of a tensor, to read. Any other value stands for itself.
  virtual mlir::Value read(mlir::Value value) = 0;

  /// A copy of a tensor, to change or to keep. Where the original would be
  /// freed after this one use, the original is that copy.
  virtual mlir::Value take(mlir::Value value) = 0;
};

/// These build what computes `op`, and return a new buffer for each tensor that
/// it yields, or nothing if the op is not of their kind. The tensors in its
/// regions are already gone.
std::optional<Indices> buildTensorOp(mlir::Operation *op, Operands &operands,
                                     ArrayBuilder &builder);
std::optional<Indices> buildLinalgOp(mlir::Operation *op, Operands &operands,
                                     ArrayBuilder &builder);

/// Does what an `insert_slice` or a `parallel_insert_slice` says.
void insertSlice(mlir::Operation *op, mlir::Value source, mlir::Value dest,
                 ArrayBuilder &builder);

} // namespace tenon::tools

#endif // TENON_TOOLS_REFERENCE_OUTOFPLACE_H
