// Who owns each buffer, and the ops that only pass tensors along.

#include "tenon/tools/reference/OutOfPlace.h"

#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/target/CacheLine.h"

using namespace mlir;

namespace tenon::tools {
namespace {

bool isTensor(Value value) { return isa<TensorType>(value.getType()); }

/// A global scalar is kept in a memref of rank 0.
MemRefType getStorageType(Type type) {
  return isa<RankedTensorType>(type) ? cast<MemRefType>(getBufferType(type))
                                     : MemRefType::get({}, type);
}

/// Goes through the ops in order. Until the end, a cast from its buffer stands
/// for each tensor, so that the ops still to come remain valid.
class Converter : Operands {
public:
  explicit Converter(ModuleOp model)
      : builder(model.getLoc(), model.getContext()) {}

  LogicalResult run(ModuleOp model) {
    if (failed(convertRegions(model)))
      return failure();
    for (auto &[tensor, buffer] : buffers)
      tensor.getDefiningOp()->erase();
    return success();
  }

private:
  struct Buffer {
    Value memref;
    /// Set if that op is the last to use the tensor, and does so once.
    Operation *heir = nullptr;
    bool isTaken = false;
  };

  Value read(Value value) override {
    return isTensor(value) ? buffers.find(value)->second.memref : value;
  }

  Value take(Value value) override {
    // Nothing writes or frees the buffer of an unranked tensor.
    if (!isa<RankedTensorType>(value.getType()))
      return read(value);
    Buffer &buffer = buffers.find(value)->second;
    buffer.isTaken = buffer.heir == current;
    return buffer.isTaken ? buffer.memref : builder.duplicate(buffer.memref);
  }

  /// Makes `memref` the buffer of `tensor`; the two may be one value that is to
  /// change its type. An owned buffer is freed after its last use, unless that
  /// is in another block.
  Value define(Value tensor, Value memref, bool isOwned) {
    auto standIn =
        UnrealizedConversionCastOp::create(builder, tensor.getType(), memref);
    Value result = standIn.getResult(0);
    tensor.replaceAllUsesExcept(result, standIn);
    if (tensor == memref)
      memref.setType(getBufferType(tensor.getType()));
    Buffer &buffer = buffers[result] = {memref};
    if (!isOwned || !isa<MemRefType>(memref.getType()))
      return result;

    Operation *last = nullptr;
    bool isOnlyUse = false;
    for (Operation *user : result.getUsers()) {
      Operation *outer = standIn->getBlock()->findAncestorOpInBlock(*user);
      if (!outer)
        return result;
      if (outer == last) {
        isOnlyUse = false;
      } else if (!last || last->isBeforeInBlock(outer)) {
        last = outer;
        isOnlyUse = outer == user;
      }
    }
    buffer.heir = isOnlyUse ? last : nullptr;
    if (last)
      dying[last].push_back(result);
    else
      memref::DeallocOp::create(builder, memref);
    return result;
  }

  void retype(Value value, bool isOwned) {
    if (isTensor(value))
      define(value, value, isOwned);
    else
      value.setType(getBufferType(value.getType()));
  }

  void freeDying(Operation *op) {
    for (Value tensor : dying.lookup(op))
      if (const Buffer &buffer = buffers[tensor]; !buffer.isTaken)
        memref::DeallocOp::create(builder, buffer.memref);
    dying.erase(op);
  }

  /// Ends an op that stays, with buffers in place of its tensors.
  void keep(Operation *op, bool ownsResults) {
    builder.setInsertionPoint(op);
    if (!op->hasTrait<OpTrait::IsTerminator>())
      builder.setInsertionPointAfter(op);
    freeDying(op);
    for (Value result : op->getResults())
      retype(result, ownsResults);
  }

  void replace(Operation *op, ValueRange results, bool ownsResults = true) {
    builder.setInsertionPoint(op);
    freeDying(op);
    for (auto [old, result] : llvm::zip_equal(op->getResults(), results)) {
      if (isTensor(old))
        define(old, result, ownsResults);
      else
        old.replaceAllUsesWith(result);
    }
    op->erase();
  }

  /// Leaves the builder before `op`.
  LogicalResult convertRegions(Operation *op) {
    for (Region &region : op->getRegions()) {
      for (Block &block : region) {
        builder.setInsertionPointToStart(&block);
        bool isBorrowed = block.isEntryBlock() && isa<func::FuncOp>(op);
        for (Value argument : block.getArguments())
          if (!argument.use_empty() || !isa<scf::ForallOp>(op))
            retype(argument, !isBorrowed);
      }
      for (Block *block : getBlocksSortedByDominance(region))
        for (Operation *nested :
             llvm::to_vector(llvm::make_pointer_range(*block)))
          if (failed(convert(nested)))
            return failure();
    }
    moveTo(op);
    return success();
  }

