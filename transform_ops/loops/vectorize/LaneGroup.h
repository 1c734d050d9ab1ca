// Computes for all the iterations that run side by side.

#ifndef TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_LANEGROUP_H
#define TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_LANEGROUP_H

#include "mlir/IR/AffineMap.h"
#include "tenon/transform_ops/loops/vectorize/Lanes.h"

namespace tenon {

/// Disabled lanes may get any value, and never trap. Results stay uniform or
/// linear where they can.
struct LaneGroup {
  using Operands = llvm::ArrayRef<Lanes>;

  mlir::Value toVector(const Lanes &lanes) const {
    return lanes.toVector(b, shape);
  }

  /// A binary `arith` op, which must not trap.
  template <typename OpT, typename... Predicate>
  Lanes apply(const Lanes &lhs, const Lanes &rhs, Predicate... how) const {
    if (lhs.isUniform() && rhs.isUniform())
      return Lanes::uniform(b.createOrFold<OpT>(how..., lhs.first, rhs.first));
    mlir::Value left = toVector(lhs), right = toVector(rhs);
    return Lanes::varying(b.createOrFold<OpT>(how..., left, right));
  }
  Lanes add(const Lanes &lhs, const Lanes &rhs) const;
  Lanes subtract(const Lanes &lhs, const Lanes &rhs) const;
  Lanes multiply(const Lanes &lhs, const Lanes &rhs) const;

  llvm::SmallVector<Lanes> evaluate(mlir::AffineMap map,
                                    Operands operands) const;

  /// The results of `op`, which has no regions, for each lane. Its results and
  /// the operands that are not uniform are numbers.
  llvm::SmallVector<Lanes> run(mlir::Operation *op, Operands operands) const;

  mlir::ImplicitLocOpBuilder &b;
  llvm::SmallVector<int64_t> shape;
  /// Null if all lanes are enabled.
  mlir::Value mask;
};

/// Whether `op` is an elementwise computation that no operands make trap.
bool isHarmless(mlir::Operation *op);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_LANEGROUP_H
