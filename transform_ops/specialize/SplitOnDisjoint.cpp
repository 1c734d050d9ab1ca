#include "tenon/transform_ops/specialize/SplitOnDisjoint.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tenon/analysis/memory/AccessedElements.h"
#include "tenon/analysis/memory/OverlapTest.h"
#include "tenon/analysis/safety/Speculation.h"
#include "tenon/transform_ops/specialize/AffineOperands.h"
#include "tenon/transform_ops/specialize/DisjointTest.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace tenon {

using Plan = SplitOnDisjoint::Plan;

/// Whether `op` does no harm by running, even if the program would have stopped
/// before it.
static bool mayAlwaysRun(Operation *op) {
  if (isa<memref::AllocOp, memref::AllocaOp>(op))
    return op->getNumOperands() == 0;
  return !findOwnHazard(op);
}

/// Divides `run` into the ops to copy and those that can go ahead of the test.
static Plan divideRun(ArrayRef<Operation *> run, Effects &effects) {
  llvm::SetVector<Operation *> copied;
  copied.insert(run.front());
  SmallVector<Operation *> ahead;
  size_t scanned = 0;
  bool mayHaveStopped = false;
  auto isSureToRun = [&] {
    while (!mayHaveStopped && scanned < copied.size())
      mayHaveStopped = effects.summarize(copied[scanned++]).mayNotReturn;
    return !mayHaveStopped;
  };
  for (Operation *op : run.drop_front()) {
    bool needsNoCopy =
        !op->getNumRegions() &&
        (isMemoryEffectFree(op) ||
         isa<memref::AllocOp, memref::AllocaOp>(op)) &&
        llvm::none_of(op->getOperands(),
                      [&](Value operand) {
                        return copied.contains(operand.getDefiningOp());
                      }) &&
        (mayAlwaysRun(op) || isSureToRun());
    if (needsNoCopy)
      ahead.push_back(op);
    else
      copied.insert(op);
  }
  return {CodeSpan(copied.getArrayRef(), run.back()->getNextNode()),
          std::move(ahead)};
}

/// Memrefs, each with whether it is written.
using Candidates = llvm::SmallMapVector<Value, bool, 8>;

static bool isViewOf(Value view, Value source) {
  Value root = getRootBuffer(view);
  while (view != source && view != root)
    view = getViewSource(view);
  return view == source;
}

/// Chooses the memrefs that may overlap another, where one of the two is
/// written and `isWorthTesting`.
static void choose(const Candidates &candidates, Aliasing &aliasing,
                   function_ref<bool(Value, Value)> isWorthTesting,
                   Plan &plan) {
  for (auto [memref, isWritten] : candidates) {
    if (plan.tested.size() > maxTestedBuffers)
      return;
    if (!plan.tested.empty() && !canTestOverlap(plan.tested[0], memref))
      continue;
    for (auto [other, isOtherWritten] : candidates)
      if ((isWritten || isOtherWritten) && memref != other &&
          aliasing.mayAlias(memref, other) && canTestOverlap(memref, other) &&
          isWorthTesting(memref, other)) {
        plan.tested.push_back(memref);
        break;
      }
  }
}

/// Whether `value` is from outside `span`, or is a `memref.reinterpret_cast` or
/// a part of one that can be computed there.
static bool isAvailableAhead(Value value, const CodeSpan &span,
                             unsigned depth) {
  if (!span.contains(value))
    return true;
  Operation *op = value.getDefiningOp();
  return depth > 0 && op && op->getBlock() != span.getBlock() &&
         (isa<memref::ReinterpretCastOp, memref::ExtractStridedMetadataOp>(
              op) ||
          op->hasTrait<OpTrait::ConstantLike>()) &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return isAvailableAhead(operand, span, depth - 1);
         });
}

static void chooseTested(Plan &plan, Effects &effects) {
  Candidates views;
  for (Operation *op : plan.span.getOps())
    for (const Access &access : collectAccesses(op, effects)) {
      Value view = access.memref;
      Value enclosing = view ? getEnclosingMemref(view) : nullptr;
      if (!view || !isAvailableAhead(enclosing, plan.span, /*depth=*/4))
        continue;
      if (plan.span.contains(enclosing))
        plan.lifted.insert(enclosing);
      while (view != enclosing && plan.span.contains(view))
        view = getViewSource(view);
      plan.used.insert(view);
      views[view] |= access.writes;
    }

  // Several views of one buffer often overlap, so the buffer stands for them.
  DenseMap<const void *, SmallVector<Value, 1>> viewsByBuffer;
  for (Value view : plan.used)
    viewsByBuffer[Buffer::of(view).getKey()].push_back(view);
  Aliasing &aliasing = effects.getAliasing();
  Candidates buffers, siblings;
  for (auto [view, isWritten] : views) {
    Buffer buffer = Buffer::of(view);
    ArrayRef<Value> all = viewsByBuffer[buffer.getKey()];
    if (all.size() > 1)
      siblings[view] = isWritten;
    if (buffer.isPrivate() && !aliasing.escapes(buffer))
      continue;
    Value memref = all.size() == 1 ? view : getEnclosingMemref(view);
    Value first = getEnclosingMemref(all.front());
    buffers[isSameMemref(memref, first) ? first : memref] |= isWritten;
  }

  choose(
      buffers, aliasing,
      [](Value a, Value b) {
        return Buffer::of(a).getKey() != Buffer::of(b).getKey();
      },
      plan);
  if (plan.tested.empty())
    choose(
        siblings, aliasing,
        [](Value a, Value b) {
          return !isViewOf(a, b) && !isViewOf(b, a) && !isSameMemref(a, b);
        },
        plan);
}

