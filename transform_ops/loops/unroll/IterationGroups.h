// Cuts a loop's iterations into whole groups and a remainder.

#ifndef TENON_TRANSFORM_OPS_LOOPS_UNROLL_ITERATIONGROUPS_H
#define TENON_TRANSFORM_OPS_LOOPS_UNROLL_ITERATIONGROUPS_H

#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/loops/common/CountedLoop.h"
#include "tenon/transform_ops/loops/unroll/AffineBounds.h"

namespace tenon {

/// What `unroll` and `unroll_and_jam` both take.
struct GroupOptions {
  void read(OptionReader &reader);

  /// Absent means the rewrite's default.
  std::optional<int64_t> factor;
  bool fully = false;
  /// The most ops that the copies of one loop's body may have together.
  int64_t budget = 100000;
};

class IterationGroups {
public:
  using Values = llvm::SmallVector<mlir::Value>;
  /// Builds one group, given the induction variable for each of its iterations
  /// and the values carried into it. Returns those that it carries on.
  using GroupBuilder =
      llvm::function_ref<Values(mlir::ValueRange, mlir::ValueRange)>;

  static Verdict<IterationGroups> plan(mlir::Operation *target,
                                       const GroupOptions &options,
                                       int64_t defaultFactor);

  CountedLoop getLoop() const { return loop; }
  /// The iterations in a group. It is 0 for a loop that never runs.
  int64_t getSize() const { return size; }
  /// Whether the result would be the loop as it is.
  bool changesNothing() const { return size == 1 && !isOnlyGroup; }

  /// Builds all the whole groups, and then copies of the loop for the other
  /// iterations. Gives the main loop as result 0 and the copies as result 1.
  /// Returns what stands for the loop's results.
  Values build(mlir::OpBuilder &builder, GroupBuilder buildGroup,
               Produced &produced) const;

private:
  explicit IterationGroups(CountedLoop loop)
      : loop(loop), trips(loop.getTripCount()) {}

  bool isGroupStepValid() const;
  mlir::Value createInteger(mlir::OpBuilder &builder, uint64_t value) const;
  Values createIndices(mlir::OpBuilder &builder, mlir::Value first) const;

  /// What the parts of one `build` share.
  struct Output {
    mlir::OpBuilder &builder;
    GroupBuilder buildGroup;
    Produced &produced;
  };
  Values buildOnlyGroup(Output &out) const;
  Values buildMain(Output &out, const CountedRange &range) const;
  /// A copy of the loop, for the caller to give new bounds.
  CountedLoop cloneLoop(Output &out, mlir::ValueRange inits) const;
  /// Computes the new bounds in `arith`.
  Values buildComputed(Output &out) const;

  // These keep the new bounds affine expressions.
  Values buildAffine(Output &out) const;
  Values buildAffineLoops(Output &out, const AffineBounds &bounds) const;
  Values buildAffineRemainder(Output &out, const AffineBounds &bounds,
                              mlir::AffineExpr lower,
                              mlir::ValueRange inits) const;
  mlir::AffineExpr getGroupsEnd(mlir::AffineExpr lower,
                                mlir::AffineExpr upper) const;

  bool hasRemainder() const {
    return !trips.ifEntered || *trips.ifEntered % size != 0;
  }

  CountedLoop loop;
  TripCount trips;
  int64_t size = 1;
  /// One group holds every iteration, so no loop is left.
  bool isOnlyGroup = false;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_UNROLL_ITERATIONGROUPS_H
