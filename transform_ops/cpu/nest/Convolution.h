// Finds convolutions and poolings by their structure.

#ifndef TENON_TRANSFORM_OPS_CPU_NEST_CONVOLUTION_H
#define TENON_TRANSFORM_OPS_CPU_NEST_CONVOLUTION_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/cpu/nest/Views.h"

namespace tenon::cpu {

/// The roles of an op's operands and loops. Each list of parallel loops is in
/// the order of the result's dimensions.
struct Convolution {
  /// Whether the result's last dimensions are its channels.
  bool hasChannelsLast() const;
  /// The size of the last channel loop that has more than one step.
  int64_t countAdjacentChannels() const;

  mutable mlir::linalg::LinalgOp op;
  mlir::OpOperand *image = nullptr;
  /// Null for a pooling.
  mlir::OpOperand *weight = nullptr;
  /// The batch and the positions in an image.
  llvm::SmallVector<unsigned, 4> pixels;
  llvm::SmallVector<unsigned, 2> channels;
  /// The reduction loops that move within a window, and those that sum over the
  /// image's channels.
  llvm::SmallVector<unsigned, 3> window, summedChannels;
  /// Whether each result reads just the pixel in its own place.
  bool isPointwise = true;
};

/// A product with no window counts only among convolutions. Elsewhere it is a
/// batch of matmuls.
Verdict<Convolution> findConvolution(mlir::Operation *op);

/// Whether a few ops that keep the shape of an image lead from `op` to one that
/// has a window, in either direction.
bool isAmongConvolutions(mlir::Operation *op);

/// The one value that a pad adds, where the builder stands.
mlir::Value buildPaddingValue(mlir::OpBuilder &builder,
                              mlir::tensor::PadOp pad);

/// The matcher.
class IsConvolution : public Rule {
public:
  using Rule::Rule;

  struct Options {
    void read(OptionReader &reader) {
      reader.read("channels_last", channelsLast);
    }
    bool channelsLast = false;
  };
  using Plan = Convolution;

  bool isCandidate(mlir::Operation *op, const Options &) {
    return !findConvolution(op).isRefused();
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_NEST_CONVOLUTION_H
