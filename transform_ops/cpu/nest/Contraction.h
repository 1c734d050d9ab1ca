// A nest around a contraction, with the roles of its axes and operands.

#ifndef TENON_TRANSFORM_OPS_CPU_NEST_CONTRACTION_H
#define TENON_TRANSFORM_OPS_CPU_NEST_CONTRACTION_H

#include "tenon/transform_ops/cpu/nest/Reads.h"

namespace tenon::cpu {

/// The operand of a contraction that is read as vectors and shared by its rows.
struct Weight {
  mlir::OpOperand *operand;
  /// Whether its columns are not adjacent in memory.
  bool isTransposed = false;
  /// Whether it is computed from narrower elements.
  bool isConverted = false;
  /// Whether all that it is read from is constant.
  bool isConstant = true;
  /// Of its panels, if it is laid out in them; or else 0.
  int64_t panelWidth = 0;
};

struct Contraction {
  std::optional<Weight> findWeight(const Member &member) const;
  const Member &getDeepest() const;
  /// 1 for a null axis.
  int64_t getStaticSize(mlir::AffineExpr axis) const {
    return axis ? nest.getStaticSize(axis) : 1;
  }

  Nest nest;
  Reads reads;
  /// The axis along which the deepest member reuses its weight, and the one
  /// along which the result is contiguous. Either may be null.
  mlir::AffineExpr rowAxis, columnAxis;
  /// That of the weights that are in panels, or else 0.
  int64_t panelWidth = 0;
};

/// Whether two inputs move with a reduction, and one of them is used again for
/// other results. A sum of squares is a contraction that reuses nothing.
bool reusesOperand(mlir::Operation *op);

/// The terms of each of its sums; a dynamic number counts as the most.
uint64_t countTerms(const Nest &nest, const Member &member);
/// The member with the most terms, or null if none reduces.
const Member *findDeepest(const Nest &nest);

/// `acceptPointwise`, for a member whose vectors stay whole.
llvm::StringRef acceptInRegisters(const Nest &nest, const Member &member);
/// All that can be computed in registers for each element of `root`.
Verdict<Nest> findRegisterNest(mlir::Operation *root);

/// Gives the roles in a nest that has a reduction.
Verdict<Contraction> describeContraction(Nest nest);
/// Finds the largest such nest that holds `target`, its consumers included.
Verdict<Contraction> findContraction(mlir::Operation *target);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_NEST_CONTRACTION_H
