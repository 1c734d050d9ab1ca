// What an index that must be in bounds says about wrapping.

#ifndef TENON_ANALYSIS_INDEX_INBOUNDSINDEX_H
#define TENON_ANALYSIS_INDEX_INBOUNDSINDEX_H

#include "tenon/analysis/index/IndexAlgebra.h"

namespace tenon {

/// No dimension of a buffer that is accessed is this long.
constexpr int64_t maxDimensionSize = int64_t(1) << 62;

/// A simpler form for `index` wherever it selects an element, which leaves out
/// the wraps that would have taken it out of bounds.
///
/// If `user` is not null, the index is in bounds each time that it runs, so the
/// iterations before have a say too: `3 * i` can't wrap back into a buffer
/// without first leaving it. Otherwise `index` starts a vector that has some
/// lane in bounds.
LinearForm assumeInBounds(const LinearForm &index, mlir::Operation *user,
                          IndexAlgebra &algebra);

/// A value, well below the greatest index, that an induction variable cannot
/// pass because its loop would then go on to access memory out of bounds.
std::optional<int64_t> findLimitFromAccesses(mlir::Value variable);

} // namespace tenon

#endif // TENON_ANALYSIS_INDEX_INBOUNDSINDEX_H
