#ifndef TENON_TARGET_CACHELINE_H
#define TENON_TARGET_CACHELINE_H

#include <cstdint>

namespace tenon {

/// That of most processors, and the alignment of buffers on all of them.
constexpr int64_t cacheLineBytes = 64;

} // namespace tenon

#endif // TENON_TARGET_CACHELINE_H
