// One view of `scf.for` and `affine.for`.

#ifndef TENON_TRANSFORM_OPS_LOOPS_COMMON_COUNTEDLOOP_H
#define TENON_TRANSFORM_OPS_LOOPS_COMMON_COUNTEDLOOP_H

#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "tenon/interfaces/Refusal.h"

#include <optional>

namespace tenon {

struct TripCount {
  std::optional<uint64_t> exact, max;
};

/// The bounds of an `affine.for` over one list of operands, less those that
/// another bound makes redundant.
struct AffineBounds {
  mlir::AffineMap getMap(llvm::ArrayRef<mlir::AffineExpr> results) const;
  /// `a - b`, if that is a constant.
  std::optional<int64_t> getDistance(mlir::AffineExpr a,
                                     mlir::AffineExpr b) const;

  llvm::SmallVector<mlir::AffineExpr> lower, upper;
  llvm::SmallVector<mlir::Value> operands;
  unsigned dimCount = 0;
};

class CountedLoop {
public:
  static bool is(mlir::Operation *op);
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
  bool isUnsigned() const;
  unsigned getIndexWidth() const;
  std::optional<llvm::APInt> getConstantStep() const;
  TripCount getTripCount() const;
  /// Only for an `affine.for`.
  AffineBounds getAffineBounds() const;

  /// A loop over the same range whose body is empty, without a terminator.
  CountedLoop createEmptyTwin(mlir::OpBuilder &builder,
                              const mlir::IRMapping &mapping,
                              mlir::ValueRange inits) const;
  /// Ends the body of an empty loop.
  void createYield(mlir::OpBuilder &builder, mlir::ValueRange values) const;

private:
  mlir::Operation *op;
};

/// A body builder for loops that adds nothing, not even a terminator.
inline void buildEmptyBody(mlir::OpBuilder &, mlir::Location, mlir::Value,
                           mlir::ValueRange) {}

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_COMMON_COUNTEDLOOP_H
