// Makes a tile's products prefetch what its copies will read and write.

#ifndef TENON_TRANSFORM_OPS_LAYOUT_PREFETCHCOPIES_H
#define TENON_TRANSFORM_OPS_LAYOUT_PREFETCHCOPIES_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/layout/ReadAddress.h"

namespace tenon {

class PrefetchCopies : public Rule {
public:
  using Rule::Rule;

  struct Options {
    int64_t minBytes = 0;
    void read(OptionReader &reader) { reader.read("min_bytes", minBytes); }
  };

  /// A loop and those around it in the tile, from the inside out.
  using Loops = llvm::SmallVector<mlir::scf::ForOp, 6>;

  /// The part of a buffer that a copy touches, and a sum that prefetches it.
  struct Job {
    ReadAddress corner;
    llvm::SmallVector<int64_t> extents;
    /// The dimension that the sum's innermost loop steps along.
    size_t walked;
    Loops sum;
  };

  struct Plan {
    llvm::SmallVector<Job, 0> jobs;
    /// Gives the addresses their meaning.
    std::unique_ptr<IndexAlgebra> algebra;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return llvm::isa<mlir::scf::ForallOp>(op);
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LAYOUT_PREFETCHCOPIES_H
