// When a function's tensors are used. Time is an op's place in the text.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_TENSORUSES_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_TENSORUSES_H

#include "mlir/IR/Operation.h"

namespace tenon::bufferize {

using Time = int64_t;

/// Whether the op looks at this operand's elements, and not only at its shape.
bool readsElements(mlir::OpOperand &operand);

/// The values that enter one of a loop's regions, and those that leave it,
/// less induction variables and conditions.
mlir::ValueRange getCarriedArguments(mlir::Block &body);
llvm::MutableArrayRef<mlir::OpOperand> getCarriedYields(mlir::Block &body);

class TensorUses {
public:
  struct Read {
    Time time;
    mlir::OpOperand *operand;
  };
  struct Uses {
    /// In order of time.
    llvm::SmallVector<Read, 2> reads;
    Time last = 0;
  };
  /// Gives the operand whose shape a call's result has, or null.
  using CallShapes = llvm::function_ref<mlir::Value(mlir::OpResult)>;

  TensorUses(mlir::Operation *function, CallShapes callShapes);

  Time getBegin(mlir::Operation *op) const { return spans.lookup(op).first; }
  /// The time of the last op inside `op`.
  Time getEnd(mlir::Operation *op) const { return spans.lookup(op).second; }
  const Uses &getUses(mlir::Value tensor) const;

  /// Whether each iteration leaves this carried tensor with the shape it had.
  bool keepsShape(mlir::Block &body, unsigned position) const;

private:
  void visit(mlir::Operation *op, CallShapes callShapes);
  mlir::Value findSameShape(mlir::OpResult result, CallShapes callShapes) const;
  mlir::Value getShapeOrigin(mlir::Value tensor) const {
    return shapeOrigins.lookup_or(tensor, tensor);
  }

  Time clock = 0;
  llvm::DenseMap<mlir::Operation *, std::pair<Time, Time>> spans;
  llvm::DenseMap<mlir::Value, Uses> uses;
  llvm::DenseMap<mlir::Value, mlir::Value> shapeOrigins;
  Uses none;
};

} // namespace tenon::bufferize

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_TENSORUSES_H
