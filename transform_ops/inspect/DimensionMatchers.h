// The questions that scripts can ask about sizes.

#ifndef TENON_TRANSFORM_OPS_INSPECT_DIMENSIONMATCHERS_H
#define TENON_TRANSFORM_OPS_INSPECT_DIMENSIONMATCHERS_H

#include "tenon/interfaces/Rule.h"

namespace tenon {

/// Which size of a target is meant.
struct SizeOptions {
  /// For an op; without it, the op's one result.
  std::optional<int64_t> operand;
  /// Counted from the end if negative. Absent for a value that is an index.
  std::optional<int64_t> dim;
  void read(OptionReader &reader);
};

/// Matches sizes that are sure to lie between two inclusive bounds.
class DimBounds : public Rule {
public:
  using Rule::Rule;

  struct Options : SizeOptions {
    std::optional<int64_t> lower, upper;
    void read(OptionReader &reader);
  };
  /// The tightest bounds known.
  struct Plan {
    mlir::Attribute lower, upper;
  };

  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  Verdict<Plan> analyze(mlir::Value value, const Options &options);
  void describe(const Plan &plan, Produced &produced) {
    produced.add(0, plan.lower);
    produced.add(1, plan.upper);
  }
};

/// Matches sizes that are sure to be a multiple of a factor.
class DimMultipleOf : public Rule {
public:
  using Rule::Rule;

  struct Options : SizeOptions {
    int64_t factor = 0;
    void read(OptionReader &reader);
  };
  struct Plan {};

  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  Verdict<Plan> analyze(mlir::Value value, const Options &options);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_INSPECT_DIMENSIONMATCHERS_H
