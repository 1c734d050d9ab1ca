// Which iterations of a producer run at each iteration of a consumer.

#ifndef TENON_TRANSFORM_OPS_LOOPS_FUSION_PRODUCERSLICE_H
#define TENON_TRANSFORM_OPS_LOOPS_FUSION_PRODUCERSLICE_H

#include "tenon/analysis/dependence/Dependence.h"
#include "tenon/transform_ops/loops/common/CountedLoop.h"

namespace tenon {

/// A loop with its accesses, less some that only repeat an earlier one.
struct LoopAccesses {
  LoopAccesses(mlir::Operation *loop, Effects &effects);

  CountedLoop loop;
  llvm::SmallVector<Access> accesses;
};

/// Two loops to fuse, and what ties them.
struct LoopPair {
  /// An access of the producer and one of the consumer, one of which writes.
  struct Link {
    bool isFlow() const {
      return source.writes && source.memref && sink.memref &&
             source.buffer.getKey() == sink.buffer.getKey();
    }
    Access source, sink;
  };

  const LoopAccesses &producer, &consumer;
  DependenceAnalysis &analysis;
  Effects &effects;
  llvm::SmallVector<Link> links = {};
};

/// The producer, with some of its loops cut to a part of their range, placed at
/// the start of a loop of the consumer.
struct Slice {
  struct Cut {
    /// Whether no loop is left.
    bool isPoint() const {
      return first == last && lower.empty() && upper.empty();
    }

    CountedLoop loop;
    /// Values of the loop's induction variable, in terms of the consumer's.
    LinearForm first, last;
    /// The loop's own bounds, where the cut may reach past them.
    llvm::SmallVector<LinearForm, 1> lower = {}, upper = {};
    /// Whether those forms are valid affine expressions, for an `affine.for`.
    bool isAffine = false;
  };

  /// The consumer's loops around the slice, outermost first.
  llvm::SmallVector<CountedLoop> hosts;
  /// Outermost first. There is at least one.
  llvm::SmallVector<Cut, 2> cuts;
  /// Whether each iteration of the producer is in exactly one slice. If not,
  /// each slice computes what its iteration of the consumer reads.
  bool isPartition = true;
  /// Whether the producer's iterations also stay in their order.
  bool keepsOrder = false;
  /// How many slices hold a typical iteration. It may be infinite.
  double runs = 1;

  /// Requires that `op`, at `execution`, is in the slice of `host`.
  void requireMember(Scenario &scenario, Scenario::Execution execution,
                     mlir::Operation *op, Scenario::Execution host) const;
  llvm::SmallVector<mlir::Value> getHostIndices() const;
};

/// The consumer's loops, outermost first, that could hold the slice.
llvm::SmallVector<CountedLoop> findHosts(const LoopPair &pair);

/// Proposes slices inside all of `hosts`, best first, until one is acceptable.
std::optional<Slice>
findSlice(const LoopPair &pair, llvm::ArrayRef<CountedLoop> hosts,
          llvm::function_ref<bool(const Slice &)> isAcceptable);

/// Why running `slice` could change what the program does. Sets `isOverlap` if
/// that is only because two buffers may overlap.
std::optional<Refusal> checkSlice(const LoopPair &pair, const Slice &slice,
                                  bool &isOverlap);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_FUSION_PRODUCERSLICE_H
