#include "tenon/transform_ops/cpu/lowering/llvm/AliasScopes.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tenon/transform_ops/cpu/lowering/loops/DisjointNames.h"

using namespace mlir;

namespace tenon {

/// Each scope lists all the others. Further buffers share the last one.
constexpr size_t maxScopes = 64;
/// Where a memref's descriptor has the pointer that accesses use.
constexpr int64_t dataPosition = 1;

SmallVector<AliasScopes::Scopes> AliasScopes::declareScopes(OpBuilder &builder,
                                                            Location location,
                                                            size_t count) {
  auto domain = LLVM::AliasScopeDomainAttr::get(builder.getContext());
  SmallVector<Attribute> all;
  while (all.size() < std::min(count, maxScopes)) {
    auto scope = LLVM::AliasScopeAttr::get(domain);
    LLVM::NoAliasScopeDeclOp::create(builder, location, scope);
    all.push_back(scope);
  }
  SmallVector<Scopes> scopes;
  for (Attribute own : all) {
    SmallVector<Attribute> others = all;
    llvm::erase(others, own);
    scopes.push_back({builder.getArrayAttr(own), builder.getArrayAttr(others)});
  }
  scopes.resize(count, Scopes(scopes.back()));
  return scopes;
}

static Value convert(OpBuilder &builder, Value value, Type type) {
  return UnrealizedConversionCastOp::create(builder, value.getLoc(), type,
                                            value)
      .getResult(0);
}

/// The same memref, whose pointer has had 0 added.
Value AliasScopes::mark(OpBuilder &builder, Value memref, Scopes scopes,
                        bool isOnlyWayIn) {
  Location location = memref.getLoc();
  MemRefDescriptor descriptor(
      convert(builder, memref, converter.convertType(memref.getType())));
  Value data = descriptor.alignedPtr(builder, location);
  auto pointer =
      LLVM::GEPOp::create(builder, location, data.getType(),
                          builder.getI8Type(), data, LLVM::GEPArg(0));
  descriptor.setAlignedPtr(builder, location, pointer);
  marks.push_back({pointer, scopes, isOnlyWayIn});
  if (isOnlyWayIn) {
    // A release must go through that parameter too.
    auto toInteger = [&](Value address) {
      return LLVM::PtrToIntOp::create(builder, location,
                                      converter.getIndexType(), address);
    };
    Value start = toInteger(descriptor.allocatedPtr(builder, location));
    Value gap = LLVM::SubOp::create(builder, location, start, toInteger(data));
    descriptor.setAllocatedPtr(
        builder, location,
        LLVM::GEPOp::create(builder, location, data.getType(),
                            builder.getI8Type(), data, gap));
  }
  return convert(builder, descriptor, memref.getType());
}

void AliasScopes::markAllUses(OpBuilder &builder, Value memref, Scopes scopes,
                              bool isOnlyWayIn) {
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(memref.getUses()));
  Value marked = mark(builder, memref, scopes, isOnlyWayIn);
  for (OpOperand *use : uses)
    use->set(marked);
}

static bool canMark(Value memref, const LLVMTypeConverter &converter) {
  return isa<MemRefType>(memref.getType()) &&
         converter.convertType(memref.getType());
}

static bool isNoAlias(Value argument) {
  return isa<MemRefType>(argument.getType()) &&
         Buffer::of(argument).kind == Buffer::Kind::NoAliasArgument;
}

/// Each `llvm.noalias` argument has a scope. The other arguments share one with
/// the globals, and the function's allocations share another.
void AliasScopes::markRoots(func::FuncOp function) {
  // Around an atomic op, other threads come in by pointers of their own.
  EffectSummary body;
  for (Operation &op : function.getBody().getOps())
    effects.add(&op, body);

  auto builder = OpBuilder::atBlockBegin(&function.front());
  SmallVector<Scopes> scopes =
      declareScopes(builder, function.getLoc(),
                    llvm::count_if(function.getArguments(), isNoAlias) + 2);
  const Scopes &given = scopes[0], &allocated = scopes[1], *next = &scopes[1];
  for (Value argument : function.getArguments()) {
    if (!canMark(argument, converter))
      continue;
    bool isPromised = isNoAlias(argument);
    markAllUses(builder, argument, isPromised ? *++next : given,
                isPromised && !body.synchronizes);
  }
  function.walk([&](Operation *op) {
    if (!isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(op) ||
        !canMark(op->getResult(0), converter) ||
        op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>() != function)
      return;
    builder.setInsertionPointAfter(op);
    markAllUses(builder, op->getResult(0),
                isa<memref::GetGlobalOp>(op) ? given : allocated);
  });
}

