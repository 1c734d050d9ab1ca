// Reductions whose terms may be combined in another order.

#ifndef TENON_TRANSFORM_OPS_CPU_NEST_COMBINER_H
#define TENON_TRANSFORM_OPS_CPU_NEST_COMBINER_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "tenon/interfaces/Refusal.h"

namespace tenon::cpu {

/// On a term `t * factor` whose factor may multiply a partial sum instead.
inline constexpr llvm::StringLiteral groupFactorName = "tenon.group_factor";

/// The last op of a body that yields `sum OP term`.
struct Combiner {
  /// Combines two scalars or two vectors.
  mlir::Value combine(mlir::OpBuilder &builder, mlir::Value sum,
                      mlir::Value term) const;

  mlir::Operation *op;
  mlir::Value term;
  /// What leaves any sum as it is.
  mlir::TypedAttr neutral;
};

/// Without `reassociate`, it takes only what gives the same bits in any order,
/// or has a `fastmath` flag that allows the change.
Verdict<Combiner> findCombiner(mlir::linalg::LinalgOp op, bool reassociate);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_NEST_COMBINER_H
