#include "tenon/analysis/memory/Access.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tenon {

std::optional<Subscripts> Subscripts::of(Operation *op) {
  using Found = std::optional<Subscripts>;
  // In each of these ops, the subscripts follow the memref.
  auto make = [&](OperandRange operands, unsigned memrefPosition, AffineMap map,
                  Type accessed, bool writes) -> Found {
    OpOperand &memref = op->getOpOperand(memrefPosition);
    auto type = dyn_cast<MemRefType>(memref.get().getType());
    if (!type)
      return std::nullopt;
    VectorType vector = accessed == type.getElementType()
                            ? nullptr
                            : dyn_cast<VectorType>(accessed);
    return Subscripts{&memref, map, operands, vector, writes};
  };
  Type result = op->getNumResults() ? op->getResult(0).getType() : nullptr;
  return TypeSwitch<Operation *, Found>(op)
      .Case<affine::AffineLoadOp, affine::AffineVectorLoadOp>([&](auto load) {
        return make(load.getIndices(), 0, load.getMap(), result, false);
      })
      .Case<affine::AffineStoreOp, affine::AffineVectorStoreOp>([&](auto put) {
        return make(put.getIndices(), 1, put.getMap(), put.getValue().getType(),
                    true);
      })
      .Case<memref::LoadOp, vector::LoadOp, vector::MaskedLoadOp,
            vector::TransferReadOp>([&](auto load) {
        return make(load.getIndices(), 0, {}, result, false);
      })
      .Case<memref::StoreOp, vector::StoreOp, vector::TransferWriteOp>(
          [&](auto store) {
            return make(store.getIndices(), 1, {}, op->getOperand(0).getType(),
                        true);
          })
      .Case([&](vector::MaskedStoreOp store) {
        return make(store.getIndices(), 0, {}, store.getVectorType(), true);
      })
      .Default([](Operation *) { return std::nullopt; });
}

/// Adds the effects of `op` if each is declared on a memref.
static bool collectDeclared(Operation *op, SmallVectorImpl<Access> &accesses) {
  auto declared = dyn_cast<MemoryEffectOpInterface>(op);
  if (!declared || op->getNumSuccessors() ||
      isa<vector::PrintOp, memref::ReallocOp, LoopLikeOpInterface>(op))
    return false;
  SmallVector<MemoryEffects::EffectInstance, 4> instances;
  declared.getEffects(instances);
  if (llvm::any_of(instances, [](MemoryEffects::EffectInstance &instance) {
        Value value = instance.getValue();
        return !value || !isa<MemRefType>(value.getType());
      }))
    return false;
  for (MemoryEffects::EffectInstance &instance : instances) {
    MemoryEffects::Effect *effect = instance.getEffect();
    Value memref = instance.getValue();
    if (isa<MemoryEffects::Free>(effect))
      accesses.push_back({op, Buffer::around(memref), nullptr, true});
    else if (!isa<MemoryEffects::Allocate>(effect))
      accesses.push_back(
          {op, Buffer::of(memref), memref, !isa<MemoryEffects::Read>(effect)});
  }
  return true;
}

static void addFence(Operation *op, SmallVectorImpl<Access> &accesses) {
  for (bool writes : {false, true})
    accesses.push_back({op,
                        {},
                        nullptr,
                        writes,
                        /*isExternal=*/false,
                        /*isFence=*/true});
}

void collectOwnAccesses(Operation *op, Effects &effects,
                        SmallVectorImpl<Access> &accesses) {
  if (isa<affine::AffineForOp, affine::AffinePrefetchOp, memref::PrefetchOp>(
          op))
    return;
  if (size_t count = accesses.size(); collectDeclared(op, accesses)) {
    if (accesses.size() > count && isSynchronization(op))
      addFence(op, accesses);
    return;
  }
  EffectSummary summary;
  effects.addOwn(op, summary);
  for (const BufferSet *set : {&summary.reads, &summary.writes, &summary.frees})
    for (const BufferSet::Entry &entry : *set)
      accesses.push_back({op, entry.buffer, nullptr, set != &summary.reads});
  if (summary.synchronizes)
    addFence(op, accesses);
  if (summary.observable || summary.mayNotReturn)
    accesses.push_back({op,
                        {},
                        nullptr,
                        summary.observable != nullptr,
                        /*isExternal=*/true});
}

SmallVector<Access> collectAccesses(Operation *op, Effects &effects) {
  SmallVector<Access> accesses;
  op->walk<WalkOrder::PreOrder>([&](Operation *nested) {
    collectOwnAccesses(nested, effects, accesses);
  });
  return accesses;
}

AccessSet::AccessSet(ArrayRef<Access> accesses) {
  for (const Access &access : accesses)
    insert(access);
}

void AccessSet::insert(const Access &access) {
  if (access.isExternal)
    return external.accesses[access.writes].push_back(access);
  if (access.isFence)
    return fences.push_back(access);
  Key key = access.buffer.getKey();
  SmallVector<Access, 1> &accesses = groups[key].accesses[access.writes];
  if (accesses.empty()) {
    bool isUnknown = access.buffer.kind == Buffer::Kind::Unknown;
    auto &keys = access.buffer.isPrivate() ? owned
                 : isUnknown               ? unknown
                                           : named;
    keys[access.writes].push_back(key);
  }
  accesses.push_back(access);
}

ArrayRef<Access> AccessSet::lookup(const Buffer &buffer, bool writes) const {
  auto group = groups.find(buffer.getKey());
  if (group == groups.end())
    return {};
  return group->second.accesses[writes];
}

bool AccessSet::anyConflict(const Access &access, Aliasing &aliasing,
                            Operation *across,
                            function_ref<bool(const Access &)> test) const {
  Key ownKey = access.buffer.getKey();
  auto anyWith = [&](bool writes) {
    if (access.isExternal)
      return llvm::any_of(external.accesses[writes], test);
    if (writes && llvm::any_of(fences, [&](const Access &fence) {
          return fence.writes && test(fence);
        }))
      return true;
    auto anyIn = [&](Key key) {
      auto group = groups.find(key);
      return group != groups.end() &&
             llvm::any_of(group->second.accesses[writes],
                          [&](const Access &other) {
                            return (access.isFence ||
                                    aliasing.mayAlias(access.buffer,
                                                      other.buffer, across)) &&
                                   test(other);
                          });
    };
    auto anyOther = [&](ArrayRef<Key> keys) {
      return llvm::any_of(keys,
                          [&](Key key) { return key != ownKey && anyIn(key); });
    };
    return anyIn(ownKey) ||
           (!access.buffer.isPrivate() && anyOther(named[writes])) ||
           (!unknown[writes].empty() && aliasing.escapes(access.buffer) &&
            anyOther(unknown[writes])) ||
           (access.buffer.kind == Buffer::Kind::Unknown &&
            anyOther(owned[writes]));
  };
  return anyWith(/*writes=*/true) ||
         (access.writes && anyWith(/*writes=*/false));
}

} // namespace tenon
