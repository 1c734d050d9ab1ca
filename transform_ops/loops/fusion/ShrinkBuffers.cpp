#include "tenon/transform_ops/loops/fusion/ShrinkBuffers.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/VectorInterfaces.h"
#include "tenon/analysis/index/Scenario.h"
#include "tenon/target/CacheLine.h"
#include "tenon/transform_ops/loops/common/CountedLoop.h"
#include "tenon/transform_ops/loops/reorder/Tighten.h"

using namespace mlir;

namespace tenon {

/// How many subscripts in `dim` one iteration of `loop` uses, if they move
/// steadily in one direction. A subscript that has left them never comes back.
static std::optional<int64_t> findMovingWidth(const TemporaryBuffer &buffer,
                                              CountedLoop loop, unsigned dim,
                                              IndexAlgebra &algebra) {
  std::optional<IndexInterval> extent = buffer.findExtent(loop, dim, algebra);
  std::optional<InductionRange> range = algebra.getRange(loop.getIndex());
  if (!extent || !range)
    return std::nullopt;
  LinearForm::Number factor = getFactor(extent->low, loop.getIndex(), algebra);
  if (factor == 0 ||
      algebra.dependsOn(extent->low - algebra.of(loop.getIndex()) * factor,
                        [&](Value value) { return variesIn(value, loop); }))
    return std::nullopt;
  return (extent->high - extent->low + 1).getConstant();
}

/// Whether each run of `loop` has elements that no earlier run has touched.
static bool hasFreshElements(const TemporaryBuffer &buffer, Operation *loop,
                             IndexAlgebra &algebra) {
  while (!buffer.isFreshIn(loop->getBlock())) {
    do
      loop = loop->getParentOp();
    while (isa<affine::AffineIfOp, scf::IfOp>(loop));
    if (!CountedLoop::is(loop) ||
        llvm::none_of(llvm::seq(buffer.getType().getRank()), [&](int64_t dim) {
          return findMovingWidth(buffer, CountedLoop(loop), dim, algebra) == 1;
        }))
      return false;
  }
  return true;
}

/// Adds forms of which none is negative if `op` runs, at given values of the
/// induction variables from `loop` inwards. Fails if that is not all it takes.
static bool findConditions(Operation *op, Operation *loop,
                           IndexAlgebra &algebra,
                           SmallVectorImpl<LinearForm> &conditions,
                           SmallVectorImpl<Value> &indices) {
  for (; op != loop; op = op->getParentOp()) {
    Operation *parent = op->getParentOp();
    if (op->getParentRegion()->getRegionNumber() != 0)
      return false;
    if (auto guard = readInequalities(parent, algebra)) {
      conditions.append(*guard);
      continue;
    }
    if (!CountedLoop::is(parent))
      return false;
    Value index = indices.emplace_back(CountedLoop(parent).getIndex());
    std::optional<InductionRange> range = algebra.getRange(index);
    if (!range || range->upper.empty() || range->step != 1)
      return false;
    for (const LinearForm &lower : range->lower)
      conditions.push_back(algebra.of(index) - lower);
    for (const LinearForm &upper : range->upper)
      conditions.push_back(upper - 1 - algebra.of(index));
  }
  return true;
}

/// Whether `store` comes before `load` in one iteration of `loop`, and no other
/// loop holds both.
static bool comesFirst(Operation *store, Operation *load, Operation *loop) {
  while (!store->getBlock()->findAncestorOpInBlock(*load))
    store = store->getParentOp();
  for (Operation *op = store->getParentOp(); op != loop; op = op->getParentOp())
    if (isLoop(op))
      return false;
  return store->isBeforeInBlock(
      store->getBlock()->findAncestorOpInBlock(*load));
}

/// Whether what `load` reads, `store` has written in the same run of `loop`.
static bool supplies(const Access &store, const Access &load, CountedLoop loop,
                     IndexAlgebra &algebra) {
  SmallVector<LinearForm> conditions;
  SmallVector<Value> indices;
  if (Subscripts::of(store.op)->vector ||
      isa<VectorTransferOpInterface>(store.op) ||
      !findConditions(store.op, loop, algebra, conditions, indices))
    return false;
  conditions.push_back(algebra.of(loop.getIndex()) * -1);

  // Each subscript gives the value that one variable had at the store.
  AccessedElements stored = AccessedElements::of(store, algebra);
  AccessedElements loaded = AccessedElements::of(load, algebra);
  auto varies = [&](Value value) { return variesIn(value, loop); };
  SmallVector<LinearForm> margins(conditions.size());
  for (auto [dim, read] : llvm::enumerate(loaded.subscripts)) {
    const LinearForm &written = stored.subscripts[dim];
    auto *index = llvm::find_if(indices, [&](Value value) {
      return getFactor(written, value, algebra) == 1;
    });
    LinearForm start =
        written - (index == indices.end() ? 0 : algebra.of(*index));
    if (algebra.dependsOn(start, varies) ||
        (index == indices.end() && written != read))
      return false;
    if (index == indices.end())
      continue;
    for (auto [condition, margin] : llvm::zip(conditions, margins)) {
      LinearForm::Number factor = getFactor(condition, *index, algebra);
      condition.add(algebra.of(*index), -factor);
      margin.add(read - start, factor);
    }
    indices.erase(index);
  }
  if (!indices.empty() || llvm::any_of(conditions, [&](const LinearForm &rest) {
        return algebra.dependsOn(rest, varies);
      }))
    return false;
  margins.back() = margins.back() + algebra.of(loop.getIndex()) -
                   !comesFirst(store.op, load.op, loop);

  Scenario scenario(algebra);
  Scenario::Execution now = scenario.addExecution(nullptr);
  for (const LinearForm &limit : loaded.limits)
    scenario.requireNonNegative(scenario.at(now, limit));
  scenario.requireReached(now, load.op);
  return llvm::all_of(llvm::zip(conditions, margins), [&](auto parts) {
    auto [rest, margin] = parts;
    return !scenario.allowsNegative(scenario.at(now, rest + margin));
  });
}

/// Whether no run of `loop` reads what an earlier run has left in the buffer.
static bool startsAfresh(const TemporaryBuffer &buffer, CountedLoop loop,
                         IndexAlgebra &algebra) {
  ArrayRef<Access> accesses = buffer.getAccesses();
  return hasFreshElements(buffer, loop, algebra) ||
         llvm::all_of(accesses, [&](const Access &load) {
           return load.writes ||
                  llvm::any_of(accesses, [&](const Access &store) {
                    return store.writes && supplies(store, load, loop, algebra);
                  });
         });
}

static Verdict<TemporaryBuffer::Windows>
findRings(const TemporaryBuffer &buffer, CountedLoop loop, bool keepsRows,
          IndexAlgebra &algebra) {
  auto refuseBuffer = [&](const Twine &reason) {
    return refuse(reason).note(buffer.getAlloc(), "this is the buffer");
  };
  if (!buffer.canResizeIn(loop, algebra))
    return refuseBuffer("a view, a layout, a vector access or a parallel loop "
                        "needs the buffer at its full size");
  TemporaryBuffer::Windows windows(buffer.getType().getRank());
  auto hasLanes = [&](unsigned dim) {
    return llvm::any_of(buffer.getAccesses(), [&](const Access &access) {
      return algebra.dependsOn(
          AccessedElements::of(access, algebra).subscripts[dim],
          [](Value) { return false; });
    });
  };
  for (unsigned dim = 0; dim + keepsRows < windows.size(); ++dim) {
    std::optional<int64_t> width = findMovingWidth(buffer, loop, dim, algebra);
    if (!width || *width < 1 || !llvm::isInt<32>(*width) || hasLanes(dim))
      continue;
    TemporaryBuffer::Window ring{int64_t(llvm::PowerOf2Ceil(*width))};
    if (!buffer.shrinksTo(ring, dim, algebra))
      continue;
    if (!startsAfresh(buffer, loop, algebra))
      return refuseBuffer(
          "the loop may read what it left in the buffer in an earlier run");
    windows[dim] = ring;
    return windows;
  }
  return refuseBuffer("the iterations do not move through the buffer a few "
                      "subscripts at a time");
}

bool ShrinkBuffers::isCandidate(Operation *op, const Options &) {
  return CountedLoop::is(op);
}

Verdict<ShrinkBuffers::Plan> ShrinkBuffers::analyze(Operation *target,
                                                    const Options &options) {
  if (!CountedLoop::is(target))
    return refuse("the target is not an 'scf.for' or an 'affine.for'")
        .neverApplies();
  Plan plan;
  std::optional<Refusal> refusal;
  IndexAlgebra algebra;
  DenseSet<const void *> seen;
  for (const Access &access : collectAccesses(target, effects)) {
    if (access.buffer.kind != Buffer::Kind::Fresh ||
        isDefinedInside(access.buffer.root, target) ||
        !mayChange(access.buffer.root.getDefiningOp()) ||
        !seen.insert(access.buffer.getKey()).second)
      continue;
    std::optional<TemporaryBuffer> buffer =
        TemporaryBuffer::of(access.buffer, target, effects);
    if (!buffer)
      continue;
    Verdict<TemporaryBuffer::Windows> rings =
        findRings(*buffer, CountedLoop(target), options.keepsRows, algebra);
    if (!rings.isRefused())
      plan.buffers.emplace_back(std::move(*buffer), std::move(*rings));
    else if (!refusal)
      refusal = rings.takeRefusal();
  }
  if (!plan.buffers.empty())
    return plan;
  return refusal.value_or(
      refuse("no local buffer is accessed in this loop alone").neverApplies());
}

void ShrinkBuffers::commit(Plan &plan, RewriterBase &rewriter,
                           Produced &produced) {
  for (auto &[buffer, windows] : plan.buffers) {
    IndexAlgebra algebra;
    buffer.resize(windows, algebra, rewriter);
    Operation *alloc = buffer.getAlloc();
    if (!alloc->hasAttr("alignment"))
      rewriter.modifyOpInPlace(alloc, [&] {
        alloc->setAttr("alignment", rewriter.getI64IntegerAttr(cacheLineBytes));
      });
    produced.add(0, alloc);
  }
}

} // namespace tenon
