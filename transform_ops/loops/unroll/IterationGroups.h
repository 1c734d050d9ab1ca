// Cuts a loop's iterations into whole groups and a remainder.

#ifndef TENON_TRANSFORM_OPS_LOOPS_UNROLL_ITERATIONGROUPS_H
#define TENON_TRANSFORM_OPS_LOOPS_UNROLL_ITERATIONGROUPS_H

#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/loops/common/CountedLoop.h"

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

  /// Builds all the whole groups. Gives their loop, if any, as result 0.
  Values buildMain(mlir::OpBuilder &builder, mlir::ValueRange inits,
                   GroupBuilder buildGroup, Produced &produced);
  /// Follows `buildMain` with copies of the loop for the other iterations,
  /// which it gives as result 1.
  Values buildRemainder(mlir::OpBuilder &builder, mlir::ValueRange inits,
                        Produced &produced);

private:
  explicit IterationGroups(CountedLoop loop)
      : loop(loop), trips(loop.getTripCount()) {}

  bool isGroupStepValid() const;
  mlir::Value createInteger(mlir::OpBuilder &builder, uint64_t value) const;
  mlir::Value createFirstIndex(mlir::OpBuilder &builder) const;
  Values createIndices(mlir::OpBuilder &builder, mlir::Value first) const;
  CountedLoop createScfMain(mlir::OpBuilder &builder, mlir::ValueRange inits);
  CountedLoop createAffineMain(mlir::OpBuilder &builder,
                               mlir::ValueRange inits) const;
  mlir::AffineExpr getGroupsEnd(mlir::AffineExpr lower,
                                mlir::AffineExpr upper) const;
  Values buildAffineRemainder(mlir::OpBuilder &builder,
                              const AffineBounds &bounds,
                              mlir::AffineExpr lower, mlir::ValueRange inits,
                              Produced &produced) const;
  mlir::Operation *cloneLoop(mlir::OpBuilder &builder, mlir::ValueRange inits,
                             Produced &produced) const;

  CountedLoop loop;
  TripCount trips;
  int64_t size = 1;
  /// One group holds every iteration, so no loop is left.
  bool isOnlyGroup = false;
  /// Where the main loop of an `scf.for` stops.
  mlir::Value scfGroupsEnd;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_UNROLL_ITERATIONGROUPS_H
