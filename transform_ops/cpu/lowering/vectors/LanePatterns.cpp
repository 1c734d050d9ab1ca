#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/transform_ops/cpu/lowering/vectors/VectorPatterns.h"
#include "tenon/transform_ops/cpu/math/Formula.h"

using namespace mlir;

namespace tenon {

/// MLIR compares in 32 bits too, but truncates the bound without clamping it.
static LogicalResult lowerMask(vector::CreateMaskOp op,
                               PatternRewriter &rewriter) {
  VectorType type = op.getVectorType();
  if (type.getRank() > 1 || type.isScalable())
    return failure();
  Formula formula{rewriter, op.getLoc()};
  Type integer = rewriter.getI32Type();
  auto count = static_cast<int32_t>(type.getNumElements());
  Value bound = Term(formula, op.getOperand(0))
                    .apply<arith::MaxSIOp>(0)
                    .apply<arith::MinSIOp>(count)
                    .convert<arith::IndexCastOp>(integer)
                    .value;
  Value lanes = arith::ConstantOp::create(
      rewriter, op.getLoc(),
      DenseElementsAttr::get(type.clone(integer),
                             ArrayRef(llvm::to_vector(llvm::seq(count)))));
  rewriter.replaceOpWithNewOp<arith::CmpIOp>(
      op, arith::CmpIPredicate::slt, lanes,
      vector::BroadcastOp::create(rewriter, op.getLoc(), lanes.getType(),
                                  bound));
  return success();
}

/// Alternates the units of two vectors, within each span of `span` lanes. It
/// takes the first or the second half of the span.
static SmallVector<int64_t> zipLanes(int64_t count, int64_t span, int64_t unit,
                                     int64_t half) {
  SmallVector<int64_t> lanes;
  for (int64_t lane = 0; lane < count; ++lane) {
    int64_t slot = lane % span / unit;
    lanes.push_back(slot % 2 * count + lane / span * span + half * span / 2 +
                    slot / 2 * unit + lane % unit);
  }
  return lanes;
}

/// Transposes n rows with n log n shuffles that processors have: first inside
/// blocks of 128 bits, then of whole blocks.
static LogicalResult transposeSquare(vector::TransposeOp op,
                                     PatternRewriter &rewriter) {
  VectorType type = op.getResultVectorType();
  if (type.getRank() != 2 || type.isScalable() || op.getPermutation()[0] != 1 ||
      !type.getElementType().isIntOrFloat())
    return failure();
  int64_t count = type.getDimSize(0), width = type.getElementTypeBitWidth();
  if (type.getDimSize(1) != count || !llvm::isPowerOf2_64(count) ||
      !llvm::isPowerOf2_64(width) || width > 128)
    return failure();

  Location location = op.getLoc();
  SmallVector<Value> rows;
  for (int64_t row = 0; row < count; ++row)
    rows.push_back(
        vector::ExtractOp::create(rewriter, location, op.getVector(), row));
  // Rows are shuffled just as the units in them are.
  auto transposeUnits = [&](int64_t span, int64_t unit) {
    for (int64_t done = unit; done < span; done *= 2) {
      SmallVector<Value> next;
      for (int64_t row = 0; row < count; ++row) {
        int64_t slot = row % span / unit;
        int64_t first = row / span * span + slot / 2 * unit + row % unit;
        next.push_back(vector::ShuffleOp::create(
            rewriter, location, rows[first], rows[first + span / 2],
            zipLanes(count, span, unit, slot % 2)));
      }
      rows = next;
    }
  };
  int64_t block = std::min(count, 128 / width);
  transposeUnits(block, 1);
  transposeUnits(count, block);

  Value result = ub::PoisonOp::create(rewriter, location, type);
  for (auto [row, value] : llvm::enumerate(rows))
    result = vector::InsertOp::create(rewriter, location, value, result, row);
  rewriter.replaceOp(op, result);
  return success();
}

/// LLVM takes a position at run time only within a row. For one that picks a
/// row, this builds the op for each choice, and selects among the results.
static LogicalResult
chooseAmongRows(Operation *op, VectorType type,
                SmallVector<OpFoldResult> position, PatternRewriter &rewriter,
                function_ref<Value(ArrayRef<OpFoldResult>)> build) {
  int64_t dim =
      llvm::find_if(position, llvm::IsaPred<Value>) - position.begin();
  if (dim >= std::min<int64_t>(position.size(), type.getRank() - 1) ||
      type.getScalableDims()[dim])
    return failure();
  Formula formula{rewriter, op->getLoc()};
  Term wanted(formula, cast<Value>(position[dim])), result = 0;
  for (int64_t row = 0; row < type.getDimSize(dim); ++row) {
    position[dim] = rewriter.getIndexAttr(row);
    Term choice(formula, build(position));
    result = row ? choose(wanted == row, choice, result) : choice;
  }
  rewriter.replaceOp(op, result.value);
  return success();
}

static LogicalResult extractAnyRow(vector::ExtractOp op,
                                   PatternRewriter &rewriter) {
  return chooseAmongRows(op, op.getSourceVectorType(), op.getMixedPosition(),
                         rewriter, [&](ArrayRef<OpFoldResult> position) {
                           return vector::ExtractOp::create(
                               rewriter, op.getLoc(), op.getSource(), position);
                         });
}

static LogicalResult insertAnyRow(vector::InsertOp op,
                                  PatternRewriter &rewriter) {
  return chooseAmongRows(op, op.getDestVectorType(), op.getMixedPosition(),
                         rewriter, [&](ArrayRef<OpFoldResult> position) {
                           return vector::InsertOp::create(
                               rewriter, op.getLoc(), op.getValueToStore(),
                               op.getDest(), position);
                         });
}

/// MLIR converts no choice by one bit between vectors of several rows.
static LogicalResult selectByRows(arith::SelectOp op,
                                  PatternRewriter &rewriter) {
  auto type = dyn_cast<VectorType>(op.getType());
  if (!type || type.getRank() < 2 ||
      isa<VectorType>(op.getCondition().getType()))
    return failure();
  Value lanes = vector::BroadcastOp::create(rewriter, op.getLoc(),
                                            type.clone(rewriter.getI1Type()),
                                            op.getCondition());
  rewriter.modifyOpInPlace(op, [&] { op.getConditionMutable().set(lanes); });
  return success();
}

void populateVectorLanePatterns(RewritePatternSet &patterns) {
  patterns.add(lowerMask, beforeStock)
      .add(transposeSquare, beforeStock)
      .add(extractAnyRow)
      .add(insertAnyRow)
      .add(selectByRows);
}

} // namespace tenon
