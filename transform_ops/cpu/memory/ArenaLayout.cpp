#include "tenon/transform_ops/cpu/memory/ArenaLayout.h"

#include "tenon/target/CacheLine.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <array>
#include <map>
#include <set>

using namespace llvm;

namespace tenon {
namespace {

/// Hands out ranges by best fit, and grows when none is free.
class Ranges {
public:
  int64_t take(int64_t size) {
    auto fit = bySize.lower_bound({size, 0});
    if (fit != bySize.end()) {
      auto [room, start] = *fit;
      removeHole(start);
      if (room > size)
        addHole(start + size, room - size);
      return start;
    }
    int64_t start = absorbHoleBefore(top);
    top = start + size;
    return start;
  }

  void release(int64_t start, int64_t size) {
    int64_t end = start + size;
    if (byStart.count(end))
      end += removeHole(end);
    start = absorbHoleBefore(start);
    addHole(start, end - start);
  }

  int64_t getTop() const { return top; }

private:
  void addHole(int64_t start, int64_t size) {
    byStart[start] = size;
    bySize.insert({size, start});
  }
  int64_t removeHole(int64_t start) {
    int64_t size = byStart.extract(start).mapped();
    bySize.erase({size, start});
    return size;
  }
  int64_t absorbHoleBefore(int64_t end) {
    auto next = byStart.lower_bound(end);
    if (next == byStart.begin())
      return end;
    auto [start, size] = *std::prev(next);
    return start + size == end ? end - removeHole(start) : end;
  }

  std::map<int64_t, int64_t> byStart;
  std::set<std::pair<int64_t, int64_t>> bySize;
  int64_t top = 0;
};

} // namespace

/// Calls `begin` and `end` with the numbers of the buffers, in order of time.
static void replay(ArrayRef<Lifetime> buffers, function_ref<void(size_t)> begin,
                   function_ref<void(size_t)> end) {
  SmallVector<std::pair<int64_t, size_t>> events;
  for (auto [number, buffer] : enumerate(buffers))
    events.append({{buffer.begin, number}, {buffer.end, number}});
  sort(events);
  for (auto [time, number] : events)
    (time == buffers[number].begin ? begin : end)(number);
}

ArenaLayout layOutArena(ArrayRef<Lifetime> buffers) {
  // A large buffer may start up to `maxShift` late, at the phase of the
  // aliasing period that the fewest live buffers have.
  constexpr int64_t step = 256, maxShift = 7 * step;
  std::array<int64_t, aliasingPeriod / step> crowds{};
  auto crowdAt = [&](int64_t offset) -> int64_t & {
    return crowds[offset % aliasingPeriod / step];
  };
  auto getSlack = [&](size_t number) {
    return buffers[number].size >= aliasingPeriod ? maxShift : 0;
  };
  auto getRoom = [&](size_t number) -> int64_t {
    return alignTo(std::max<int64_t>(buffers[number].size, 1), cacheLineBytes) +
           getSlack(number);
  };

  Ranges ranges;
  SmallVector<int64_t> starts(buffers.size()), offsets(buffers.size());
  replay(
      buffers,
      [&](size_t number) {
        int64_t start = starts[number] = ranges.take(getRoom(number));
        int64_t best = start;
        for (int64_t shift = step; shift <= getSlack(number); shift += step)
          if (crowdAt(start + shift) < crowdAt(best))
            best = start + shift;
        ++crowdAt(offsets[number] = best);
      },
      [&](size_t number) {
        --crowdAt(offsets[number]);
        ranges.release(starts[number], getRoom(number));
      });
  return {std::move(offsets), ranges.getTop()};
}

SlotAssignment assignSlots(ArrayRef<Lifetime> buffers) {
  SmallVector<unsigned> slots(buffers.size());
  SmallVector<int64_t> sizes;
  std::set<std::pair<int64_t, unsigned>> vacant;
  replay(
      buffers,
      [&](size_t number) {
        int64_t size = buffers[number].size;
        if (vacant.empty()) {
          slots[number] = sizes.size();
          sizes.push_back(size);
          return;
        }
        auto fit = vacant.lower_bound({size, 0});
        if (fit == vacant.end())
          --fit;
        slots[number] = fit->second;
        sizes[fit->second] = std::max(fit->first, size);
        vacant.erase(fit);
      },
      [&](size_t number) {
        vacant.insert({sizes[slots[number]], slots[number]});
      });
  return {std::move(slots), std::move(sizes)};
}

} // namespace tenon
