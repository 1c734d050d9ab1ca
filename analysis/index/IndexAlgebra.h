// Reads index computations and loop bounds as linear forms.

#ifndef TENON_ANALYSIS_INDEX_INDEXALGEBRA_H
#define TENON_ANALYSIS_INDEX_INDEXALGEBRA_H

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/OpDefinition.h"
#include "tenon/analysis/index/LinearForm.h"

#include <deque>
#include <map>

namespace tenon {

/// An unknown of the forms that an `IndexAlgebra` makes.
struct Atom {
  enum class Kind {
    /// The signed value of `value`.
    Value,
    /// `lhs` divided by the positive constant `rhs`, rounded down.
    Quotient,
    /// Some function of `lhs` and `rhs`, which `function` identifies.
    Nonlinear,
    /// Any number that is not negative, such as a lane of a vector.
    Lane
  };

  Kind kind;
  mlir::Value value = nullptr;
  LinearForm lhs = 0, rhs = 0;
  llvm::StringRef function = {};
};

/// The values that an induction variable takes: from the greatest of `lower`,
/// by `step`, while below each of `upper`.
struct InductionRange {
  llvm::SmallVector<LinearForm, 1> lower, upper;
  /// Positive. Absent if it is not a constant.
  std::optional<int64_t> step;
};

/// Follows affine maps, `arith` and casts. It takes 64-bit arithmetic not to
/// wrap, and narrower arithmetic only where `nsw` or constant ranges say so.
///
/// It remembers values, so it must not be asked about a value made after one
/// that it has seen was erased, unless that one was passed to `forget`.
class IndexAlgebra {
public:
  LinearForm of(mlir::Value value);
  LinearForm of(mlir::OpFoldResult value);
  /// One form for each result of `map`.
  llvm::SmallVector<LinearForm, 2> of(mlir::AffineMap map,
                                      mlir::ValueRange operands);

  LinearForm multiply(const LinearForm &a, const LinearForm &b);
  LinearForm floorDiv(const LinearForm &dividend, const LinearForm &divisor);
  LinearForm mod(const LinearForm &dividend, const LinearForm &divisor);
  /// A new unknown that is not negative.
  LinearForm makeLane();

  /// Nothing unless `value` is an induction variable whose signed value rises.
  std::optional<InductionRange> getRange(mlir::Value value);

  /// A quick test that goes by the signs of the terms, so false proves nothing.
  bool isNonNegative(const LinearForm &form);

  const Atom &getAtom(unsigned unknown) const { return atoms[unknown]; }

  /// Whether `form` rests on a lane, or on a value for which `test` holds.
  bool dependsOn(const LinearForm &form,
                 llvm::function_ref<bool(mlir::Value)> test) const;

  void forget(mlir::Value value) { known.erase(value); }

private:
  LinearForm add(Atom atom);
  LinearForm intern(Atom atom);
  LinearForm apply(llvm::StringRef function, const LinearForm &lhs,
                   const LinearForm &rhs);
  LinearForm evaluate(mlir::AffineExpr expr, unsigned dimCount,
                      mlir::ValueRange operands);
  std::optional<LinearForm> derive(mlir::OpResult result);
  std::optional<LinearForm> deriveArithmetic(mlir::Operation *op);
  std::optional<LinearForm> deriveCast(mlir::Operation *op);

  std::deque<Atom> atoms;
  llvm::DenseMap<mlir::Value, LinearForm> known;
  std::map<std::tuple<llvm::StringRef, LinearForm, LinearForm>, unsigned>
      interned;
  unsigned depth = 0;
};

/// Whether `value` is defined in a region of `scope`.
bool isDefinedInside(mlir::Value value, mlir::Operation *scope);

/// Whether `op` is arithmetic or a `memref.dim`, and so gives the same results
/// for the same operands, at any time and on any thread.
bool isArithmetic(mlir::Operation *op);

} // namespace tenon

#endif // TENON_ANALYSIS_INDEX_INDEXALGEBRA_H