static void choosePairs(Plan &plan, Aliasing &aliasing) {
  for (auto [position, memref] : llvm::enumerate(plan.tested)) {
    // A test of a memref against its own view would hardly ever pass.
    size_t group = position;
    for (size_t earlier : llvm::seq(position))
      if (isViewOf(memref, plan.tested[earlier]) ||
          isViewOf(plan.tested[earlier], memref))
        group = plan.groups[earlier];
    plan.groups.push_back(group);
    for (size_t earlier : llvm::seq(position))
      if (plan.groups[earlier] != group &&
          aliasing.mayAlias(plan.tested[earlier], memref))
        plan.pairs.emplace_back(plan.tested[earlier], memref);
  }
}

bool SplitOnDisjoint::isCandidate(Operation *op, const Options &) {
  return isa<LoopLikeOpInterface>(op) &&
         !op->getParentOfType<LoopLikeOpInterface>();
}

Verdict<Plan> SplitOnDisjoint::analyze(Operation *target,
                                       const Options &options) {
  if (!target->getParentOfType<FunctionOpInterface>())
    return refuse("the target is not inside a function");
  if (!mayChange(target->getParentOp()))
    return refuse("the branch would be outside the script's payload");
  Verdict<SmallVector<Operation *>> run =
      findRun(target, options.through ? options.through : target);
  if (run.isRefused())
    return run.takeRefusal();
  Plan plan = divideRun(*run, effects);
  if (!plan.span.contains(target))
    return refuse("'{0}' must stay where it is", target->getName());
  if (std::optional<Refusal> refusal = plan.span.checkMovable())
    return std::move(*refusal);
  if (Operation *user = findUserOfTopLevelSymbol(plan.span))
    return refuse("an affine op would lose a symbol inside the branch")
        .note(user, "this op needs one that the copied code defines");
  if (std::optional<Refusal> refusal = checkResultsMayBeOpaque(plan.span))
    return std::move(*refusal);

  chooseTested(plan, effects);
  choosePairs(plan, effects.getAliasing());
  if (plan.pairs.empty())
    return refuse("no written buffer may overlap another in a way that their "
                  "addresses could rule out")
        .neverApplies();
  if (plan.tested.size() > maxTestedBuffers)
    return refuse("more than {0} buffers may overlap", maxTestedBuffers);
  return plan;
}

void SplitOnDisjoint::getFootprint(Operation *, const Plan &plan,
                                   SmallVectorImpl<Operation *> &footprint) {
  llvm::append_range(footprint, plan.span.getOps());
}

/// The ops of `plan`, between the allocation and the release of the temporaries
/// that only they use. A copy with temporaries of its own can shrink them.
static SmallVector<Operation *> addTemporaries(const Plan &plan) {
  SmallVector<Operation *> ops, releases;
  Block *block = plan.span.getBlock();
  for (Value memref : plan.used) {
    Operation *alloc = memref.getDefiningOp();
    if (plan.span.getOps().size() == 1 ||
        !isa_and_present<memref::AllocOp, memref::AllocaOp>(alloc) ||
        alloc->getBlock() != block ||
        !llvm::all_of(memref.getUsers(), [&](Operation *user) {
          if (isa<memref::DeallocOp>(user))
            return user->getBlock() == block;
          std::optional<Subscripts> access = Subscripts::of(user);
          return access && access->memref->get() == memref &&
                 plan.span.contains(user);
        }))
      continue;
    ops.push_back(alloc);
    llvm::copy_if(memref.getUsers(), std::back_inserter(releases),
                  [&](Operation *user) { return !plan.span.contains(user); });
  }
  llvm::append_range(ops, plan.span.getOps());
  llvm::append_range(ops, releases);
  return ops;
}

/// Makes `view` again, on top of the tested memref that it is a view of.
static void remakeView(Value view, const Plan &plan, IRMapping &mapping,
                       RewriterBase &rewriter) {
  if (mapping.contains(view))
    return;
  for (Value tested : plan.tested)
    if (isSameMemref(view, tested))
      return mapping.map(view, mapping.lookup(tested));
  if (getEnclosingMemref(view) == view)
    return;
  remakeView(getViewSource(view), plan, mapping, rewriter);
  if (mapping.contains(getViewSource(view)))
    rewriter.clone(*view.getDefiningOp(), mapping);
}