void AliasScopes::markPromise(Operation *promise) {
  auto groups = promise->getAttrOfType<DenseI32ArrayAttr>(disjointGroupsName);
  OpBuilder builder(promise);
  SmallVector<Scopes> scopes =
      declareScopes(builder, promise->getLoc(), promise->getNumOperands());
  for (OpResult result : promise->getResults()) {
    unsigned position = result.getResultNumber();
    Value memref = promise->getOperand(position);
    if (canMark(memref, converter))
      memref =
          mark(builder, memref, scopes[groups ? groups[position] : position]);
    result.replaceAllUsesWith(memref);
  }
  promise->erase();
}

static bool isPromise(Operation *op) {
  auto groups = op->getAttrOfType<DenseI32ArrayAttr>(disjointGroupsName);
  if (!groups)
    return isa<memref::DistinctObjectsOp>(op);
  return isa<UnrealizedConversionCastOp>(op) &&
         llvm::equal(op->getOperandTypes(), op->getResultTypes()) &&
         groups.size() == op->getNumOperands() &&
         llvm::all_of(groups.asArrayRef(), [&](int32_t group) {
           return group >= 0 && group < groups.size();
         });
}

void AliasScopes::markPointers(func::FuncOp function) {
  if (function.isExternal())
    return;
  SmallVector<Operation *> promises;
  function.walk([&](Operation *op) {
    if (op->getNumOperands() && isPromise(op))
      promises.push_back(op);
  });
  if (!promises.empty() || llvm::any_of(function.getArguments(), isNoAlias))
    markRoots(function);
  for (Operation *promise : promises)
    markPromise(promise);
}

static ArrayAttr join(ArrayAttr known, ArrayAttr added) {
  if (!known)
    return added;
  return ArrayAttr::get(
      added.getContext(),
      llvm::to_vector(llvm::concat<const Attribute>(known, added)));
}

/// Whether the result of the owner of `use`, which is a pointer or a descriptor
/// that holds one as its data, is again one of the two.
static bool passesPointerOn(OpOperand &use) {
  Operation *user = use.getOwner();
  bool isPointer = isa<LLVM::LLVMPointerType>(use.get().getType());
  auto isData = [](ArrayRef<int64_t> position) {
    return position == ArrayRef(dataPosition);
  };
  if (auto insert = dyn_cast<LLVM::InsertValueOp>(user))
    return &use == &insert.getContainerMutable()
               ? !isData(insert.getPosition())
               : isPointer && isData(insert.getPosition());
  if (auto extract = dyn_cast<LLVM::ExtractValueOp>(user))
    return isData(extract.getPosition());
  return isa<LLVM::GEPOp>(user) &&
         isa<LLVM::LLVMPointerType>(user->getResult(0).getType());
}

static bool isPlainAccess(OpOperand &use) {
  if (auto store = dyn_cast<LLVM::StoreOp>(use.getOwner()))
    return &use == &store.getAddrMutable() &&
           store.getOrdering() == LLVM::AtomicOrdering::not_atomic;
  auto load = dyn_cast<LLVM::LoadOp>(use.getOwner());
  return load && load.getOrdering() == LLVM::AtomicOrdering::not_atomic;
}

/// The conversion builds an argument's descriptor from the new parameters.
static void setNoAlias(LLVM::GEPOp pointer) {
  auto function = dyn_cast<LLVM::LLVMFuncOp>(pointer->getParentOp());
  Value descriptor = pointer.getBase().getDefiningOp()->getOperand(0);
  while (auto insert = descriptor.getDefiningOp<LLVM::InsertValueOp>()) {
    auto parameter = dyn_cast<BlockArgument>(insert.getValue());
    if (function && parameter && insert.getPosition().front() == dataPosition)
      return function.setArgAttr(parameter.getArgNumber(),
                                 LLVM::LLVMDialect::getNoAliasAttrName(),
                                 UnitAttr::get(function.getContext()));
    descriptor = insert.getContainer();
  }
}

void AliasScopes::annotateAccesses() {
  for (Mark &mark : marks) {
    if (mark.isOnlyWayIn)
      setNoAlias(mark.pointer);
    SmallVector<Value> work{mark.pointer};
    while (!work.empty())
      for (OpOperand &use : work.pop_back_val().getUses()) {
        if (passesPointerOn(use))
          work.push_back(use.getOwner()->getResult(0));
        if (!isPlainAccess(use))
          continue;
        auto access = cast<LLVM::AliasAnalysisOpInterface>(use.getOwner());
        access.setAliasScopes(
            join(access.getAliasScopesOrNull(), mark.scopes.own));
        access.setNoAliasScopes(
            join(access.getNoAliasScopesOrNull(), mark.scopes.others));
      }
  }
}

} // namespace tenon
