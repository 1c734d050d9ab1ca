// Computes a 3 by 3 convolution with fewer multiplications.

#ifndef TENON_TRANSFORM_OPS_CPU_CONVOLUTION_WINOGRAD_H
#define TENON_TRANSFORM_OPS_CPU_CONVOLUTION_WINOGRAD_H

#include "tenon/transform_ops/cpu/nest/Convolution.h"
#include "tenon/transform_ops/cpu/simplify/ConstantReader.h"

namespace tenon::cpu {

class Winograd : public Rule {
public:
  using Rule::Rule;

  struct Options {
    void read(OptionReader &reader);
    int64_t side = 4;
  };
  struct Plan {
    Convolution convolution;
    /// Of the squares of results that are computed together.
    int64_t side;
    int64_t vectorBytes;
    /// The window's loops for the rows and for the columns.
    std::array<unsigned, 2> offsets;
    ConstantReader weight;
    /// Where the weight starts in its constant, and its step for each loop.
    int64_t start;
    llvm::SmallVector<int64_t> strides;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return !findConvolution(op).isRefused();
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_CONVOLUTION_WINOGRAD_H