  void moveTo(Operation *op) {
    current = op;
    builder.setLoc(op->getLoc());
    if (op->getBlock())
      builder.setInsertionPoint(op);
  }

  LogicalResult convert(Operation *op) {
    if (op->getNumResults() == 1 && buffers.contains(op->getResult(0)))
      return success();
    moveTo(op);
    if (auto loop = dyn_cast<scf::ForallOp>(op))
      return convertForall(loop);
    if (auto inserts = dyn_cast<scf::InParallelOp>(op))
      return convertInserts(inserts);
    if (failed(convertRegions(op)))
      return failure();
    if (convertGlobal(op) || convertBoundary(op) || convertControlFlow(op))
      return success();

    std::optional<Indices> results = buildLinalgOp(op, *this, builder);
    if (!results && llvm::none_of(op->getOperands(), isTensor) &&
        llvm::none_of(op->getResults(), isTensor)) {
      keep(op, /*ownsResults=*/false);
      return success();
    }
    if (!results)
      results = buildTensorOp(op, *this, builder);
    if (!results)
      return emitError(op->getLoc())
             << "cannot compute '" << op->getName() << "' on these tensors";
    replace(op, *results);
    return success();
  }

  /// The iterations run in order. They read the inits, and write to copies.
  LogicalResult convertForall(scf::ForallOp loop) {
    Indices results;
    for (auto [shared, init] :
         llvm::zip(loop.getRegionOutArgs(), loop.getOutputs())) {
      results.push_back(builder.duplicate(read(init)));
      written[define(shared, read(init), /*isOwned=*/false)] = results.back();
    }
    if (failed(convertRegions(loop)))
      return failure();
    Indices lower = builder.indices(loop.getMixedLowerBound());
    Indices upper = builder.indices(loop.getMixedUpperBound());
    Indices steps = builder.indices(loop.getMixedStep());
    Indices at;
    for (auto [from, to, step] : llvm::zip(lower, upper, steps)) {
      auto nested = scf::ForOp::create(builder, from, to, step);
      at.push_back(nested.getInductionVar());
      builder.setInsertionPoint(nested.getBody()->getTerminator());
    }
    builder.splice(*loop.getBody(), at);
    replace(loop, results);
    return success();
  }

  LogicalResult convertInserts(scf::InParallelOp inserts) {
    for (Operation &op : inserts.getYieldingOps())
      insertSlice(&op, read(op.getOperand(0)), written.lookup(op.getOperand(1)),
                  builder);
    freeDying(inserts);
    return success();
  }

  bool convertControlFlow(Operation *op) {
    if (auto function = dyn_cast<func::FuncOp>(op)) {
      function.setType(
          cast<FunctionType>(getBufferType(function.getFunctionType())));
      return true;
    }
    // A callee borrows its arguments, but one in C might write to them.
    if (auto call = dyn_cast<CallOpInterface>(op)) {
      auto callee =
          dyn_cast_or_null<func::FuncOp>(call.resolveCallableInTable(&symbols));
      bool isExternal = callee && callee.isExternal();
      Indices copies;
      for (OpOperand &operand : op->getOpOperands()) {
        bool isCopied =
            isExternal && isa<RankedTensorType>(operand.get().getType());
        operand.set(isCopied ? copies.emplace_back(take(operand.get()))
                             : read(operand.get()));
      }
      keep(op, /*ownsResults=*/!isExternal);
      // A result may be one of them.
      if (llvm::none_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>))
        for (Value copy : copies)
          memref::DeallocOp::create(builder, copy);
      return true;
    }
    if (!op->hasTrait<OpTrait::IsTerminator>() &&
        !isa<RegionBranchOpInterface>(op))
      return false;
    for (OpOperand &operand : op->getOpOperands())
      operand.set(take(operand.get()));
    keep(op, /*ownsResults=*/true);
    return true;
  }

