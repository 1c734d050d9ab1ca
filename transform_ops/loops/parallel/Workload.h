// How much work the iterations of a loop hold.

#ifndef TENON_TRANSFORM_OPS_LOOPS_PARALLEL_WORKLOAD_H
#define TENON_TRANSFORM_OPS_LOOPS_PARALLEL_WORKLOAD_H

#include "tenon/transform_ops/loops/common/CountedLoop.h"

namespace tenon {

/// An estimate, which decides only speed.
struct Workload {
  static Workload of(CountedLoop loop);

  /// For a loop with no constant bound.
  static constexpr double guessedIterations = 256;

  /// The most that the loop runs, if that is a constant.
  std::optional<double> iterations;
  double opsPerIteration;
  /// Whether the loops in some iterations may run longer than in others.
  bool isUneven;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_PARALLEL_WORKLOAD_H
