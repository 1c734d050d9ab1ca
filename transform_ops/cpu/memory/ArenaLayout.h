// Gives buffers their places in one block of memory, by when they are live.

#ifndef TENON_TRANSFORM_OPS_CPU_MEMORY_ARENALAYOUT_H
#define TENON_TRANSFORM_OPS_CPU_MEMORY_ARENALAYOUT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>

namespace tenon {

/// Addresses that are a multiple of this apart compete for one set of the
/// first-level cache, and make a load wait for an unrelated store.
inline constexpr int64_t aliasingPeriod = 4096;

/// A buffer of `size` that is live from time `begin` to time `end`.
struct Lifetime {
  int64_t begin, end, size;
};

struct ArenaLayout {
  llvm::SmallVector<int64_t> offsets;
  int64_t bytes = 0;
};

/// Offsets at which no two live buffers overlap. Each starts a cache line.
ArenaLayout layOutArena(llvm::ArrayRef<Lifetime> buffers);

struct SlotAssignment {
  llvm::SmallVector<unsigned> slotOfBuffer;
  llvm::SmallVector<int64_t> sizeOfSlot;
};

/// For sizes that are yet to be scaled: a slot holds one buffer at a time.
SlotAssignment assignSlots(llvm::ArrayRef<Lifetime> buffers);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_MEMORY_ARENALAYOUT_H
