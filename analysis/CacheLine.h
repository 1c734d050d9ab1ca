#ifndef TENON_ANALYSIS_CACHELINE_H
#define TENON_ANALYSIS_CACHELINE_H

#include <cstdint>

namespace tenon {

/// Assumed for every processor. Another size costs speed, never correctness.
constexpr int64_t cacheLineBytes = 64;

} // namespace tenon

#endif // TENON_ANALYSIS_CACHELINE_H
