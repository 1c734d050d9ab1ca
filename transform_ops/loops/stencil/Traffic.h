// Estimates of the data that a loop moves through. They guide choices, and
// prove nothing.

#ifndef TENON_TRANSFORM_OPS_LOOPS_STENCIL_TRAFFIC_H
#define TENON_TRANSFORM_OPS_LOOPS_STENCIL_TRAFFIC_H

#include "tenon/analysis/memory/AccessedElements.h"
#include "tenon/transform_ops/loops/common/CountedLoop.h"

namespace tenon {

/// A loop with no more iterations is a window, or the channels of a pixel.
constexpr double maxShortTrips = 16;

/// The iterations of `loop`, or a typical number if only the run can tell.
double estimateTrips(mlir::Operation *loop, IndexAlgebra &algebra);

/// A buffer's key, and subscripts.
using Place = std::pair<const void *, llvm::SmallVector<LinearForm, 2>>;

/// A load or a store, as a loop around it sees it.
struct Stream {
  /// Whether the two move through one buffer alike.
  bool runsAlong(const Stream &other) const;
  Place getPlace() const { return {access.buffer.getKey(), subscripts}; }

  Access access;
  llvm::SmallVector<LinearForm, 2> subscripts;
  /// The first dimension whose subscript grows or falls with the loop, if any.
  std::optional<unsigned> dim = std::nullopt;
  /// By how much for each unit of the induction variable.
  int64_t stride = 0;
  /// Whether each iteration accesses the same elements.
  bool repeats = true;
  /// What one iteration accesses.
  double bytes = 0;
  /// How many of the subscripts vary with a long loop inside.
  unsigned longDims = 0;
};

struct Traffic {
  /// Refuses a loop with very many accesses, or with effects other than loads
  /// and stores of scalars.
  static Verdict<Traffic> of(CountedLoop loop, Effects &effects,
                             IndexAlgebra &algebra);

  /// The new data in each iteration, of the streams that `counts` accepts.
  double getBytesPerIteration(
      llvm::function_ref<bool(const Stream &)> counts = nullptr) const;
  /// A stream that goes through a whole matrix in each iteration, as those of a
  /// product do. Such a nest gains more from tiles than from fusion.
  const Stream *findMatrixPass() const;

  llvm::SmallVector<Stream, 0> streams;
  double trips;
};

/// Whether `loop` is long, and can be vectorized with plain loads and stores.
bool isStreaming(CountedLoop loop, const Traffic &traffic, Effects &effects);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_STENCIL_TRAFFIC_H
