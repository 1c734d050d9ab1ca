// The iterations of nested loops, as the integer points of a polyhedron.

#ifndef TENON_TRANSFORM_OPS_LOOPS_REORDER_ITERATIONSPACE_H
#define TENON_TRANSFORM_OPS_LOOPS_REORDER_ITERATIONSPACE_H

#include "tenon/analysis/index/Scenario.h"
#include "tenon/transform_ops/loops/common/CountedLoop.h"
#include "tenon/transform_ops/loops/reorder/Parameters.h"

namespace tenon {

using Forms = llvm::SmallVector<LinearForm, 2>;

/// Its forms have unknowns of their own: variables, parameters, and quotients
/// of those. Their arithmetic is exact, given the test of `replaceNest`. A
/// constraint is a form that is not negative.
class IterationSpace {
public:
  using Number = LinearForm::Number;

  /// A loop, whose induction variable is `origin + step * variable`.
  struct Level {
    LinearForm getIndex() const {
      return origin + LinearForm::ofUnknown(variable) * step;
    }

    CountedLoop loop;
    unsigned variable;
    LinearForm origin;
    int64_t step;
    /// The induction variable is at least each of `lower`, below each `upper`.
    Forms lower, upper;
    /// The same, without quotients of variables.
    Forms constraints;
  };

  struct Unknown {
    /// Has no value unless the unknown is a parameter.
    Parameter parameter;
    /// The divisor is 0 unless the unknown is a quotient.
    LinearForm dividend;
    int64_t divisor = 0;
    /// Whether it is a variable, or a quotient of one.
    bool varies = false;
    /// What its absolute value never exceeds.
    Number magnitude;
    LinearForm inScenario;
  };

  /// The space of `loops`, of which each is inside the one before. Its levels,
  /// unknowns and parameters can be read after `algebra` is gone.
  static Verdict<IterationSpace> of(llvm::ArrayRef<CountedLoop> loops,
                                    IndexAlgebra &algebra);
  std::optional<Refusal> addLevel(CountedLoop loop);
  void dropLevel() { levels.pop_back(); }

  llvm::ArrayRef<Level> getLevels() const { return levels; }
  Forms getConstraints() const;
  llvm::ArrayRef<Unknown> getUnknowns() const { return unknowns; }
  llvm::SmallVector<Parameter> getParameters() const;
  /// Whether new loops must be `affine.for`.
  bool isAffine() const { return needsAffine; }

  unsigned addVariable();
  void setMagnitude(unsigned variable, const Number &magnitude) {
    unknowns[variable].magnitude = magnitude;
  }
  LinearForm floorDiv(const LinearForm &dividend, int64_t divisor);

  bool varies(const LinearForm &form) const;
  Number getMagnitude(const LinearForm &form) const;
  /// Whether a few sums of this size can be added without overflow.
  static bool isModest(const Number &magnitude) {
    return magnitude < int64_t(1) << 60;
  }

  /// Translates a form of the algebra. Nothing if it is not linear here.
  std::optional<LinearForm> read(const LinearForm &form);
  /// Translates back. A form of the algebra is known for each level's variable.
  LinearForm toAlgebra(const LinearForm &form) const;
  /// An equal constraint without quotients of variables, if there is one.
  std::optional<LinearForm> linearize(LinearForm constraint) const;

  /// Both go by what is known of the parameters where the nest stands. False,
  /// and true, respectively, may only mean that no proof was found.
  bool implies(llvm::ArrayRef<LinearForm> given, const LinearForm &other) const;
  bool isPossible(llvm::ArrayRef<LinearForm> constraints) const;
  std::optional<int64_t> findGreatest(llvm::ArrayRef<LinearForm> given,
                                      const LinearForm &form) const;

private:
  IterationSpace(mlir::Operation *nest, IndexAlgebra &algebra, bool isAffine);

  Scenario assume(llvm::ArrayRef<LinearForm> constraints) const;
  LinearForm toScenario(const LinearForm &form) const;
  LinearForm add(Unknown unknown);
  Number findMagnitude(mlir::Value value, const LinearForm &inScenario) const;
  std::optional<LinearForm> readParameter(mlir::Value value);
  std::optional<LinearForm> readAtom(unsigned atom);
  std::optional<LinearForm> evaluate(mlir::AffineExpr expr,
                                     const AppliedMap &applied);
  // These return forms whose least, or else greatest, is the value.
  std::optional<Forms> readExtreme(const LinearForm &form, bool isLeast);
  std::optional<Forms> readExtreme(mlir::Value value, bool isLeast);
  std::optional<Forms> readExtreme(const AppliedMap &applied, bool isLeast);
  bool requireUnsigned(const LinearForm &bound);

  mlir::Operation *nest;
  IndexAlgebra *algebra;
  bool needsAffine;
  Scenario scenario;
  Scenario::Execution now;
  llvm::SmallVector<Level, 0> levels;
  llvm::SmallVector<Unknown, 0> unknowns;
  /// Whether the levels so far may have no iteration.
  bool mayBeEmpty = false;
  /// How many more minima and maxima one bound may be read through.
  unsigned extremesLeft = 0;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_REORDER_ITERATIONSPACE_H
