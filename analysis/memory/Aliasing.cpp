#include "tenon/analysis/memory/Aliasing.h"

#include "mlir/Analysis/AliasAnalysis/LocalAliasAnalysis.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "tenon/analysis/memory/OverlapTest.h"

using namespace mlir;

namespace tenon {

static bool isDistinctResult(Value value) {
  Operation *op = value.getDefiningOp();
  return op && op->hasTrait<OpTrait::DistinctObjectsTrait>();
}

Value getViewSource(Value memref) {
  auto result = dyn_cast<OpResult>(memref);
  if (!result)
    return nullptr;
  if (isDistinctResult(result))
    return result.getOwner()->getOperand(result.getResultNumber());
  auto view = dyn_cast<ViewLikeOpInterface>(result.getOwner());
  return view && view.getViewDest() == memref ? view.getViewSource() : nullptr;
}

Value getRootBuffer(Value memref) {
  // Unreachable blocks and graph regions can hold a cycle of views.
  Value trailing = memref;
  for (bool advance = false; Value source = getViewSource(memref);
       advance = !advance) {
    memref = source;
    if (advance)
      trailing = getViewSource(trailing);
    if (memref == trailing)
      break;
  }
  return memref;
}

static bool isAllocation(Value value) {
  Operation *op = value.getDefiningOp();
  return op && hasEffect<MemoryEffects::Allocate>(op, value);
}

static Buffer::Kind classify(Value root) {
  auto argument = dyn_cast<BlockArgument>(root);
  if (!argument)
    return isAllocation(root) ? Buffer::Kind::Fresh : Buffer::Kind::Unknown;
  Block *block = argument.getOwner();
  auto function =
      dyn_cast_if_present<FunctionOpInterface>(block->getParentOp());
  if (!function || !block->isEntryBlock() ||
      argument.getArgNumber() >= function.getNumArguments())
    return Buffer::Kind::Unknown;
  return function.getArgAttr(argument.getArgNumber(), "llvm.noalias")
             ? Buffer::Kind::NoAliasArgument
             : Buffer::Kind::Argument;
}

/// The first promise from `view` towards `root`, or null. A test counts only
/// while the views stay inside what it covered.
static Value findPromise(Value view, Value root, bool isInside) {
  for (; view && view != root; view = getViewSource(view)) {
    Operation *op = view.getDefiningOp();
    if (isDistinctResult(view) || (isInside && isTestedMemref(op)))
      return view;
    isInside &= staysInsideSource(op);
  }
  return nullptr;
}

static Buffer identify(Value memref, bool isInside) {
  Buffer buffer;
  Value root = getRootBuffer(memref);
  buffer.distinct = findPromise(memref, root, isInside);
  if (auto global = root.getDefiningOp<memref::GetGlobalOp>()) {
    buffer.kind = Buffer::Kind::Global;
    buffer.global = global.getNameAttr().getAttr();
  } else {
    buffer.kind = classify(root);
    buffer.root = root;
  }
  return buffer;
}

Buffer Buffer::of(Value memref) { return identify(memref, /*isInside=*/true); }

Buffer Buffer::around(Value memref) {
  return identify(memref, /*isInside=*/false);
}

static SmallVector<Value, 2> getPromises(const Buffer &buffer) {
  SmallVector<Value, 2> promises;
  bool isInside = true;
  for (Value promise = buffer.distinct; promise;
       promise = findPromise(getViewSource(promise), buffer.root, isInside)) {
    promises.push_back(promise);
    isInside &= !isDistinctResult(promise);
  }
  return promises;
}

static bool arePartners(Value a, Value b) {
  Operation *first = a.getDefiningOp(), *second = b.getDefiningOp();
  if (isDistinctResult(a) || isDistinctResult(b))
    return a != b && first == second;
  return wereTestedApart(first, second);
}

static bool arePromisedDistinct(const Buffer &a, const Buffer &b,
                                Operation *across) {
  if (!a.distinct || !b.distinct)
    return false;
  SmallVector<Value, 2> others = getPromises(b);
  for (Value promise : getPromises(a)) {
    Operation *op = promise.getDefiningOp();
    for (Value other : others)
      if (arePartners(promise, other) && !(across && across->isAncestor(op)))
        return true;
  }
  return false;
}

/// MLIR's analysis follows a buffer through `scf.if` and `scf.for`, as when two
/// allocations swap roles in each iteration.
static bool isForwardedApart(const Buffer &forwarded, const Buffer &named) {
  if (!forwarded.root || !named.root || named.kind == Buffer::Kind::Unknown)
    return false;
  Operation *owner = forwarded.root.getDefiningOp();
  if (!owner)
    owner = cast<BlockArgument>(forwarded.root).getOwner()->getParentOp();
  return isa_and_present<scf::IfOp, scf::ForOp>(owner) &&
         LocalAliasAnalysis().alias(forwarded.root, named.root).isNo();
}

bool Aliasing::mayAlias(const Buffer &a, const Buffer &b, Operation *across) {
  if (arePromisedDistinct(a, b, across))
    return false;
  if (a.getKey() == b.getKey())
    return true;
  if (a.kind == Buffer::Kind::Unknown)
    return escapes(b) && !isForwardedApart(a, b);
  if (b.kind == Buffer::Kind::Unknown)
    return escapes(a) && !isForwardedApart(b, a);
  if (a.isPrivate() || b.isPrivate())
    return false;
  return !a.global || !b.global;
}

/// Whether `use`, which makes no view, leaves no other name for the buffer.
static bool onlyAccesses(OpOperand &use) {
  Operation *user = use.getOwner();
  if (isa<memref::DimOp, memref::RankOp>(user))
    return true;
  // A structured op declares no effect on an operand that its body ignores.
  if (isa<linalg::LinalgOp>(user))
    return isa<MemRefType>(use.get().getType());
  auto declared = dyn_cast<MemoryEffectOpInterface>(user);
  if (!declared)
    return false;
  for (Value result : user->getResults())
    if (!result.getType().isIntOrIndexOrFloat() &&
        !isa<VectorType, ComplexType>(result.getType()) &&
        !isAllocation(result))
      return false;
  SmallVector<MemoryEffects::EffectInstance> effects;
  declared.getEffects(effects);
  return llvm::any_of(effects, [&](MemoryEffects::EffectInstance &effect) {
    return effect.getEffectValue<OpOperand *>() == &use;
  });
}

static bool findEscape(Value root) {
  SmallVector<Value> names{root};
  while (!names.empty()) {
    Value name = names.pop_back_val();
    for (OpOperand &use : name.getUses()) {
      Operation *user = use.getOwner();
      auto view = dyn_cast<ViewLikeOpInterface>(user);
      if (user->hasTrait<OpTrait::DistinctObjectsTrait>())
        names.push_back(user->getResult(use.getOperandNumber()));
      else if (view && view.getViewSource() == name)
        names.push_back(view.getViewDest());
      else if (!onlyAccesses(use))
        return true;
    }
  }
  return false;
}

bool Aliasing::escapes(const Buffer &buffer) {
  if (!buffer.isPrivate())
    return true;
  auto [entry, isNew] = escaping.try_emplace(buffer.root);
  if (isNew)
    entry->second = findEscape(buffer.root);
  return entry->second;
}

void Aliasing::forget(Operation *op) {
  if (escaping.empty())
    return;
  for (Value result : op->getResults())
    escaping.erase(result);
  if (isa<FunctionOpInterface>(op))
    escaping.clear();
}

void BufferSet::insert(const Buffer &buffer, Operation *op) {
  Positions &sameKey = byKey[buffer.getKey()];
  for (unsigned position : sameKey)
    if (entries[position].buffer.distinct == buffer.distinct)
      return;
  sameKey.push_back(entries.size());
  if (buffer.kind == Buffer::Kind::Unknown)
    unknown.push_back(entries.size());
  else if (!buffer.isPrivate())
    shared.push_back(entries.size());
  entries.push_back({buffer, op});
}

Operation *BufferSet::findAlias(const Buffer &buffer, Aliasing &aliasing,
                                Operation *across) const {
  auto findAmong = [&](const auto &positions) -> Operation * {
    for (unsigned position : positions)
      if (aliasing.mayAlias(entries[position].buffer, buffer, across))
        return entries[position].op;
    return nullptr;
  };
  if (buffer.kind == Buffer::Kind::Unknown)
    return findAmong(llvm::seq<unsigned>(entries.size()));
  if (auto sameKey = byKey.find(buffer.getKey()); sameKey != byKey.end())
    if (Operation *op = findAmong(sameKey->second))
      return op;
  if (!buffer.isPrivate())
    if (Operation *op = findAmong(shared))
      return op;
  return !unknown.empty() && aliasing.escapes(buffer) ? findAmong(unknown)
                                                      : nullptr;
}

} // namespace tenon
