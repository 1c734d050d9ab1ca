// Follows an element back through the ops that only move data.

#ifndef TENON_TRANSFORM_OPS_CPU_NEST_VIEWS_H
#define TENON_TRANSFORM_OPS_CPU_NEST_VIEWS_H

#include "tenon/interfaces/Refusal.h"
#include "tenon/transform_ops/cpu/nest/IndexSpace.h"

namespace tenon::cpu {

/// One element of a tensor, or a scalar with no indices.
struct Access {
  mlir::Operation *getProducer() const { return tensor.getDefiningOp(); }
  bool operator==(const Access &other) const {
    return tensor == other.tensor && indices == other.indices;
  }

  mlir::Value tensor;
  Indices indices;
};

/// Why `op` is not a linalg op on ranked tensors that writes each element of
/// each result from one point of its parallel loops.
std::optional<Refusal> checkRegular(mlir::Operation *op);
/// Null unless `checkRegular` passes.
mlir::linalg::LinalgOp asRegular(mlir::Operation *op);

/// The point of the parallel loops that gives `result`, a result of a regular
/// op. The reduction loops are null.
Indices findLoops(const Access &result, const IndexSpace &space);
Access accessOperand(mlir::OpOperand &operand,
                     llvm::ArrayRef<mlir::AffineExpr> loops,
                     const IndexSpace &space);
bool isReadByBody(mlir::OpOperand &operand);

/// Whether each element of the result is one of the first operand: a slice,
/// reshape, cast, unpack, pack with no padding, copy, transpose, broadcast or
/// fill.
bool isView(mlir::Operation *op);
/// Whether it is a view that leaves a buffer as it is.
bool isReshape(mlir::Operation *op);
Access stepThroughView(const Access &access, IndexSpace &space);

/// Whether the result is pieces side by side: a concat, or a pad with one
/// value. A pad has three pieces along each dimension that it pads.
bool isPiecewise(mlir::Operation *op);
/// Where each piece but the first starts along `dimension`.
Indices findSeams(mlir::Operation *op, unsigned dimension, IndexSpace &space);
/// The element in a concat's input, or in a pad's source.
Access stepIntoInput(const Access &access, unsigned input, IndexSpace &space);

/// How an access moves from one step of a variable to the next.
enum class Motion { None, Contiguous, Strided };
/// Looks only within aligned groups of `lanes` steps.
Motion findMotion(const Access &access, mlir::AffineExpr variable,
                  int64_t lanes, IndexSpace &space);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_NEST_VIEWS_H
