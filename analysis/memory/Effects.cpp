#include "tenon/analysis/memory/Effects.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "tenon/interfaces/ConditionalOpInterface.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tenon {

/// Deeper calls count as unknown, which bounds the stack.
constexpr unsigned maxCallDepth = 64;

Operation *EffectSummary::findNonRead() const {
  if (!writes.empty())
    return writes.begin()->op;
  if (!frees.empty())
    return frees.begin()->op;
  if (synchronizes)
    return synchronizes;
  return observable ? observable : allocates;
}

static void keepFirst(Operation *&first, Operation *op) {
  if (!first)
    first = op;
}

bool isSynchronization(Operation *op) {
  if (isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op))
    return true;
  if (isa_and_present<memref::MemRefDialect, affine::AffineDialect,
                      vector::VectorDialect>(op->getDialect()) ||
      op->hasTrait<OpTrait::IsTerminator>())
    return false;
  if (auto ordering = op->getAttrOfType<LLVM::AtomicOrderingAttr>("ordering"))
    return ordering.getValue() != LLVM::AtomicOrdering::not_atomic;
  // No trait or effect says so.
  StringRef name = op->getName().getStringRef();
  return llvm::any_of(
      ArrayRef<StringRef>{"atomic", "cmpxchg", "barrier", "fence", "omp.flush",
                          "omp.critical", "omp.ordered"},
      [&](StringRef word) { return name.contains_insensitive(word); });
}

static void addUnknown(Operation *op, EffectSummary &summary) {
  if (isSynchronization(op))
    keepFirst(summary.synchronizes, op);
  for (BufferSet *set : {&summary.reads, &summary.writes, &summary.frees})
    set->insert(Buffer(), op);
  keepFirst(summary.allocates, op);
  keepFirst(summary.observable, op);
  keepFirst(summary.mayNotReturn, op);
}

static void addDeclared(MemoryEffectOpInterface op, EffectSummary &summary) {
  SmallVector<MemoryEffects::EffectInstance, 4> declared;
  op.getEffects(declared);
  if (!declared.empty() && isSynchronization(op))
    keepFirst(summary.synchronizes, op);
  for (MemoryEffects::EffectInstance &instance : declared) {
    MemoryEffects::Effect *effect = instance.getEffect();
    Value value = instance.getValue();
    if (isa<MemoryEffects::Allocate>(effect)) {
      keepFirst(summary.allocates, op);
      continue;
    }
    // Dialects declare volatile accesses, traps and input and output this way.
    if (!value && !isa<MemoryEffects::Read>(effect))
      return addUnknown(op, summary);
    BufferSet &set = isa<MemoryEffects::Read>(effect)    ? summary.reads
                     : isa<MemoryEffects::Write>(effect) ? summary.writes
                                                         : summary.frees;
    auto identify = &set == &summary.frees ? Buffer::around : Buffer::of;
    set.insert(value ? identify(value) : Buffer(), op);
  }
}

/// Whether `op` is a loop without bounds, or a branch, which may close one.
static bool mayLoopForever(Operation *op) {
  if (op->getNumSuccessors())
    return true;
  if (!op->getNumRegions() || !isa<LoopLikeOpInterface>(op))
    return false;
  return !isa<CountedLoopOpInterface>(op) &&
         !cast<LoopLikeOpInterface>(op).getLoopUpperBounds();
}

void Effects::addOwn(Operation *op, EffectSummary &summary) {
  if (mayLoopForever(op))
    keepFirst(summary.mayNotReturn, op);

  if (isa<vector::PrintOp, cf::AssertOp>(op)) {
    keepFirst(summary.observable, op);
    if (isa<cf::AssertOp>(op))
      keepFirst(summary.mayNotReturn, op);
  } else if (auto call = dyn_cast<CallOpInterface>(op)) {
    addCall(call, summary);
  } else if (auto declared = dyn_cast<MemoryEffectOpInterface>(op)) {
    addDeclared(declared, summary);
    // It copies its source, but declares only that it frees it.
    if (auto realloc = dyn_cast<memref::ReallocOp>(op))
      summary.reads.insert(Buffer::of(realloc.getSource()), op);
  } else if (!op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
             !isa<tensor::ParallelInsertSliceOp, ConditionalOpInterface>(op) &&
             !isArmTerminator(op)) {
    addUnknown(op, summary);
  }
}

void Effects::add(Operation *op, EffectSummary &summary) {
  op->walk<WalkOrder::PreOrder>(
      [&](Operation *nested) { addOwn(nested, summary); });
}

EffectSummary Effects::summarize(Operation *op) {
  EffectSummary summary;
  add(op, summary);
  return summary;
}

