// Cuts a convolution into tiles, each of which has a buffer for its windows.

#ifndef TENON_TRANSFORM_OPS_CPU_CONVOLUTION_TILECONVOLUTION_H
#define TENON_TRANSFORM_OPS_CPU_CONVOLUTION_TILECONVOLUTION_H

#include "mlir/IR/Iterators.h"
#include "tenon/transform_ops/cpu/grouping/ConvolutionKernel.h"

namespace tenon::cpu {

/// Rows and columns are the last two dimensions of positions. A size of 0
/// leaves a dimension whole.
struct ImageTile {
  int64_t rows = 0, columns = 0, channels = 0;
};

class TileConvolution : public Rule {
public:
  using Rule::Rule;
  using WalkIterator = mlir::ReverseIterator;

  struct Options {
    void read(OptionReader &reader);
    ImageTile tile;
  };
  struct Plan {
    ConvolutionKernel kernel;
    ImageTile tile;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void getFootprint(mlir::Operation *, const Plan &plan,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint) {
    plan.kernel.layers.nest.getFootprint(footprint);
    if (plan.kernel.source)
      plan.kernel.source->layers.nest.getFootprint(footprint);
  }
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_CONVOLUTION_TILECONVOLUTION_H
