// The ops that are computed in the tiles of a convolution.

#ifndef TENON_TRANSFORM_OPS_CPU_GROUPING_CONVOLUTIONKERNEL_H
#define TENON_TRANSFORM_OPS_CPU_GROUPING_CONVOLUTIONKERNEL_H

#include "tenon/transform_ops/cpu/nest/Convolution.h"
#include "tenon/transform_ops/cpu/nest/Reads.h"

namespace tenon::cpu {

/// A convolution and the elementwise ops on its result. A pointwise one may
/// have a second convolution before it.
struct Layers {
  /// The convolution that comes first, whose windows the tiles read.
  const Member &getFirst() const { return *nest.find(convolutions.back().op); }

  Nest nest;
  /// Consumers first.
  llvm::SmallVector<Convolution, 2> convolutions;
  /// The axes of the batch and of the positions, from the outermost.
  Indices pixelAxes;
  /// Null unless tiles can take some of the channels.
  mlir::AffineExpr channelAxis;
};

/// Layers that compute the rows of a window just before they are read.
struct RowSource {
  Layers layers;
  /// The views and the pad between them and the window.
  llvm::SmallVector<mlir::Operation *> path;
  /// Null if there is none.
  mlir::tensor::PadOp pad;
  /// The padding before the first row and the first column.
  int64_t top, left;
};

struct ConvolutionKernel {
  Layers layers;
  std::optional<RowSource> source;
};

Verdict<ConvolutionKernel> findConvolutionKernel(mlir::Operation *root);

/// A dynamic size counts as `assumed`.
int64_t estimateBytes(mlir::Value tensor, int64_t assumed);

/// Whether a load for the operand moves with the loop, but not to the adjacent
/// element.
bool isStrided(const Nest &nest, const Reads &reads, mlir::OpOperand *operand,
               unsigned loop);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_GROUPING_CONVOLUTIONKERNEL_H
