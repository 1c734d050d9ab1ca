// Puts a convolution's channels last, and carries that layout forward.

#ifndef TENON_TRANSFORM_OPS_CPU_CONVOLUTION_LAYOUT_H
#define TENON_TRANSFORM_OPS_CPU_CONVOLUTION_LAYOUT_H

#include "tenon/transform_ops/cpu/nest/Convolution.h"

namespace tenon::cpu {

class PutChannelsLast : public Rule {
public:
  using Rule::Rule;

  struct Options {
    void read(OptionReader &reader) {
      reader.read("min_channels", minChannels);
      reader.read("reassociate", reassociate);
    }
    int64_t minChannels = 0;
    bool reassociate = false;
  };
  struct Plan {
    mlir::linalg::LinalgOp op;
    /// The old dimension for each of the new result.
    llvm::SmallVector<int64_t> dimensions;
    /// The old loop for each new one.
    llvm::SmallVector<int64_t> loops;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return !findConvolution(op).isRefused();
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

class PropagateLayout : public Rule {
public:
  using Rule::Rule;

  struct Options {
    void read(OptionReader &reader) {
      reader.read("among_convolutions", amongConvolutions);
    }
    bool amongConvolutions = false;
  };
  struct Plan {
    mlir::Operation *op;
    /// The old dimension for each of the new result.
    llvm::SmallVector<int64_t> dimensions;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_CONVOLUTION_LAYOUT_H
