// The parts of a loop that implements `ForLoopOpInterface`.

#ifndef TENON_TRANSFORM_OPS_LOOPS_COMMON_COUNTEDLOOP_H
#define TENON_TRANSFORM_OPS_LOOPS_COMMON_COUNTEDLOOP_H

#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "tenon/analysis/index/TripCount.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "tenon/interfaces/Refusal.h"

#include <optional>

namespace tenon {

/// Builds the least, or the greatest, of the results.
mlir::Value createLeast(mlir::OpBuilder &builder, mlir::Location location,
                        const AppliedMap &applied);
mlir::Value createGreatest(mlir::OpBuilder &builder, mlir::Location location,
                           const AppliedMap &applied);

class CountedLoop {
public:
  static bool is(mlir::Operation *op) {
    return op->getNumRegions() && llvm::isa<ForLoopOpInterface>(op);
  }
  /// Refuses other ops, and loops with a constant step that is not positive.
  static Verdict<CountedLoop> get(mlir::Operation *op);
  explicit CountedLoop(mlir::Operation *op) : op(op) {}

  /// How many levels of loops `op` has, itself included, up to `limit`.
  static unsigned getHeight(mlir::Operation *op, unsigned limit);

  mlir::Operation *getOperation() const { return op; }
  operator mlir::Operation *() const { return op; }
  mlir::Operation *operator->() const { return op; }

  mlir::Block *getBody() const { return &op->getRegion(0).front(); }
  mlir::Value getIndex() const { return getBody()->getArgument(0); }
  mlir::ValueRange getCarried() const {
    return getBody()->getArguments().drop_front();
  }
  mlir::ValueRange getInits() const {
    return op->getOperands().take_back(op->getNumResults());
  }
  mlir::ValueRange getYielded() const {
    return getBody()->getTerminator()->getOperands();
  }
  /// What the bounds and the step are computed from.
  mlir::ValueRange getControls() const {
    return op->getOperands().drop_back(op->getNumResults());
  }

  bool isAffine() const;
  CountedRange getRange() const { return getCountedRanges(op).front(); }
  bool isUnsigned() const { return getCounting().isUnsigned; }
  unsigned getIndexWidth() const;
  std::optional<llvm::APInt> getConstantStep() const {
    return getCounting().step;
  }
  TripCount getTripCount() const { return inferTripCount(op); }

  /// Builds the greatest or the least result of a bound, or the step.
  mlir::Value createLower(mlir::OpBuilder &builder) const;
  mlir::Value createUpper(mlir::OpBuilder &builder) const;
  mlir::Value createStep(mlir::OpBuilder &builder) const;
  void setBounds(const AppliedMap &lower, const AppliedMap &upper) const {
    llvm::cast<ForLoopOpInterface>(op).setBounds(lower, upper);
  }

  /// A loop of this kind, with these attributes, whose body is empty, without a
  /// terminator.
  CountedLoop createEmpty(mlir::OpBuilder &builder, const CountedRange &range,
                          mlir::ValueRange inits) const;
  /// The same, over the same range.
  CountedLoop createEmptyTwin(mlir::OpBuilder &builder,
                              const mlir::IRMapping &mapping,
                              mlir::ValueRange inits) const;
  /// Ends the body of an empty loop.
  void createYield(mlir::OpBuilder &builder, mlir::ValueRange values) const;

private:
  /// What stays the same when the bounds change, and is asked for often.
  struct Counting {
    std::optional<llvm::APInt> step;
    bool isUnsigned;
  };
  static Counting readCounting(const CountedRange &range);
  const Counting &getCounting() const {
    if (!counting)
      counting = readCounting(getRange());
    return *counting;
  }

  mlir::Operation *op;
  mutable std::optional<Counting> counting;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_COMMON_COUNTEDLOOP_H
