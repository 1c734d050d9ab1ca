#include "tenon/transform_ops/specialize/StackEscape.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tenon/interfaces/OutlineHostInterface.h"

using namespace mlir;

namespace tenon {

static bool mayHoldAddress(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    type = vector.getElementType();
  return !type.isIntOrIndexOrFloat() && !isa<ComplexType>(type);
}

static bool allocatesOnStack(Operation *op) {
  // After `llvm.intr.stacksave`, a restore elsewhere would cut the wrong stack.
  if (isa<LLVM::StackSaveOp>(op))
    return true;
  auto declared = dyn_cast<MemoryEffectOpInterface>(op);
  if (!declared || op->getNumResults() == 0 ||
      !mayHoldAddress(op->getResult(0).getType()))
    return false;
  SmallVector<MemoryEffects::EffectInstance> effects;
  declared.getEffects(effects);
  return llvm::any_of(effects, [](MemoryEffects::EffectInstance &effect) {
    return isa<MemoryEffects::Allocate>(effect.getEffect()) &&
           isa<SideEffects::AutomaticAllocationScopeResource>(
               effect.getResource());
  });
}

/// Whether the op of `use` might put the address where no value tracks it.
static bool mayHideAddress(OpOperand &use) {
  Operation *user = use.getOwner();
  if (isa<memref::ExtractAlignedPointerAsIndexOp, LLVM::PtrToIntOp>(user))
    return true;
  if (isa<linalg::LinalgOp, LLVM::LifetimeStartOp, LLVM::LifetimeEndOp,
          LLVM::StackRestoreOp>(user))
    return false;
  auto declared = dyn_cast<MemoryEffectOpInterface>(user);
  if (!declared)
    return !user->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
           !isa<RegionBranchOpInterface>(user);
  SmallVector<MemoryEffects::EffectInstance> effects;
  declared.getEffects(effects);
  bool writes = false;
  for (MemoryEffects::EffectInstance &effect : effects) {
    if (effect.getEffectValue<OpOperand *>() == &use)
      return false;
    writes |= isa<MemoryEffects::Write>(effect.getEffect());
  }
  return writes;
}

namespace {

/// Collects the values that may hold the address of one allocation.
class AddressFlow {
public:
  AddressFlow(const CodeSpan &span, const SymbolTable &table,
              bool trustsCallees)
      : span(span), table(table), trustsCallees(trustsCallees) {}

  std::optional<Refusal::Note> findEscape(Operation *allocation);

private:
  /// Returns how the address gets away, or null.
  const char *follow(OpOperand &use, bool isInCallee);
  const char *followCall(CallOpInterface call, OpOperand &use);
  void addResultsAndArguments(Operation *op, bool isInCallee);
  void add(ValueRange values, bool isInCallee);

  const CodeSpan &span;
  const SymbolTable &table;
  bool trustsCallees;
  DenseSet<Value> seen;
  SmallVector<std::pair<Value, bool>> pending;
};

} // namespace

void AddressFlow::add(ValueRange values, bool isInCallee) {
  for (Value value : values)
    if (mayHoldAddress(value.getType()) && seen.insert(value).second)
      pending.emplace_back(value, isInCallee);
}

void AddressFlow::addResultsAndArguments(Operation *op, bool isInCallee) {
  add(op->getResults(), isInCallee);
  for (Region &region : op->getRegions())
    add(region.getArguments(), isInCallee);
}

const char *AddressFlow::followCall(CallOpInterface call, OpOperand &use) {
  constexpr const char *unseen = "this callee might keep its address; mark "
                                 "the argument 'llvm.nocapture' if it doesn't";
  auto name = dyn_cast_if_present<FlatSymbolRefAttr>(
      dyn_cast<SymbolRefAttr>(call.getCallableForCallee()));
  if (!name || SymbolTable::getNearestSymbolTable(call) != table.getOp())
    return unseen;
  auto callee = table.lookup<FunctionOpInterface>(name.getAttr());
  OperandRange arguments = call.getArgOperands();
  if (!callee || arguments.empty())
    return unseen;
  unsigned position = use.getOperandNumber() - arguments.getBeginOperandIndex();
  if (position >= callee.getNumArguments())
    return unseen;
  if (callee.getArgAttr(position, "llvm.nocapture"))
    return nullptr;
  auto host = dyn_cast<OutlineHostOpInterface>(*callee);
  if (callee.isExternal() || (host && host.checkCopyable()))
    return unseen;
  add(callee.getArgument(position), /*isInCallee=*/true);
  return nullptr;
}

const char *AddressFlow::follow(OpOperand &use, bool isInCallee) {
  constexpr const char *later = "its address leaves the code here";
  Operation *user = use.getOwner();
  if (!isInCallee && !span.contains(user))
    return later;
  addResultsAndArguments(user, isInCallee);
  if (auto call = dyn_cast<CallOpInterface>(user))
    return trustsCallees ? nullptr : followCall(call, use);
  if (!user->hasTrait<OpTrait::IsTerminator>())
    return mayHideAddress(use) ? "this op might keep its address" : nullptr;

  if (auto branch = dyn_cast<BranchOpInterface>(user)) {
    std::optional<BlockArgument> argument =
        branch.getSuccessorBlockArgument(use.getOperandNumber());
    if (argument && !isInCallee && !span.contains(*argument))
      return later;
    if (argument)
      add(*argument, isInCallee);
    return nullptr;
  }
  Operation *parent = user->getParentOp();
  if (user->getNumSuccessors() != 0 || (!isInCallee && !span.contains(parent)))
    return later;
  // What a callee returns was counted at the call.
  if (!isa<FunctionOpInterface>(parent))
    addResultsAndArguments(parent, isInCallee);
  return nullptr;
}

std::optional<Refusal::Note> AddressFlow::findEscape(Operation *allocation) {
  add(allocation->getResults(), /*isInCallee=*/false);
  while (!pending.empty()) {
    auto [value, isInCallee] = pending.pop_back_val();
    for (OpOperand &use : value.getUses())
      if (const char *how = follow(use, isInCallee))
        return Refusal::Note{use.getOwner()->getLoc(), how};
  }
  return std::nullopt;
}

/// Whether the memory is freed anyway by the time that `span` ends, as a buffer
/// in the body of a loop is. A callee then gains nothing by keeping it.
static bool isFreedWithin(Operation *allocation, const CodeSpan &span) {
  Operation *scope =
      allocation->getParentWithTrait<OpTrait::AutomaticAllocationScope>();
  return scope && isa<memref::AllocaOp>(allocation) &&
         (span.contains(scope) ||
          (scope == span.getBlock()->getParentOp() && span.endsRegion()));
}

std::optional<Refusal> findStackEscape(const CodeSpan &span,
                                       const SymbolTable &table) {
  AddressFlow scoped(span, table, /*trustsCallees=*/true);
  AddressFlow lasting(span, table, /*trustsCallees=*/false);
  std::optional<Refusal::Note> escape;
  Operation *allocation = span.findOp([&](Operation *op) {
    if (allocatesOnStack(op))
      escape = (isFreedWithin(op, span) ? scoped : lasting).findEscape(op);
    return escape.has_value();
  });
  if (!allocation)
    return std::nullopt;
  return refuse("stack memory may be used after the new function returns")
      .note(allocation, "it is allocated here; allocate it earlier instead")
      .note(escape->location, escape->text);
}

} // namespace tenon
