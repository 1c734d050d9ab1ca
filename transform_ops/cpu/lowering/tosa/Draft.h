// The ops that will replace one op, built aside from the payload.
//
// A rule's `analyze` builds a draft, and rejects it at any point. Its `commit`
// only copies the draft in, so it cannot fail.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_DRAFT_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_DRAFT_H

#include "mlir/IR/PatternMatch.h"
#include "tenon/interfaces/Refusal.h"
#include "tenon/transform_ops/cpu/lowering/tosa/ScalarBuilder.h"

#include <optional>

namespace tenon {

using Sizes = llvm::SmallVector<mlir::OpFoldResult>;
using Values = llvm::SmallVector<mlir::Value, 4>;
using Subscripts = llvm::SmallVector<mlir::AffineExpr>;

inline int64_t getRank(mlir::Value shaped) {
  return llvm::cast<mlir::ShapedType>(shaped.getType()).getRank();
}

class Draft : public ScalarBuilder {
public:
  /// An operand of a loop nest. A scalar has no subscripts.
  struct Access {
    mlir::Value value;
    Subscripts subscripts;
  };

  explicit Draft(mlir::Operation *target)
      : ScalarBuilder(target->getLoc()), target(target) {}

  /// What stands for a value of the payload. The draft never uses the value
  /// itself, since that would change the payload's use lists.
  mlir::Value capture(mlir::Value outer);

  /// Only the first reason is kept.
  template <typename... Arguments>
  void reject(const char *format, Arguments &&...arguments) {
    if (!reason)
      reason = llvm::formatv(format, std::forward<Arguments>(arguments)...);
  }
  bool isRejected() const { return reason.has_value(); }

  /// Drops unused ops, and says what is wrong with the draft, if anything.
  std::optional<Refusal> finish();
  /// Replaces the target.
  void commit(mlir::RewriterBase &rewriter);

  /// An attribute exactly if the type has the size. Dynamic sizes that visibly
  /// have one origin are one value.
  mlir::OpFoldResult size(mlir::Value shaped, unsigned dim);
  Sizes sizes(mlir::Value shaped);
  /// Folded arithmetic on sizes.
  template <typename Op>
  mlir::OpFoldResult compute(mlir::OpFoldResult left,
                             mlir::OpFoldResult right) {
    mlir::Value first = index(left);
    return simplify(createOrFold<Op>(location, first, index(right)));
  }
  template <typename Op>
  mlir::OpFoldResult compute(mlir::OpFoldResult left, int64_t right) {
    return compute<Op>(left, getIndexAttr(right));
  }
  static mlir::OpFoldResult simplify(mlir::Value size);

  mlir::Value empty(llvm::ArrayRef<mlir::OpFoldResult> sizes, mlir::Type type);
  mlir::Value filled(llvm::ArrayRef<mlir::OpFoldResult> sizes,
                     mlir::Value scalar);
  /// Changes only what the type says of the sizes.
  mlir::Value castTo(mlir::Value tensor, llvm::ArrayRef<int64_t> shape);
  mlir::Value pad(mlir::Value tensor, llvm::ArrayRef<mlir::OpFoldResult> low,
                  llvm::ArrayRef<mlir::OpFoldResult> high, mlir::Value scalar);
  mlir::Value transpose(mlir::Value tensor, llvm::ArrayRef<int64_t> order);
  /// A collapse and an expansion, which leave alone the dimensions they can.
  mlir::Value reshape(mlir::Value tensor,
                      llvm::ArrayRef<mlir::OpFoldResult> sizes);
  mlir::Value extract(mlir::Value tensor, mlir::ValueRange indices);

  /// The loops 0 to `count - 1`, or those that are listed.
  Subscripts firstLoops(int64_t count);
  Subscripts loops(llvm::ArrayRef<int64_t> positions);
  /// In the body of a nest, the iteration of each of the first loops.
  Values iterations(int64_t count);

  /// A `linalg.generic`, which reduces over the loops that `outputs` lack.
  /// `yield` gets an element of each input, then of each output.
  Values nest(llvm::ArrayRef<Access> inputs, llvm::ArrayRef<Access> outputs,
              llvm::function_ref<Values(mlir::ValueRange)> yield);
  /// A new tensor from the elements of `inputs`: scalars, or tensors of its
  /// rank whose static sizes of 1 are broadcast.
  mlir::Value map(mlir::ValueRange inputs,
                  llvm::ArrayRef<mlir::OpFoldResult> sizes, mlir::Type type,
                  llvm::function_ref<mlir::Value(mlir::ValueRange)> yield);
  mlir::Value convertAll(mlir::Value tensor, mlir::Type type,
                         Sign sign = Sign::Signed);

  mlir::Operation *const target;
  /// One for each result of the target, and of its type.
  Values results;

private:
  Values captured;
  llvm::DenseMap<mlir::Value, mlir::Value> standIns;
  llvm::DenseMap<std::pair<mlir::Value, unsigned>, mlir::Value> dims;
  std::optional<std::string> reason;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_DRAFT_H
