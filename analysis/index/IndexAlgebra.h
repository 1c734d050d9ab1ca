// Reads index computations and loop bounds as linear forms.

#ifndef TENON_ANALYSIS_INDEX_INDEXALGEBRA_H
#define TENON_ANALYSIS_INDEX_INDEXALGEBRA_H

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/OpDefinition.h"
#include "tenon/analysis/index/LinearForm.h"
#include "tenon/interfaces/AppliedMap.h"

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
    /// Some 64-bit function of `lhs` and `rhs`, which `function` identifies.
    Nonlinear,
    /// Any number that is not negative, such as a lane of a vector.
    Lane
  };

  Kind kind;
  mlir::Value value = nullptr;
  LinearForm lhs = 0, rhs = 0;
  llvm::StringRef function = {};
  /// Whether this is a quotient by 2^64, which counts how often a sum wraps.
  bool countsWraps = false;
};

/// From `low` to `high`, inclusive.
struct Interval {
  static Interval ofIndex();
  bool contains(const Interval &other) const {
    return low <= other.low && other.high <= high;
  }

  LinearForm::Number low, high;
};

/// The values that an induction variable takes: from the greatest of `lower`,
/// by `step`, while below each of `upper`.
struct InductionRange {
  llvm::SmallVector<LinearForm, 1> lower, upper;
  /// Positive. Absent if it is not a constant.
  std::optional<int64_t> step;
};

/// Follows affine maps, `arith` and casts. The form of a value is its signed
/// value, exactly. So where 64-bit arithmetic may wrap, the form says so:
///
///   n + 1   becomes   n + 1 - 2^64 * floor((n + 1 + 2^63) / 2^64)
///
/// Narrower arithmetic that may wrap is an unknown of its own. An affine
/// expression is over the integers, and is undefined if it overflows.
///
/// It remembers values, so it must not be asked about a value made after one
/// that it has seen was erased.
class IndexAlgebra {
public:
  enum class Follow {
    All,
    /// Only sums of multiples of values, as if they never wrapped. For hints.
    PlainSums
  };
  explicit IndexAlgebra(Follow follow = Follow::All) : follow(follow) {}

  LinearForm of(mlir::Value value);
  LinearForm of(mlir::OpFoldResult value);
  /// The same, for a use outside the affine dialect, which sees the 64 bits
  /// that an `affine.apply` computes even if it overflows.
  LinearForm ofOperand(mlir::Value value);
  llvm::SmallVector<LinearForm, 2> of(const AppliedMap &applied);
  /// One form for each result of `map`.
  llvm::SmallVector<LinearForm, 2> of(mlir::AffineMap map,
                                      mlir::ValueRange operands);

  LinearForm multiply(const LinearForm &a, const LinearForm &b);
  LinearForm floorDiv(const LinearForm &dividend, const LinearForm &divisor);
  LinearForm mod(const LinearForm &dividend, const LinearForm &divisor);
  /// The signed 64-bit value that equals `form` modulo 2^64.
  LinearForm wrap(const LinearForm &form);
  /// A form that equals `form` modulo 2^64, without the counts of wraps.
  LinearForm dropWraps(LinearForm form) const;
  /// A new unknown that is not negative.
  LinearForm makeLane();

  /// Nothing unless `value` is an induction variable whose signed value rises.
  std::optional<InductionRange> getRange(mlir::Value value);

  /// Goes by the constant range of each term. `Bounds` knows more.
  Interval getInterval(const LinearForm &form);
  bool isNonNegative(const LinearForm &form) {
    return getInterval(form).low >= 0;
  }
  bool isNonNegative(mlir::Value value);

  /// Whether each unknown of `form` is a value.
  bool isPlainSum(const LinearForm &form) const;
  const Atom &getAtom(unsigned unknown) const { return atoms[unknown]; }

  /// Whether `form` rests on a lane, or on a value for which `test` holds.
  bool dependsOn(const LinearForm &form,
                 llvm::function_ref<bool(mlir::Value)> test) const;

  /// Takes `value`, which has not been asked about, to be a constant.
  void assume(mlir::Value value, int64_t constant) { known[value] = constant; }

private:
  LinearForm add(Atom atom);
  LinearForm intern(Atom atom);
  LinearForm apply(llvm::StringRef function, const LinearForm &lhs,
                   const LinearForm &rhs);
  LinearForm evaluate(mlir::AffineExpr expr, unsigned dimCount,
                      mlir::ValueRange operands);
  std::optional<LinearForm> derive(mlir::OpResult result);
  std::optional<LinearForm> deriveArithmetic(mlir::Operation *op);
  std::optional<LinearForm> deriveDivision(mlir::Operation *op);
  std::optional<LinearForm> deriveCast(mlir::Operation *op);
  std::optional<InductionRange> deriveRange(mlir::Value value);
  Interval deriveInterval(const Atom &atom);

  Follow follow;
  std::deque<Atom> atoms;
  llvm::SmallDenseMap<unsigned, Interval> intervals;
  llvm::SmallDenseMap<mlir::Value, std::optional<InductionRange>> ranges;
  llvm::SmallDenseMap<mlir::Value, LinearForm, 16> known;
  std::map<std::tuple<llvm::StringRef, LinearForm, LinearForm>, unsigned>
      interned;
  unsigned depth = 0;
};

/// Whether `value` is defined in a region of `scope`.
bool isDefinedInside(mlir::Value value, mlir::Operation *scope);

/// Whether `value` may differ between two moments in one run of `scope`.
bool variesIn(mlir::Value value, mlir::Operation *scope);

/// 2^64.
const LinearForm::Number &getWrapModulus();

/// Whether `op` is arithmetic or a `memref.dim`, and so gives the same results
/// for the same operands, at any time and on any thread.
bool isArithmetic(mlir::Operation *op);

} // namespace tenon

#endif // TENON_ANALYSIS_INDEX_INDEXALGEBRA_H
