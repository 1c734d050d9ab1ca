// Chooses a convolution's tiles from its shape and the processor.

#ifndef TENON_TRANSFORM_OPS_CPU_CONVOLUTION_CONVOLUTIONTILES_H
#define TENON_TRANSFORM_OPS_CPU_CONVOLUTION_CONVOLUTIONTILES_H

#include "tenon/analysis/index/Contraction.h"
#include "tenon/transform_ops/cpu/convolution/TileConvolution.h"
#include "tenon/transform_ops/cpu/kernels/RegisterTile.h"

namespace tenon::cpu {

/// The tiles that threads take.
class ConvolutionTiles : public Rule {
public:
  using Rule::Rule;

  struct Options {
    void read(OptionReader &reader) { reader.read("winograd", winograd); }
    bool winograd = false;
  };
  struct Plan {
    mlir::MLIRContext *context;
    ImageTile tile;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return !findConvolutionKernel(op).isRefused();
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void describe(const Plan &plan, Produced &produced);
};

/// The tile that is kept in registers, and the layout of the weight for it.
class ConvolutionRegisters : public Rule {
public:
  using Rule::Rule;

  struct Options {
    void read(OptionReader &reader) {
      reader.read("min_terms", minTerms);
      reader.read("streamed", streamed);
    }
    int64_t minTerms = 0;
    bool streamed = false;
  };
  struct Plan {
    mlir::MLIRContext *context;
    RegisterTile tile;
    /// For `tile_and_fuse`: one panel, and one step of the first reduction
    /// loop.
    llvm::SmallVector<int64_t> piece;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return isContraction(op) && op->getNumResults();
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void describe(const Plan &plan, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_CONVOLUTION_CONVOLUTIONTILES_H
