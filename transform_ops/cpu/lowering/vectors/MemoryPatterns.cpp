#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/transform_ops/cpu/lowering/loops/BufferPatterns.h"
#include "tenon/transform_ops/cpu/lowering/vectors/VectorPatterns.h"
#include "tenon/transform_ops/cpu/math/Formula.h"

using namespace mlir;

namespace tenon {

/// Makes an op like `op`, with other operands and another result type.
static Value remake(OpBuilder &builder, Operation *op, ValueRange operands,
                    Type result) {
  Operation *copy = op->clone();
  copy->setOperands(operands);
  if (op->getNumResults())
    copy->getResult(0).setType(result);
  builder.insert(copy);
  return op->getNumResults() ? copy->getResult(0) : Value();
}

static LogicalResult finish(PatternRewriter &rewriter, Operation *op,
                            Value result) {
  if (result)
    rewriter.replaceOp(op, result);
  else
    rewriter.eraseOp(op);
  return success();
}

/// The operand or result that holds the elements.
static Value getData(Operation *op) {
  if (op->getNumResults())
    return op->getResult(0);
  return isa<vector::StoreOp>(op) ? op->getOperand(0)
                                  : op->getOperands().back();
}

template <typename OpT>
static bool isPlainAccess(OpT op) {
  auto buffer = dyn_cast<MemRefType>(op.getBase().getType());
  return buffer && !isa<VectorType>(buffer.getElementType()) &&
         !isa<vector::MaskOp>(op->getParentOp());
}

template <typename OpT>
static LogicalResult accessByRows(OpT op, PatternRewriter &rewriter) {
  auto type = cast<VectorType>(getData(op).getType());
  if (!isPlainAccess(op) || type.getRank() < 2 || type.isScalable() ||
      op.getMemRefType().getRank() < type.getRank())
    return failure();
  Location location = op.getLoc();
  Formula formula{rewriter, location};
  ArrayRef<int64_t> rows = type.getShape().drop_back();
  unsigned firstIndex = op.getIndices().getBeginOperandIndex() +
                        op.getIndices().size() - type.getRank();
  Value result;
  if (op->getNumResults())
    result = ub::PoisonOp::create(rewriter, location, type);
  for (int64_t row = 0; row < computeProduct(rows); ++row) {
    SmallVector<int64_t> position = delinearize(row, computeStrides(rows));
    SmallVector<Value> operands = op->getOperands();
    for (Value &operand : operands)
      if (isa<VectorType>(operand.getType()))
        operand =
            vector::ExtractOp::create(rewriter, location, operand, position);
    for (auto [dim, offset] : llvm::enumerate(position))
      operands[firstIndex + dim] =
          (Term(formula, operands[firstIndex + dim]) + offset).value;
    Value loaded =
        remake(rewriter, op, operands,
               VectorType::get(type.getShape().back(), type.getElementType()));
    // Only the first row is known to be aligned.
    if (row > 0)
      cast<OpT>(*std::prev(rewriter.getInsertionPoint())).removeAlignmentAttr();
    if (result)
      result = vector::InsertOp::create(rewriter, location, loaded, result,
                                        position);
  }
  return finish(rewriter, op, result);
}

template <typename OpT>
static LogicalResult accessAsOneRow(OpT op, PatternRewriter &rewriter) {
  auto type = cast<VectorType>(getData(op).getType());
  if (!isPlainAccess(op) || type.getRank() < 2 || type.isScalable())
    return failure();
  auto flatten = [&](Type vector) {
    return VectorType::get(type.getNumElements(),
                           cast<VectorType>(vector).getElementType());
  };
  SmallVector<Value> operands = op->getOperands();
  for (Value &operand : operands)
    if (isa<VectorType>(operand.getType()))
      operand = vector::ShapeCastOp::create(
          rewriter, op.getLoc(), flatten(operand.getType()), operand);
  Value result = remake(rewriter, op, operands, flatten(type));
  if (result)
    result = vector::ShapeCastOp::create(rewriter, op.getLoc(), type, result);
  return finish(rewriter, op, result);
}

/// A buffer gives each i1 or i4 a byte, but LLVM packs the lanes of a vector.
/// It also converts each bf16 of a masked access to f32 and back.
template <typename OpT>
static LogicalResult accessWholeBytes(OpT op, PatternRewriter &rewriter) {
  auto type = cast<VectorType>(getData(op).getType());
  Type element = type.getElementType();
  if (!isPlainAccess(op) || !element.isSignlessIntOrFloat())
    return failure();
  unsigned width = type.getElementTypeBitWidth();
  Type stored = rewriter.getIntegerType(getStorageWidth(width));
  if (getStorageWidth(width) == width && !element.isBF16())
    return failure();

  Formula formula{rewriter, op.getLoc()};
  SmallVector<Value> operands = op->getOperands();
  bool isStore = std::is_same_v<OpT, vector::StoreOp>;
  operands[isStore ? 1 : 0] =
      viewAsIntegers(rewriter, op.getBase(), getStorageWidth(width));
  // That is the value to store, or the lanes that a masked load keeps.
  if (!std::is_same_v<OpT, vector::LoadOp>) {
    Value &data = isStore ? operands.front() : operands.back();
    data = Term(formula, data).bits().resize(stored).value;
  }
  Value result = remake(rewriter, op, operands, type.clone(stored));
  if (result)
    result = Term(formula, result)
                 .resize(rewriter.getIntegerType(width))
                 .template convert<arith::BitcastOp>(element)
                 .value;
  return finish(rewriter, op, result);
}

static LogicalResult loadVectorElement(vector::LoadOp op,
                                       PatternRewriter &rewriter) {
  if (op.getMemRefType().getElementType() != op.getType())
    return failure();
  rewriter.replaceOpWithNewOp<memref::LoadOp>(op, op.getBase(), op.getIndices(),
                                              op.getNontemporal());
  return success();
}

static LogicalResult storeVectorElement(vector::StoreOp op,
                                        PatternRewriter &rewriter) {
  if (op.getMemRefType().getElementType() != op.getVectorType())
    return failure();
  rewriter.replaceOpWithNewOp<memref::StoreOp>(op, op.getValueToStore(),
                                               op.getBase(), op.getIndices(),
                                               op.getNontemporal());
  return success();
}

/// LLVM turns a store of a choice between the old elements and others into a
/// masked store, which AMD's processors take many times as long for.
static LogicalResult keepStoreWhole(vector::StoreOp op,
                                    PatternRewriter &rewriter) {
  auto choice = op.getValueToStore().getDefiningOp<arith::SelectOp>();
  VectorType type = op.getVectorType();
  if (!choice || type.getRank() != 1 ||
      !isa<Float32Type, Float64Type>(type.getElementType()) ||
      llvm::none_of(choice->getOperands(), [&](Value operand) {
        auto load = operand.getDefiningOp<vector::LoadOp>();
        return load && load.getBase() == op.getBase();
      }))
    return failure();
  Value fenced =
      LLVM::CallIntrinsicOp::create(
          rewriter, op.getLoc(), type,
          rewriter.getStringAttr("llvm.arithmetic.fence"), choice.getResult())
          .getResult(0);
  rewriter.modifyOpInPlace(op,
                           [&] { op.getValueToStoreMutable().set(fenced); });
  return success();
}

template <typename... Ops>
static void addRowAccesses(RewritePatternSet &patterns) {
  (patterns.add(accessByRows<Ops>, beforeStock), ...);
  (patterns.add(accessWholeBytes<Ops>, beforeStock), ...);
}

template <typename... Ops>
static void addLaneAccesses(RewritePatternSet &patterns) {
  (patterns.add(accessAsOneRow<Ops>, beforeStock), ...);
  (patterns.add(accessWholeBytes<Ops>, beforeStock), ...);
}

void populateVectorMemoryPatterns(RewritePatternSet &patterns) {
  addRowAccesses<vector::LoadOp, vector::StoreOp, vector::MaskedLoadOp,
                 vector::MaskedStoreOp>(patterns);
  addLaneAccesses<vector::GatherOp, vector::ScatterOp, vector::ExpandLoadOp,
                  vector::CompressStoreOp>(patterns);
  patterns.add(loadVectorElement).add(storeVectorElement).add(keepStoreWhole);
}

} // namespace tenon