/// Sizes stay affine symbols, and a release stays one of an allocation, only on
/// the memref from outside the branch.
static void keepOriginalMemrefs(Operation *original, const Plan &plan,
                                const IRMapping &mapping,
                                RewriterBase &rewriter) {
  original->walk([&](Operation *op) {
    if (!isa<memref::DimOp, memref::DeallocOp>(op))
      return;
    Value memref = op->getOperand(0);
    while (plan.span.contains(memref) && memref.getDefiningOp<memref::CastOp>())
      memref = getViewSource(memref);
    Value promised = mapping.lookupOrNull(memref);
    if (!promised || plan.span.contains(memref) || !getViewSource(promised) ||
        !isa<MemRefType>(memref.getType()))
      return;
    Operation *copy = mapping.lookup(op);
    rewriter.modifyOpInPlace(copy, [&] { copy->setOperand(0, memref); });
  });
}

static void copyAhead(RewriterBase &rewriter, Value value, const CodeSpan &span,
                      IRMapping &copies) {
  if (!span.contains(value) || copies.contains(value))
    return;
  for (Value operand : value.getDefiningOp()->getOperands())
    copyAhead(rewriter, operand, span, copies);
  rewriter.clone(*value.getDefiningOp(), copies);
}

/// Makes the lifted memrefs at the insertion point, and updates `plan`.
static void liftMemrefs(RewriterBase &rewriter, Plan &plan) {
  IRMapping copies;
  for (Value memref : plan.lifted)
    copyAhead(rewriter, memref, plan.span, copies);
  for (Value &memref : plan.tested)
    memref = copies.lookupOrDefault(memref);
  for (auto &[a, b] : plan.pairs)
    a = copies.lookupOrDefault(a), b = copies.lookupOrDefault(b);
  for (Value memref : plan.used.takeVector())
    plan.used.insert(copies.lookupOrDefault(memref));
  for (Value memref : plan.lifted)
    rewriter.replaceAllUsesWith(memref, copies.lookup(memref));
}

/// Records the passed test, in the form that `disjointAttrName` describes.
static IRMapping nameTestedMemrefs(RewriterBase &rewriter, scf::IfOp guard,
                                   const Plan &plan) {
  IRMapping mapping;
  SmallVector<Attribute> tags;
  for (auto [memref, group] : llvm::zip(plan.tested, plan.groups)) {
    tags.push_back(group < tags.size()
                       ? tags[group]
                       : DistinctAttr::create(rewriter.getUnitAttr()));
    auto name = memref::AssumeAlignmentOp::create(rewriter, guard.getLoc(),
                                                  memref, /*alignment=*/1);
    name->setDiscardableAttr(disjointAttrName, tags.back());
    mapping.map(memref, name.getResult());
  }
  guard->setDiscardableAttr(disjointAttrName, rewriter.getArrayAttr(tags));
  return mapping;
}

void SplitOnDisjoint::commit(Plan &plan, RewriterBase &rewriter,
                             Produced &produced) {
  Operation *target = plan.span.getOps().front();
  Location location = target->getLoc();
  for (Operation *op : plan.ahead)
    rewriter.moveOpBefore(op, target);
  rewriter.setInsertionPoint(target);
  liftMemrefs(rewriter, plan);
  ArrayRef<Value> results = plan.span.getResults();
  SmallVector<Operation *> ops = addTemporaries(plan);

  Value areDisjoint = buildDisjointTest(rewriter, location, plan.pairs);
  auto guard =
      scf::IfOp::create(rewriter, location, TypeRange(ValueRange(results)),
                        areDisjoint, /*addThenBlock=*/true,
                        /*addElseBlock=*/true);
  for (auto [result, merged] : llvm::zip(results, guard.getResults()))
    rewriter.replaceUsesWithIf(result, merged, [&](OpOperand &use) {
      return !plan.span.contains(use.getOwner());
    });

  rewriter.setInsertionPointToEnd(guard.thenBlock());
  IRMapping mapping = nameTestedMemrefs(rewriter, guard, plan);
  for (Value view : plan.used)
    remakeView(view, plan, mapping, rewriter);
  for (Operation *op : ops) {
    rewriter.clone(*op, mapping);
    keepOriginalMemrefs(op, plan, mapping, rewriter);
  }
  scf::YieldOp::create(rewriter, location,
                       llvm::map_to_vector(results, [&](Value result) {
                         return mapping.lookup(result);
                       }));

  rewriter.setInsertionPointToEnd(guard.elseBlock());
  auto fallbackEnd = scf::YieldOp::create(rewriter, location, results);
  for (Operation *op : ops)
    rewriter.moveOpBefore(op, fallbackEnd);

  produced.add(0, mapping.lookup(target));
  produced.add(1, guard);
}

} // namespace tenon
