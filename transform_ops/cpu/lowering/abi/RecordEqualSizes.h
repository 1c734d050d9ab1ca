// Finds the sizes of a function's arguments that its ops need to be equal.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_ABI_RECORDEQUALSIZES_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_ABI_RECORDEQUALSIZES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "tenon/interfaces/Rule.h"

namespace tenon {

/// An affine map whose symbols are the arguments' dynamic sizes, in order, and
/// whose results are equal in pairs.
inline constexpr llvm::StringLiteral equalSizesName = "tenon.equal_sizes";

/// The results of that map. There are none if the function's signature has
/// changed since they were recorded.
llvm::ArrayRef<mlir::AffineExpr> getEqualSizes(mlir::func::FuncOp function);

/// Whether `op` is a public function with a body.
bool isEntryPoint(mlir::Operation *op);

class RecordEqualSizes : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::func::FuncOp function;
    mlir::AffineMap equalSizes;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return isEntryPoint(op);
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);

private:
  /// The sizes of a shaped value, or the one value of an index. Null is
  /// unknown.
  using Sizes = llvm::SmallVector<mlir::AffineExpr, 4>;
  /// What a function needs and returns, in terms of its own dynamic sizes.
  struct Summary {
    Sizes equalPairs;
    llvm::SmallVector<Sizes, 1> results;
  };
  class Tracer;

  Summary summarize(mlir::func::FuncOp function, unsigned depth);

  llvm::DenseMap<mlir::Operation *, Summary> summaries;
  mlir::SymbolTableCollection symbols;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_ABI_RECORDEQUALSIZES_H
