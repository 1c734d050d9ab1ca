// Asks whether some executions of ops can stand in a given relation.

#ifndef TENON_ANALYSIS_INDEX_SCENARIO_H
#define TENON_ANALYSIS_INDEX_SCENARIO_H

#include "tenon/analysis/index/ConstraintSystem.h"
#include "tenon/analysis/index/IndexAlgebra.h"

namespace tenon {

/// Constraints on the values that several executions see. Loop bounds and the
/// meaning of divisions, minima and maxima come with the values they concern.
/// Copy a scenario to ask several questions that start alike.
class Scenario {
public:
  /// One moment in the run of a scope. The values that may change inside the
  /// scope are its own; all executions share the others.
  using Execution = unsigned;

  enum class Detail {
    /// Enough to compare subscripts.
    Quick,
    /// Also the range of each value, which operand a minimum or maximum is, and
    /// what ops declare through MLIR's `ValueBoundsOpInterface`.
    Full
  };
  explicit Scenario(IndexAlgebra &algebra, Detail detail = Detail::Quick)
      : algebra(&algebra), detail(detail) {}

  /// Without a scope, no value is its own.
  Execution addExecution(mlir::Operation *scope);

  /// Translates a form of the algebra into the unknowns of this scenario.
  LinearForm at(Execution execution, const LinearForm &form);
  LinearForm at(Execution execution, mlir::Value value) {
    return at(execution, algebra->of(value));
  }

  /// The size of a dimension of a ranked tensor or memref.
  LinearForm sizeAt(Execution execution, mlir::Value shaped, unsigned dim);
  LinearForm addUnknown() { return LinearForm::ofUnknown(unknownCount++); }

  void requireZero(LinearForm form) { always.zero.push_back(std::move(form)); }
  void requireNonNegative(LinearForm form) {
    always.nonNegative.push_back(std::move(form));
  }
  void requireAny(llvm::SmallVector<ConstraintSystem, 0> alternatives);

  /// Requires the conditions of the `affine.if` and `scf.if` around `op`.
  void requireReached(Execution execution, mlir::Operation *op);

  /// False only if the constraints cannot all hold.
  bool isPossible() const;
  /// Whether they can hold while `form` is negative.
  bool allowsNegative(const LinearForm &form) const;
  /// A number that `form` never exceeds, if one is found.
  std::optional<LinearForm::Number> findGreatest(const LinearForm &form) const;

private:
  /// The execution, or a mark for what all executions share.
  unsigned getOwner(Execution execution, mlir::Value value) const;
  void requireInterval(Execution execution, unsigned atom);
  void describeDeclared(Execution execution, mlir::Value value,
                        std::optional<int64_t> dim, const LinearForm &unknown);
  LinearForm bind(Execution execution, unsigned atom);
  void describeValue(Execution execution, mlir::Value value,
                     const LinearForm &unknown);
  void describeInduction(Execution execution, mlir::Value value,
                         const LinearForm &unknown);
  void requireCondition(Execution execution, ConstraintSystem condition,
                        bool holds);
  /// Whether `test` holds for some way to make the choices from `nextChoice`
  /// on.
  bool anyCase(ConstraintSystem chosen, size_t nextChoice,
               llvm::function_ref<bool(ConstraintSystem)> test) const;

  IndexAlgebra *algebra;
  Detail detail;
  llvm::SmallVector<mlir::Operation *, 3> scopes;
  /// By execution and atom.
  llvm::SmallDenseMap<std::pair<unsigned, unsigned>, unsigned, 16> unknowns;
  /// The first value of a loop with several lower bounds, likewise.
  llvm::SmallDenseMap<std::pair<unsigned, mlir::Value>, unsigned, 2> starts;
  /// By execution, shaped value and dimension.
  llvm::DenseMap<std::tuple<unsigned, mlir::Value, unsigned>, unsigned> sizes;
  unsigned unknownCount = 0;
  ConstraintSystem always;
  llvm::SmallVector<llvm::SmallVector<ConstraintSystem, 0>, 2> choices;
  /// Tried only where all else allows a solution, since they seldom matter.
  llvm::SmallVector<llvm::SmallVector<ConstraintSystem, 0>, 0> lateChoices;
};

} // namespace tenon

#endif // TENON_ANALYSIS_INDEX_SCENARIO_H
