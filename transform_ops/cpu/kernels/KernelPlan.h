// How one nest becomes loops over register tiles.

#ifndef TENON_TRANSFORM_OPS_CPU_KERNELS_KERNELPLAN_H
#define TENON_TRANSFORM_OPS_CPU_KERNELS_KERNELPLAN_H

#include "tenon/transform_ops/cpu/kernels/RegisterTile.h"
#include "tenon/transform_ops/cpu/nest/Reads.h"

namespace tenon::cpu {

/// What the script lets a kernel do to float results.
struct FloatLiberties {
  void read(OptionReader &reader) {
    reader.read("fma", fma);
    reader.read("reassociate", reassociate);
  }
  bool fma = false;
  bool reassociate = false;
};

struct KernelPlan {
  Nest nest;
  Reads reads;
  /// The axes that a register tile spans. Either may be null.
  mlir::AffineExpr rowAxis, columnAxis;
  RegisterTile tile;
  int64_t vectorBytes;
  FloatLiberties liberties;
  /// Whether the rows share a weight. The loop over them is then the innermost,
  /// and they are shared out evenly.
  bool sharesWeight = false;
  /// Whether a load is contiguous along the rows, and not along the columns.
  bool isTransposing = false;
};

/// Whether the member's terms, and not its results, are adjacent in memory, and
/// it may keep a sum for each lane of a vector of them.
bool sumsAcrossLanes(const Nest &nest, const Reads &reads, const Member &member,
                     bool reassociate);

/// The most lanes that the widest result of the nest has in one vector.
int64_t countLanes(const Nest &nest, int64_t vectorBytes);

/// Plans for any root, with the given tile or else one that suits its loads.
Verdict<KernelPlan> planKernel(mlir::Operation *root, RegisterTile tile,
                               FloatLiberties liberties);

/// Replaces the nest. Returns the new tensors, and adds the innermost loops of
/// the reductions to `reductions`.
llvm::SmallVector<mlir::Value>
buildKernel(mlir::RewriterBase &rewriter, const KernelPlan &plan,
            llvm::SmallVectorImpl<mlir::Operation *> &reductions);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_KERNELS_KERNELPLAN_H
