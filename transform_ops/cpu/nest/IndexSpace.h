// Index expressions that can be reasoned about before any IR is built.

#ifndef TENON_TRANSFORM_OPS_CPU_NEST_INDEXSPACE_H
#define TENON_TRANSFORM_OPS_CPU_NEST_INDEXSPACE_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tenon::cpu {

using Indices = llvm::SmallVector<mlir::AffineExpr, 4>;
using Substitution = llvm::DenseMap<mlir::AffineExpr, mlir::AffineExpr>;

/// In its expressions, a dimension is a *variable*: a loop that exists only in
/// the plan. A symbol is an index value of the payload, or a tensor's size.
class IndexSpace {
public:
  struct Range {
    static constexpr int64_t unbounded = int64_t{1} << 60;
    int64_t min = -unbounded, max = unbounded;
  };

  explicit IndexSpace(mlir::MLIRContext *context) : context(context) {}

  mlir::AffineExpr constant(int64_t value) const {
    return mlir::getAffineConstantExpr(value, context);
  }
  /// A variable that runs from 0 to `size`, exclusive.
  mlir::AffineExpr addVariable(mlir::AffineExpr size);
  mlir::AffineExpr getCount(mlir::AffineExpr variable) const {
    return counts[llvm::cast<mlir::AffineDimExpr>(variable).getPosition()];
  }
  /// Looks through `affine.apply` and `tensor.dim`.
  mlir::AffineExpr get(mlir::OpFoldResult index);
  /// Goes back to what gave the tensor its size, so that the size keeps no
  /// producer alive.
  mlir::AffineExpr getSize(mlir::Value tensor, unsigned dimension);
  mlir::AffineExpr getLoopSize(mlir::linalg::LinalgOp op, unsigned loop);
  /// The symbol's index value and -1, or its tensor and the dimension.
  std::pair<mlir::Value, int> getMeaning(mlir::AffineSymbolExpr symbol) const {
    return symbols[symbol.getPosition()].meaning;
  }

  /// Gives equal sums one form, and removes each division that the ranges and
  /// known factors decide.
  mlir::AffineExpr simplify(mlir::AffineExpr expression) const;
  mlir::AffineExpr substitute(mlir::AffineExpr expression,
                              const Substitution &substitution) const {
    return simplify(expression.replace(substitution));
  }
  Indices substitute(llvm::ArrayRef<mlir::AffineExpr> expressions,
                     const Substitution &substitution) const;
  Range getRange(mlir::AffineExpr expression) const;
  /// A number that divides each of its values; 0 if it is always 0.
  int64_t getDivisor(mlir::AffineExpr expression) const;
  /// Its one or two values, if it is a constant or a choice of constants.
  llvm::SmallVector<int64_t, 2> getChoices(mlir::AffineExpr expression) const;
  /// What it grows by in each step of `variable`, if that is constant.
  std::optional<int64_t> getSlope(mlir::AffineExpr expression,
                                  mlir::AffineExpr variable) const;

  /// The expression must have no variables.
  mlir::OpFoldResult build(mlir::OpBuilder &builder, mlir::Location location,
                           mlir::AffineExpr expression) const;
  mlir::Value buildValue(mlir::OpBuilder &builder, mlir::Location location,
                         mlir::AffineExpr expression) const;
  mlir::AffineExpr buildMin(mlir::OpBuilder &builder, mlir::Location location,
                            mlir::AffineExpr first, mlir::AffineExpr second);
  mlir::AffineExpr buildMax(mlir::OpBuilder &builder, mlir::Location location,
                            mlir::AffineExpr first, mlir::AffineExpr second);

private:
  struct Symbol {
    std::pair<mlir::Value, int> meaning;
    Range range;
    int64_t divisor = 1;
  };

  mlir::AffineExpr describe(mlir::Value index);
  Symbol describeOpaque(mlir::Value index);
  mlir::AffineExpr traceSize(mlir::Value tensor, unsigned dimension);
  mlir::AffineExpr addSymbol(Symbol symbol);
  Indices compose(mlir::AffineMap map, mlir::ValueRange operands);

  mlir::MLIRContext *context;
  Indices counts;
  llvm::SmallVector<Symbol> symbols;
  llvm::DenseMap<std::pair<mlir::Value, int>, mlir::AffineExpr> known;
  int depth = 0;
};

/// Its value, or `ShapedType::kDynamic`.
inline int64_t getStatic(mlir::AffineExpr expression) {
  auto constant = llvm::dyn_cast<mlir::AffineConstantExpr>(expression);
  return constant ? constant.getValue() : mlir::ShapedType::kDynamic;
}

inline bool dependsOn(mlir::AffineExpr expression, mlir::AffineExpr variable) {
  auto dimension = llvm::dyn_cast_if_present<mlir::AffineDimExpr>(variable);
  return dimension && expression.isFunctionOfDim(dimension.getPosition());
}
inline bool dependsOn(llvm::ArrayRef<mlir::AffineExpr> expressions,
                      mlir::AffineExpr variable) {
  return llvm::any_of(expressions, [&](mlir::AffineExpr expression) {
    return dependsOn(expression, variable);
  });
}

/// Whether it is small, and its constants too. Anything else stays a value of
/// its own, so that the algebra neither overflows nor takes long.
bool isTame(mlir::AffineExpr expression);

/// In the order of their first use.
Indices getVariables(llvm::ArrayRef<mlir::AffineExpr> expressions);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_NEST_INDEXSPACE_H
