// Runs a linalg op on constants at compile time.

#ifndef TENON_TRANSFORM_OPS_CPU_SIMPLIFY_EVALUATION_H
#define TENON_TRANSFORM_OPS_CPU_SIMPLIFY_EVALUATION_H

#include "mlir/IR/AsmState.h"
#include "tenon/transform_ops/cpu/simplify/ConstantReader.h"

namespace tenon::cpu {

class Evaluation {
public:
  /// Where each point of the loops finds its element of one operand.
  struct Source {
    /// Nothing if the value does not depend on the operand.
    std::optional<ConstantReader> constant;
    int64_t offset = 0;
    llvm::SmallVector<int64_t> strides;
  };

  /// For a value of the body of a regular op. Only what it yields may be asked
  /// of a reduction.
  static Verdict<Evaluation> plan(mlir::linalg::LinalgOp op,
                                  mlir::Value wanted);

  uint64_t countOps() const;
  /// Of the largest constant that it reads.
  int64_t getStoredBytes() const;
  /// Gives the value for each element of the result, in row-major order.
  void run(llvm::function_ref<void(Number)> take);

private:
  Evaluation(mlir::linalg::LinalgOp op, ScalarProgram program)
      : op(op), program(std::move(program)) {}

  mutable mlir::linalg::LinalgOp op;
  ScalarProgram program;
  llvm::SmallVector<Source> sources;
};

mlir::AsmResourceBlob allocateElements(mlir::RankedTensorType type);
/// A resource, unless it is small.
mlir::TypedAttr toConstant(mlir::RankedTensorType type,
                           mlir::AsmResourceBlob elements);

/// A constant of at most this many bytes is not worth keeping compressed.
constexpr int64_t smallConstantBytes = 64 << 10;

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_SIMPLIFY_EVALUATION_H
