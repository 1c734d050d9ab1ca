// Fuses two loops by letting one of them run some iterations ahead.

#ifndef TENON_TRANSFORM_OPS_LOOPS_FUSION_SHIFT_H
#define TENON_TRANSFORM_OPS_LOOPS_FUSION_SHIFT_H

#include "mlir/IR/PatternMatch.h"
#include "tenon/transform_ops/loops/fusion/Guard.h"
#include "tenon/transform_ops/loops/fusion/ProducerSlice.h"

namespace tenon {

/// Iteration `i + distance` of the producer runs just before iteration `i` of
/// the consumer. The fused loop counts as the one that is behind.
struct Shift {
  struct Member {
    CountedLoop loop;
    /// How far its induction variable is ahead of the fused loop's.
    int64_t lead;
    /// The iterations that it runs alone, before and after the fused loop.
    std::optional<Span> head = std::nullopt, tail = std::nullopt;
    /// The iterations of the fused loop in which it runs.
    Guard guard = {};
  };

  int64_t distance;
  /// The producer and the consumer.
  llvm::SmallVector<Member, 2> members;
  /// The fused loop's. It ends at the `end` one of the upper edges.
  Span span = {};
  Extreme end = Extreme::Least;
};

/// Finds the least legal shift. The iterations that only one loop has are
/// peeled, unless `guards` wants them in the fused loop.
Verdict<Shift> planShift(const LoopPair &pair, bool guards);

/// Replaces both loops, at the place of the consumer. Returns the fused loop.
CountedLoop fuseShifted(const Shift &shift, mlir::RewriterBase &rewriter);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_FUSION_SHIFT_H
