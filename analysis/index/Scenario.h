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

  explicit Scenario(IndexAlgebra &algebra) : algebra(&algebra) {}

  Execution addExecution(mlir::Operation *scope);

  /// Translates a form of the algebra into the unknowns of this scenario.
  LinearForm at(Execution execution, const LinearForm &form);
  LinearForm at(Execution execution, mlir::Value value) {
    return at(execution, algebra->of(value));
  }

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

private:
  LinearForm bind(Execution execution, unsigned atom);
  void describeValue(Execution execution, mlir::Value value,
                     const LinearForm &unknown);
  void describeInduction(Execution execution, mlir::Value value,
                         const LinearForm &unknown);
  void requireCondition(Execution execution, ConstraintSystem condition,
                        bool holds);
  bool isPossible(ConstraintSystem chosen, size_t nextChoice) const;

  IndexAlgebra *algebra;
  llvm::SmallVector<mlir::Operation *, 3> scopes;
  /// By execution and atom.
  llvm::SmallDenseMap<std::pair<unsigned, unsigned>, unsigned, 16> unknowns;
  /// The first value of a loop with several lower bounds, likewise.
  llvm::SmallDenseMap<std::pair<unsigned, mlir::Value>, unsigned, 2> starts;
  unsigned unknownCount = 0;
  ConstraintSystem always;
  llvm::SmallVector<llvm::SmallVector<ConstraintSystem, 0>, 2> choices;
};

} // namespace tenon

#endif // TENON_ANALYSIS_INDEX_SCENARIO_H
