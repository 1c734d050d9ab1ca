// One step of a contraction whose last loop is the terms of a dot instruction.

#ifndef TENON_TRANSFORM_OPS_CPU_KERNELS_DOTSTEP_H
#define TENON_TRANSFORM_OPS_CPU_KERNELS_DOTSTEP_H

#include "tenon/transform_ops/cpu/kernels/ElementBuilder.h"

namespace tenon::cpu {

class DotStep {
public:
  /// `product` is what `findDotProduct` gives, and `term` that last loop.
  DotStep(ElementBuilder &elements, mlir::linalg::LinalgOp op,
          mlir::Operation *product, mlir::AffineExpr term);

  /// A `vector.contract` that adds all those terms to `sums`.
  mlir::Value add(mlir::Value sums, const Indices &loops, const Lanes &lanes);

private:
  /// A vector of the terms, or of the terms of each lane.
  mlir::Value read(unsigned input, const Indices &loops, const Lanes &lanes);

  ElementBuilder &elements;
  mlir::linalg::LinalgOp op;
  mlir::Operation *product;
  mlir::AffineExpr term;
  Lanes terms;
  /// For the lanes of each register, lanes that run over the terms as well.
  llvm::SmallDenseMap<mlir::AffineExpr, Lanes> interleaved;
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_KERNELS_DOTSTEP_H
