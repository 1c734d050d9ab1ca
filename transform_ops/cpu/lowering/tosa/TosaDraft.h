// A draft that replaces a TOSA op. Inside it every tensor is ranked, and every
// integer signless: operands and results are adapted at its edges.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_TOSADRAFT_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_TOSADRAFT_H

#include "tenon/transform_ops/cpu/lowering/tosa/Draft.h"

namespace tenon {

/// The signless type with the bits of an unsigned, quantized or `mxint8`
/// element. Any other type is its own.
mlir::Type getStorageType(mlir::Type element);
mlir::Type getStorageType(mlir::Value tensor);

/// How a TOSA op reads the elements of its operand or result. `true` is 1.
Sign getSign(mlir::Value tensor);

/// Whether `op` only changes the type of a tensor, as a draft's edges do.
bool isAdapter(mlir::Operation *op);

/// Where TOSA has a `nan_mode`, it is this.
Extremum getExtremum(mlir::Operation *op, bool greatest);

class TosaDraft : public Draft {
public:
  using Draft::Draft;

  /// Rejects the draft unless `operand` is a scalar, a vector or a plain tensor
  /// whose rank is known, from its type or from the op that was lowered to it.
  bool accepts(mlir::Value operand);
  /// Rejects the draft unless the first operands have these ranks.
  bool hasRanks(llvm::ArrayRef<int64_t> ranks);
  /// Rejects the draft unless `tensor` has this dimension.
  bool hasAxis(mlir::Value tensor, int64_t axis);

  /// These take an accepted operand of the target.
  mlir::Value input(mlir::Value operand);
  /// Null unless the operand is a constant with one value.
  mlir::Value splat(mlir::Value operand);
  /// The first element.
  mlir::Value scalar(mlir::Value operand);
  /// `operand` less its zero point, in a type that is signed and wide enough.
  mlir::Value centered(mlir::Value operand, mlir::Value zeroPoint);
  /// The entries of a `!tosa.shape`; if not `count`, the draft is rejected.
  Sizes shape(mlir::Value operand, int64_t count);

  /// Repeats the dynamic dimensions that turn out to be 1, up to the sizes
  /// `to`.
  mlir::Value stretch(mlir::Value tensor,
                      llvm::ArrayRef<mlir::OpFoldResult> to);
  /// `map`, with TOSA's broadcast of `operands`: a dynamic size may be 1.
  mlir::Value
  broadcast(mlir::ValueRange operands, mlir::Type type,
            llvm::function_ref<mlir::Value(mlir::ValueRange)> yield);

  /// The storage type of the target's first result.
  mlir::Type resultType() { return getStorageType(target->getResult(0)); }
  /// The size that the first result's type gives, or `kDynamic`.
  int64_t declaredSize(unsigned dim);
  /// Sets the next result.
  void give(mlir::Value value);

private:
  mlir::Value retype(mlir::Value tensor, mlir::Type element);
};

/// How a window moves over the spatial dimensions of an N...C tensor.
struct Window {
  /// Pads the spatial dimensions.
  mlir::Value pad(Draft &draft, mlir::Value input, mlir::Value scalar) const;
  /// The batch, the number of positions in each dimension, and the channels.
  Sizes getOutputSizes(Draft &draft, mlir::Value input) const;

  Sizes kernel;
  /// Before and after, for each dimension.
  llvm::ArrayRef<int64_t> padding;
  llvm::ArrayRef<int64_t> strides;
  llvm::ArrayRef<int64_t> dilations;
};

// Each of these drafts a group of ops, and returns false for any other op.
bool draftElementwise(TosaDraft &draft);
bool draftQuantization(TosaDraft &draft);
bool draftContraction(TosaDraft &draft);
bool draftReduction(TosaDraft &draft);
bool draftDataMovement(TosaDraft &draft);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_TOSADRAFT_H