Operation *Effects::findCallee(CallOpInterface call) {
  if (!isa<SymbolRefAttr>(call.getCallableForCallee()))
    return nullptr;
  auto callee = dyn_cast_if_present<FunctionOpInterface>(
      call.resolveCallableInTable(&*symbols));
  if (!callee || (topLevel && !topLevel->isAncestor(callee)) ||
      callee.isExternal() ||
      callee.getNumArguments() != call.getArgOperands().size())
    return nullptr;
  // The linker may replace a weak definition.
  for (StringRef name : {"linkage", "llvm.linkage"})
    if (auto linkage = callee->getAttrOfType<LLVM::LinkageAttr>(name))
      if (linkage.getLinkage() == LLVM::Linkage::Weak ||
          linkage.getLinkage() == LLVM::Linkage::Linkonce)
        return nullptr;
  return callee;
}

const Effects::CalleeEffects *Effects::summarizeCallee(Operation *callee) {
  if (auto known = callees.find(callee); known != callees.end())
    return known->second.get();
  if (callDepth == maxCallDepth)
    return nullptr;
  llvm::SaveAndRestore deeper(callDepth, callDepth + 1);
  callees[callee] = nullptr;

  Region &body = cast<FunctionOpInterface>(callee).getFunctionBody();
  EffectSummary inside;
  for (Operation &op : body.getOps())
    add(&op, inside);

  auto seenByCaller = [&](const BufferSet &set) {
    CalleeEffects::Touched touched;
    for (auto [buffer, op] : set) {
      if (buffer.kind == Buffer::Kind::Fresh && !aliasing.escapes(buffer))
        continue;
      auto argument = dyn_cast_if_present<BlockArgument>(buffer.root);
      if (argument && argument.getOwner() == &body.front())
        touched.arguments.push_back(argument.getArgNumber());
      else if (buffer.global)
        touched.others.push_back({buffer.kind, {}, buffer.global, {}});
      else
        touched.others.emplace_back();
    }
    return touched;
  };
  auto result = std::make_unique<CalleeEffects>(CalleeEffects{
      seenByCaller(inside.reads), seenByCaller(inside.writes),
      seenByCaller(inside.frees), inside.allocates != nullptr,
      inside.observable != nullptr, inside.mayNotReturn != nullptr,
      inside.synchronizes != nullptr});
  return (callees[callee] = std::move(result)).get();
}

void Effects::addCall(CallOpInterface call, EffectSummary &summary) {
  Operation *callee = findCallee(call);
  const CalleeEffects *known = callee ? summarizeCallee(callee) : nullptr;
  if (!known)
    return addUnknown(call, summary);

  // In another symbol table, the name of a global means another global.
  bool sharesGlobals =
      isa<FlatSymbolRefAttr>(cast<SymbolRefAttr>(call.getCallableForCallee()));
  auto addTouched = [&](const CalleeEffects::Touched &touched, BufferSet &set) {
    for (unsigned position : touched.arguments)
      set.insert(Buffer::around(call.getArgOperands()[position]), call);
    for (const Buffer &buffer : touched.others)
      set.insert(sharesGlobals ? buffer : Buffer(), call);
  };
  addTouched(known->reads, summary.reads);
  addTouched(known->writes, summary.writes);
  addTouched(known->frees, summary.frees);
  if (known->allocates)
    keepFirst(summary.allocates, call);
  if (known->observable)
    keepFirst(summary.observable, call);
  if (known->mayNotReturn)
    keepFirst(summary.mayNotReturn, call);
  if (known->synchronizes)
    keepFirst(summary.synchronizes, call);
}

Operation *Effects::findClobber(const EffectSummary &summary,
                                const Buffer &buffer, Operation *across) {
  Operation *clobber = summary.writes.findAlias(buffer, aliasing, across);
  if (!clobber)
    clobber = summary.frees.findAlias(buffer, aliasing, across);
  if (!clobber)
    clobber = summary.synchronizes;
  if (!clobber || !buffer.global)
    return clobber;
  Operation *table = SymbolTable::getNearestSymbolTable(clobber);
  if (!table || (topLevel && !topLevel->isAncestor(table)))
    return clobber;
  auto global = symbols->lookupSymbolIn<memref::GlobalOp>(table, buffer.global);
  return global && global.getConstant() ? nullptr : clobber;
}

void Effects::forget(Operation *op) {
  aliasing.forget(op);
  if (isa<FunctionOpInterface, memref::GlobalOp>(op)) {
    callees.erase(op);
    symbols.emplace();
  }
}

} // namespace tenon
