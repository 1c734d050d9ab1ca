#include "tenon/transform_ops/loops/forwarding/AccessTimeline.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/RegionKindInterface.h"
#include "tenon/analysis/memory/OverlapTest.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"

using namespace mlir;

namespace tenon {

/// One search looks at this many accesses, or runs of them, in each track.
constexpr unsigned maxSteps = 128;

AccessTimeline::AccessTimeline(Operation *root, Effects &effects)
    : effects(effects), analysis(effects) {
  Scope outside;
  outside.thread = root;
  visitRegions(root, outside);
}

void AccessTimeline::visitBlock(Block &block, const Scope &scope) {
  for (Operation &op : block)
    visit(&op, scope);
}

void AccessTimeline::visitRegions(Operation *op, Scope inner) {
  bool isCounted = isa<CountedLoopOpInterface>(op);
  bool isParallel = isCounted && !isa<ForLoopOpInterface>(op);
  bool isLoop = isCounted || isa<scf::WhileOp>(op);
  bool isOpaque =
      !inner.unit ||
      !(isLoop ||
        isa<affine::AffineIfOp, scf::IfOp, scf::IndexSwitchOp,
            scf::ExecuteRegionOp, memref::AllocaScopeOp, vector::MaskOp>(op));
  inner.isBranchTarget = false;
  if (isParallel || isOpaque)
    inner.thread = op;

  auto openCycle = [&](Scope &scope) {
    Cycle &cycle = cycles.emplace_back();
    cycle.begin = events.size();
    cycle.outer = std::exchange(scope.cycle, &cycle);
    return &cycle;
  };
  unsigned start = events.size();
  bool isConditional =
      isa<affine::AffineIfOp, scf::IfOp, scf::IndexSwitchOp>(op);
  auto openScope = [&](Scope scope) -> Scope & {
    scope.begin = events.size();
    scope.firstArm = isConditional ? start : scope.begin;
    return scopes.emplace_back(scope);
  };
  Cycle *loop = isLoop || isOpaque ? openCycle(inner) : nullptr;
  for (Region &region : op->getRegions()) {
    if (region.empty())
      continue;
    if (isOpaque)
      inner.unit = mayBeGraphRegion(region) ? nullptr : &region;
    Scope &entry = openScope(inner);
    visitBlock(region.front(), entry);
    // Branches may run the other blocks in any order.
    Scope later = inner;
    later.outer = &entry;
    later.isBranchTarget = true;
    Cycle *branches = openCycle(later);
    for (Block &block : llvm::drop_begin(region)) {
      Scope &scope = openScope(later);
      visitBlock(block, scope);
      scope.end = events.size();
    }
    entry.end = branches->end = events.size();
  }
  if (loop)
    loop->end = events.size();
}

void AccessTimeline::visit(Operation *op, const Scope &scope) {
  if (isa<memref::AllocOp, memref::AllocaOp>(op))
    allocations.emplace_back(op, &scope);
  SmallVector<Access, 4> accesses;
  collectOwnAccesses(op, effects, accesses);
  for (const Access &access : accesses) {
    if (access.isExternal)
      continue;
    if (access.buffer.isPrivate() &&
        !isDefinedInside(access.buffer.root, scope.thread))
      threaded.insert(access.buffer.getKey());
    events.push_back({access, &scope});
    if (access.memref && scope.unit)
      locate(events.back());
  }
  if (!op->getNumRegions())
    return;
  Scope inner = scope;
  inner.outer = &scope;
  visitRegions(op, inner);
}

/// Whether a vector access moves each of its lanes to or from memory.
static bool movesAllLanes(Operation *op, const Subscripts &given) {
  if (isa<vector::MaskedLoadOp, vector::MaskedStoreOp>(op) ||
      isa<vector::MaskOp>(op->getParentOp()))
    return false;
  // Stores of narrower elements pack them.
  Type element = given.vector.getElementType();
  if (element.isInteger(1) || !getElementBytes(given.memref->get()))
    return false;
  auto transfer = dyn_cast<VectorTransferOpInterface>(op);
  return !transfer || (!transfer.getMask() && !transfer.hasOutOfBoundsDim());
}

void AccessTimeline::locate(Event &event) {
  Operation *op = event.access.op;
  std::optional<Subscripts> given = Subscripts::of(op);
  if (!given || (given->vector && !movesAllLanes(op, *given)))
    return;
  auto transfer = dyn_cast<VectorTransferOpInterface>(op);
  if (transfer && !given->vector)
    return;

  IndexAlgebra &algebra = analysis.getAlgebra();
  Value base = event.access.memref;
  Forms subscripts;
  if (given->vector) {
    subscripts = getForms(*given, algebra);
  } else {
    AccessedElements elements = AccessedElements::of(event.access, algebra);
    base = elements.base;
    subscripts = std::move(elements.subscripts);
  }
  addressParts.insert(event.access.buffer.root);
  for (const LinearForm &subscript : subscripts)
    algebra.dependsOn(subscript, [&](Value part) {
      addressParts.insert(part);
      return false;
    });

  AffineMap order;
  if (transfer && !transfer.getPermutationMap().isMinorIdentity())
    order = transfer.getPermutationMap();
  auto type = cast<MemRefType>(base.getType());
  bool isGrid = !overlapsItself(type);
  int64_t width = 1;
  if (given->vector) {
    width = given->vector.getNumElements();
    isGrid &= !order && given->vector.getRank() == 1 &&
              !given->vector.isScalable() && type.getRank() > 0 &&
              (transfer || type.getRank() == 1 ||
               (type.getLayout().isIdentity() && type.getShape().back() > 0 &&
                type.getShape().back() % width == 0));
  }

  // A grid is the subscripts, but for constant multiples of the access's size.
  SmallVector<LinearForm::Number, 2> offsets;
  for (LinearForm &subscript : subscripts) {
    // Sums that are equal, or a few apart, stay so however they wrap.
    subscript = algebra.dropWraps(subscript);
    offsets.push_back(subscript.constant);
    subscript.constant = llvm::mod(
        subscript.constant,
        LinearForm::Number(&subscript == &subscripts.back() ? width : 1));
  }
  auto global = base.getDefiningOp<memref::GetGlobalOp>();
  std::array<const void *, 3> kind{
      global ? global.getNameAttr().getAsOpaquePointer()
             : base.getAsOpaquePointer(),
      given->vector.getAsOpaquePointer(), order.getAsOpaquePointer()};
  unsigned grid =
      grids.try_emplace({kind, std::move(subscripts)}, grids.size() + 1)
          .first->second;
  event.grid = isGrid ? grid : 0;
  event.place =
      places.try_emplace({grid, std::move(offsets)}, places.size() + 1)
          .first->second;
}

AccessTimeline::Period AccessTimeline::widen(unsigned inner,
                                             const Scope &outer) const {
  Period period{inner, inner};
  for (const Cycle *cycle = events[inner].scope->cycle; cycle != outer.cycle;
       cycle = cycle->outer)
    period = {cycle->begin, cycle->end};
  return period;
}

void AccessTimeline::extend(Track &track, unsigned position) {
  const Event &event = events[position];
  const Event *last =
      track.positions.empty() ? nullptr : &events[track.positions.back()];
  if (!last || last->grid != event.grid ||
      last->access.isFence != event.access.isFence ||
      last->access.buffer.getKey() != event.access.buffer.getKey() ||
      last->access.buffer.distinct != event.access.buffer.distinct)
    track.runEnds.emplace_back();
  track.positions.push_back(position);
  track.runs.push_back(track.runEnds.size() - 1);
  track.runEnds.back() = track.positions.size();
}

void AccessTimeline::watch(function_ref<bool(const Access &)> isWatched) {
  byBuffer.clear();
  byPlace.assign(getPlaceCount(), {});
  shared = unknown = owned = {};
  for (auto [position, event] : llvm::enumerate(events)) {
    if (!isWatched(event.access))
      continue;
    const Buffer &buffer = event.access.buffer;
    byPlace[event.place].push_back(position);
    extend(byBuffer[buffer.getKey()], position);
    if (buffer.kind == Buffer::Kind::Unknown)
      extend(unknown, position);
    if (!buffer.isPrivate())
      extend(shared, position);
    else if (effects.getAliasing().escapes(buffer))
      extend(owned, position);
  }
}

std::optional<Dependence> AccessTimeline::search(const Track &track,
                                                 const Event &subject,
                                                 Period period,
                                                 bool isOwnBuffer) {
  const Buffer &buffer = subject.access.buffer;
  size_t next = llvm::lower_bound(track.positions, period.begin) -
                track.positions.begin();
  for (unsigned steps = 0;
       next < track.positions.size() && track.positions[next] < period.end;
       ++steps) {
    const Event &other = events[track.positions[next]];
    const Buffer &otherBuffer = other.access.buffer;
    if (steps == maxSteps)
      return Dependence{other.access, subject.access,
                        Dependence::Cause::TooManyPairs};
    bool maySynchronize =
        (!otherBuffer.getKey() && isThreaded(buffer)) ||
        (other.access.isFence && buffer.kind != Buffer::Kind::Fresh);
    if ((subject.grid && other.grid == subject.grid) ||
        isOwnBuffer != (otherBuffer.getKey() == buffer.getKey()) ||
        !(maySynchronize ||
          effects.getAliasing().mayAlias(buffer, otherBuffer))) {
      next = track.runEnds[track.runs[next]];
      continue;
    }
    analysis.setPairBudget(1);
    if (std::optional<Dependence> found = analysis.test(
            {other.access, other.access.op},
            {subject.access, subject.access.op},
            [](Scenario &, Scenario::Execution, Scenario::Execution) {}))
      return found;
    ++next;
  }
  return std::nullopt;
}

std::optional<Dependence> AccessTimeline::findMeeting(unsigned position,
                                                      Period period) {
  const Event &subject = events[position];
  const Buffer &buffer = subject.access.buffer;
  // The search passes over the subject's grid, and so over its own place.
  ArrayRef<unsigned> samePlace = byPlace[subject.place];
  const unsigned *first = llvm::lower_bound(samePlace, period.begin);
  if (first != samePlace.end() && *first < period.end)
    return Dependence{events[*first].access, subject.access,
                      Dependence::Cause::SameElement};

  std::optional<Dependence> found;
  if (auto own = byBuffer.find(buffer.getKey()); own != byBuffer.end())
    found = search(own->second, subject, period, /*isOwnBuffer=*/true);
  if (!found && !buffer.isPrivate())
    found = search(shared, subject, period, /*isOwnBuffer=*/false);
  else if (!found &&
           (buffer.kind == Buffer::Kind::NoAliasArgument ||
            isThreaded(buffer) || effects.getAliasing().escapes(buffer)))
    found = search(unknown, subject, period, /*isOwnBuffer=*/false);
  if (!found && buffer.kind == Buffer::Kind::Unknown)
    found = search(owned, subject, period, /*isOwnBuffer=*/false);
  return found;
}

} // namespace tenon
