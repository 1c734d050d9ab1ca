// How often the body of a counted loop runs.

#ifndef TENON_ANALYSIS_INDEX_TRIPCOUNT_H
#define TENON_ANALYSIS_INDEX_TRIPCOUNT_H

#include "tenon/analysis/index/IndexAlgebra.h"

namespace tenon {

struct TripCount {
  std::optional<uint64_t> exact;
  /// The count unless it is 0. A loop from `n` to `n + 4` runs four times, or
  /// not at all if the sum wraps.
  std::optional<uint64_t> ifEntered;
  /// Absent if little more than the width of `index` limits the count.
  std::optional<uint64_t> max;
};

/// Over all the dimensions of `loop`. Knows nothing of other ops.
TripCount inferTripCount(mlir::Operation *loop, IndexAlgebra &algebra);
TripCount inferTripCount(mlir::Operation *loop);

/// Whether the body of `loop` runs at least once.
bool isSureToIterate(mlir::Operation *loop);

} // namespace tenon

#endif // TENON_ANALYSIS_INDEX_TRIPCOUNT_H