  /// The ops between tensors and the model's own memrefs.
  bool convertBoundary(Operation *op) {
    if (auto toTensor = dyn_cast<bufferization::ToTensorOp>(op);
        toTensor && isa<MemRefType>(op->getOperand(0).getType())) {
      Value origin = op->getOperand(0);
      Value copy = builder.duplicate(origin);
      origins[copy] = origin;
      replace(op, copy);
    } else if (isa<bufferization::ToBufferOp>(op)) {
      replace(op, memref::CastOp::create(builder, op->getResultTypes()[0],
                                         take(op->getOperand(0)))
                      .getResult());
    } else if (isa<bufferization::MaterializeInDestinationOp>(op)) {
      Value source = op->getOperand(0), dest = op->getOperand(1);
      if (Value memref = isTensor(dest) ? origins.lookup(read(dest)) : dest)
        builder.copy(read(source), memref);
      Indices results;
      if (isTensor(dest))
        results.push_back(memref::CastOp::create(builder, read(dest).getType(),
                                                 take(source)));
      replace(op, results);
    } else if (auto clone = dyn_cast<bufferization::CloneOp>(op)) {
      replace(op, memref::CastOp::create(builder, clone.getType(),
                                         builder.duplicate(clone.getInput()))
                      .getResult());
    } else if (isa<bufferization::DeallocTensorOp>(op)) {
      replace(op, {});
    } else if (isa<vector::TransferReadOp, vector::GatherOp>(op)) {
      // One in a `vector.mask` must stay alone there, and is never a last use.
      op->setOperand(0, read(op->getOperand(0)));
      keep(op, /*ownsResults=*/false);
    } else {
      return false;
    }
    return true;
  }

  memref::GlobalOp createGlobal(StringRef name, MemRefType type,
                                Attribute value, bool isConstant) {
    return memref::GlobalOp::create(
        builder, name, builder.getStringAttr("private"), type, value,
        isConstant, builder.getI64IntegerAttr(cacheLineBytes));
  }

  Value getConstant(arith::ConstantOp op) {
    Operation *module = SymbolTable::getNearestSymbolTable(op);
    memref::GlobalOp &global = constants[{module, op.getValue()}];
    if (!global) {
      OpBuilder::InsertionGuard guard(builder);
      builder.setInsertionPointToStart(&module->getRegion(0).front());
      global = createGlobal("constant." + std::to_string(constants.size()),
                            getStorageType(op.getType()), op.getValue(),
                            /*isConstant=*/true);
    }
    return memref::GetGlobalOp::create(builder, global.getType(),
                                       global.getName());
  }

  bool convertGlobal(Operation *op) {
    auto getStorage = [&](Type type) -> Value {
      return memref::GetGlobalOp::create(
          builder, getStorageType(type),
          op->getAttrOfType<SymbolRefAttr>("global").getLeafReference());
    };
    if (auto constant = dyn_cast<arith::ConstantOp>(op);
        constant && isTensor(constant) &&
        !isa<SplatElementsAttr>(constant.getValue())) {
      replace(op, getConstant(constant), /*ownsResults=*/false);
    } else if (auto global = dyn_cast<ml_program::GlobalOp>(op)) {
      Attribute value = global.getValueAttr();
      if (isa_and_present<IntegerAttr, FloatAttr>(value))
        value = DenseElementsAttr::get(
            RankedTensorType::get({}, global.getType()), value);
      std::string name = global.getName().str();
      createGlobal(name, getStorageType(global.getType()),
                   isa_and_present<ElementsAttr>(value) ? value
                                                        : builder.getUnitAttr(),
                   /*isConstant=*/false);
      op->erase();
    } else if (isa<ml_program::GlobalLoadOp, ml_program::GlobalLoadConstOp>(
                   op)) {
      Value result = op->getResult(0), storage = getStorage(result.getType());
      replace(op, isTensor(result) ? builder.duplicate(storage)
                                   : builder.load(storage, {}));
    } else if (isa<ml_program::GlobalStoreOp>(op)) {
      Value value = op->getOperand(0), storage = getStorage(value.getType());
      if (isTensor(value))
        builder.copy(read(value), storage);
      else
        builder.store(value, storage, {});
      replace(op, {});
    } else {
      return false;
    }
    return true;
  }

  ArrayBuilder builder;
  Operation *current = nullptr;
  SymbolTableCollection symbols;
  DenseMap<Value, Buffer> buffers;
  /// The tensors to free after each op.
  DenseMap<Operation *, SmallVector<Value, 2>> dying;
  /// Where the slices for each shared output of an `scf.forall` go.
  DenseMap<Value, Value> written;
  /// The memref that each result of `to_tensor` is a copy of.
  DenseMap<Value, Value> origins;
  DenseMap<std::pair<Operation *, Attribute>, memref::GlobalOp> constants;
};

} // namespace

LogicalResult computeOutOfPlace(ModuleOp model) {
  // The copy that a write needs has no room in a `vector.mask`.
  model.walk([](vector::MaskOp mask) {
    auto write =
        dyn_cast_or_null<vector::TransferWriteOp>(mask.getMaskableOp());
    if (!write || !write.getResult())
      return;
    write->moveBefore(mask);
    write.getMaskMutable().assign(mask.getMask());
    mask->replaceAllUsesWith(write);
    mask.erase();
  });
  return Converter(model).run(model);
}

} // namespace tenon::tools
