// A linalg op taken apart, to be changed and built again as a `linalg.generic`.

#ifndef TENON_TRANSFORM_OPS_CPU_SIMPLIFY_GENERICFORM_H
#define TENON_TRANSFORM_OPS_CPU_SIMPLIFY_GENERICFORM_H

#include "tenon/transform_ops/cpu/nest/Views.h"

namespace tenon::cpu {

struct GenericForm {
  explicit GenericForm(mlir::linalg::LinalgOp op);

  /// Renumbers the loops. Each old one becomes a new one, or the constant 0.
  void replaceLoops(llvm::ArrayRef<mlir::AffineExpr> newLoops, unsigned count);
  /// Merges an operand's dimensions. Each group gets the index in `indices`.
  void collapseOperand(mlir::RewriterBase &rewriter, unsigned operand,
                       llvm::ArrayRef<mlir::ReassociationIndices> groups,
                       llvm::ArrayRef<mlir::AffineExpr> indices);
  /// Replaces the op, giving each result its old shape.
  mlir::linalg::GenericOp replace(mlir::RewriterBase &rewriter);

  mlir::linalg::LinalgOp op;
  /// The inputs and then the inits. A null one is dropped.
  llvm::SmallVector<mlir::Value> operands;
  llvm::SmallVector<mlir::AffineMap> maps;
  llvm::SmallVector<mlir::utils::IteratorType> kinds;
  /// The ops of the body that are dropped.
  llvm::SmallPtrSet<mlir::Operation *, 4> dead;

private:
  Indices loops;
  llvm::DenseMap<unsigned, llvm::SmallVector<mlir::ReassociationIndices>>
      collapsed;
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_SIMPLIFY_GENERICFORM_H
