// The accesses of an op in the order of the text, indexed so that the ones
// between two others are found without a walk.

#ifndef TENON_TRANSFORM_OPS_LOOPS_FORWARDING_ACCESSTIMELINE_H
#define TENON_TRANSFORM_OPS_LOOPS_FORWARDING_ACCESSTIMELINE_H

#include "tenon/analysis/dependence/Dependence.h"

#include <deque>
#include <map>

namespace tenon {

class AccessTimeline {
public:
  /// The positions `[begin, end)` of some events.
  struct Period {
    bool contains(unsigned position) const {
      return begin <= position && position < end;
    }
    unsigned begin = 0, end = 0;
  };
  /// Events that may repeat.
  struct Cycle : Period {
    const Cycle *outer = nullptr;
  };
  /// The events that the start of a block dominates.
  struct Scope : Period {
    const Scope *outer = nullptr;
    const Cycle *cycle = nullptr;
    /// From here to `begin` are the other arms of the block's conditional.
    unsigned firstArm = 0;
    /// Order is known only among the events of one such region.
    mlir::Region *unit = nullptr;
    /// The innermost op around that may run on other threads, or later.
    mlir::Operation *thread = nullptr;
    /// Whether the block may dominate others, which the period leaves out.
    bool isBranchTarget = false;
  };
  struct Event {
    Access access;
    const Scope *scope;
    /// Equal for accesses that move one whole value to or from the same place.
    /// Zero for all other accesses.
    unsigned place = 0;
    /// Different places of one nonzero grid do not overlap.
    unsigned grid = 0;
  };

  AccessTimeline(mlir::Operation *root, Effects &effects);

  llvm::ArrayRef<Event> getEvents() const { return events; }
  unsigned getPlaceCount() const { return places.size() + 1; }
  /// Each `memref.alloc` and `memref.alloca`, with the scope that it is in.
  llvm::ArrayRef<std::pair<mlir::Operation *, const Scope *>>
  getAllocations() const {
    return allocations;
  }
  /// Whether the address of some access was found to rest on `value`.
  bool isPartOfAddress(mlir::Value value) const {
    return addressParts.contains(value);
  }
  /// Whether another thread may access `buffer`, though it does not escape.
  bool isThreaded(const Buffer &buffer) const {
    return threaded.contains(buffer.getKey());
  }

  /// The outermost cycle around `inner` that is inside `outer`, or else the
  /// period of that event alone.
  Period widen(unsigned inner, const Scope &outer) const;

  /// Chooses the events that `findMeeting` looks among.
  void watch(llvm::function_ref<bool(const Access &)> isWatched);
  /// A watched access in `period` that may touch the place of event `subject`.
  /// The values that `subject` uses must not change during the period.
  std::optional<Dependence> findMeeting(unsigned subject, Period period);

private:
  /// Positions, in runs of one buffer and one grid.
  struct Track {
    llvm::SmallVector<unsigned, 2> positions, runs, runEnds;
  };

  void visit(mlir::Operation *op, const Scope &scope);
  void visitRegions(mlir::Operation *op, Scope inner);
  void visitBlock(mlir::Block &block, const Scope &scope);
  void locate(Event &event);
  void extend(Track &track, unsigned position);
  std::optional<Dependence> search(const Track &track, const Event &subject,
                                   Period period, bool isOwnBuffer);

  Effects &effects;
  DependenceAnalysis analysis;
  std::vector<Event> events;
  std::deque<Scope> scopes;
  std::deque<Cycle> cycles;
  llvm::SmallVector<std::pair<mlir::Operation *, const Scope *>> allocations;
  llvm::DenseSet<const void *> threaded;
  llvm::DenseSet<mlir::Value> addressParts;

  using Forms = llvm::SmallVector<LinearForm, 2>;
  std::map<std::pair<std::array<const void *, 3>, Forms>, unsigned> grids;
  std::map<std::pair<unsigned, llvm::SmallVector<LinearForm::Number, 2>>,
           unsigned>
      places;

  llvm::DenseMap<const void *, Track> byBuffer;
  std::vector<llvm::SmallVector<unsigned, 2>> byPlace;
  Track shared, unknown, owned;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_FORWARDING_ACCESSTIMELINE_H
