#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/transform_ops/cpu/lowering/vectors/VectorPatterns.h"
#include "tenon/transform_ops/cpu/math/Formula.h"

using namespace mlir;
using vector::CombiningKind;

namespace tenon {

/// A contraction with more products than this becomes loops.
constexpr double maxUnrolledProducts = 1 << 14;

/// The value that leaves every other as it is, in the shape of `like`.
static Term getNeutral(CombiningKind kind, Term like) {
  Type type = like.getElementType();
  if (auto real = dyn_cast<FloatType>(type)) {
    const llvm::fltSemantics &format = real.getFloatSemantics();
    bool isMax =
        kind == CombiningKind::MAXIMUMF || kind == CombiningKind::MAXNUMF;
    if (kind == CombiningKind::ADD || kind == CombiningKind::MUL)
      return like.like(kind == CombiningKind::ADD ? -0.0 : 1);
    APFloat neutral = APFloat::semanticsHasInf(format)
                          ? APFloat::getInf(format, isMax)
                          : APFloat::getLargest(format, isMax);
    if ((kind == CombiningKind::MAXNUMF || kind == CombiningKind::MINNUMF) &&
        APFloat::semanticsHasNaN(format))
      neutral = APFloat::getQNaN(format);
    return like.constant(FloatAttr::get(type, neutral));
  }
  switch (kind) {
  case CombiningKind::MUL:
    return like.like(1);
  case CombiningKind::AND:
  case CombiningKind::MINUI:
    return like.like(-1);
  case CombiningKind::MINSI:
    return like.constant(
        IntegerAttr::get(type, APInt::getSignedMaxValue(like.getWidth())));
  case CombiningKind::MAXSI:
    return like.constant(
        IntegerAttr::get(type, APInt::getSignedMinValue(like.getWidth())));
  default:
    return like.like(0);
  }
}

/// MLIR fills the lanes that a maximum skips with the float nearest to zero.
template <typename OpT>
static LogicalResult fillMaskedLanes(OpT op, PatternRewriter &rewriter) {
  auto masking = dyn_cast<vector::MaskOp>(op->getParentOp());
  if (!masking)
    return failure();
  rewriter.setInsertionPoint(masking);
  Formula formula{rewriter, op.getLoc()};
  Term lanes(formula, op->getOperand(0));
  Term filled = choose({formula, masking.getMask()}, lanes,
                       getNeutral(op.getKind(), lanes));
  Operation *plain = op->clone();
  plain->setOperand(0, filled.value);
  rewriter.replaceOp(masking, rewriter.insert(plain));
  return success();
}

/// MLIR starts from +0, which turns a sum of -0 into +0.
static LogicalResult startSumAtMinusZero(vector::ReductionOp op,
                                         PatternRewriter &rewriter) {
  if (op.getAcc() || op.isMasked() || op.getKind() != CombiningKind::ADD ||
      !isa<FloatType>(op.getType()))
    return failure();
  Value zero = arith::ConstantOp::create(rewriter, op.getLoc(),
                                         FloatAttr::get(op.getType(), -0.0));
  rewriter.modifyOpInPlace(op, [&] { op.getAccMutable().assign(zero); });
  return success();
}

/// MLIR lowers no contraction whose operands are narrower than its result.
static LogicalResult widenOperands(vector::ContractionOp op,
                                   PatternRewriter &rewriter) {
  Type wide = getElementTypeOrSelf(op.getAccType());
  if (op.isMasked())
    rewriter.setInsertionPoint(op->getParentOp());
  Formula formula{rewriter, op.getLoc()};
  for (OpOperand &operand : op->getOpOperands().take_front(2)) {
    Term x(formula, operand.get());
    if (!wide.isSignlessIntOrFloat() ||
        !x.getElementType().isSignlessIntOrFloat() ||
        wide.isInteger() != x.getElementType().isInteger() ||
        x.getWidth() >= wide.getIntOrFloatBitWidth())
      continue;
    x = wide.isInteger() ? x.convert<arith::ExtSIOp>(wide) : x.resize(wide);
    rewriter.modifyOpInPlace(op, [&] { operand.set(x.value); });
    return success();
  }
  return failure();
}

namespace {

/// Holds vectors in memory, so that loops can index them.
class Scratch {
public:
  Scratch(OpBuilder &builder, Location location)
      : builder(builder), location(location) {}

  Value index(int64_t value) {
    return arith::ConstantIndexOp::create(builder, location, value);
  }

  Value put(Value value) {
    auto vector = dyn_cast<VectorType>(value.getType());
    auto type =
        MemRefType::get(vector ? vector.getShape() : ArrayRef<int64_t>(),
                        getElementTypeOrSelf(value));
    Value buffer = memref::AllocOp::create(builder, location, type);
    if (vector)
      vector::StoreOp::create(builder, location, value, buffer, origin(vector));
    else
      memref::StoreOp::create(builder, location, value, buffer);
    buffers.push_back(buffer);
    return buffer;
  }

  /// Reads `buffer` back, and frees all the buffers.
  Value finish(Value buffer, Type type) {
    Value result;
    if (auto vector = dyn_cast<VectorType>(type))
      result = vector::LoadOp::create(builder, location, vector, buffer,
                                      origin(vector));
    else
      result = memref::LoadOp::create(builder, location, buffer);
    for (Value used : buffers)
      memref::DeallocOp::create(builder, location, used);
    return result;
  }

private:
  SmallVector<Value> origin(VectorType type) {
    return SmallVector<Value>(type.getRank(), index(0));
  }

  OpBuilder &builder;
  Location location;
  SmallVector<Value> buffers;
};

} // namespace

/// MLIR unrolls a contraction whole, and takes only sums.
static LogicalResult contractInLoops(vector::ContractionOp op,
                                     PatternRewriter &rewriter) {
  SmallVector<int64_t> bounds;
  op.getIterationBounds(bounds);
  Type element = getElementTypeOrSelf(op.getAccType());
  if (op.getLhsType().isScalable() || op.getRhsType().isScalable() ||
      op.getLhsType().getElementType() != element ||
      op.getRhsType().getElementType() != element ||
      (op.getKind() == CombiningKind::ADD &&
       llvm::product_of(bounds, 1.0) <= maxUnrolledProducts))
    return failure();

  auto masking = dyn_cast<vector::MaskOp>(op->getParentOp());
  Operation *replaced = masking ? masking.getOperation() : op.getOperation();
  rewriter.setInsertionPoint(replaced);
  Location location = op.getLoc();
  Scratch scratch(rewriter, location);
  SmallVector<Value> buffers = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return scratch.put(operand); });
  Value mask = masking ? scratch.put(masking.getMask()) : Value();

  // The result's last dimension goes innermost, where LLVM can vectorize it.
  SmallVector<AffineMap> maps(op.getIndexingMapsArray());
  auto order = llvm::to_vector(llvm::seq<unsigned>(bounds.size()));
  if (unsigned rank = maps[2].getNumResults()) {
    auto *last = &order[maps[2].getDimPosition(rank - 1)];
    std::rotate(last, last + 1, order.end());
  }
  SmallVector<Value> starts(order.size(), scratch.index(0));
  SmallVector<Value> steps(order.size(), scratch.index(1));
  SmallVector<Value> ends = llvm::map_to_vector(
      order, [&](unsigned dim) { return scratch.index(bounds[dim]); });
  auto buildBody = [&](OpBuilder &builder, Location, ValueRange counters) {
    SmallVector<Value> point(order.size());
    for (auto [dim, counter] : llvm::zip(order, counters))
      point[dim] = counter;
    auto locate = [&](unsigned operand) {
      return applyPermutationMap<Value>(maps[operand], point);
    };
    Formula formula{builder, location};
    auto load = [&](unsigned operand) {
      return Term(formula,
                  memref::LoadOp::create(builder, location, buffers[operand],
                                         locate(operand)));
    };
    Term left = load(0);
    Term product = left * load(1);
    Value isOn;
    if (mask)
      isOn = memref::LoadOp::create(builder, location, mask, point);
    Value sum =
        vector::makeArithReduction(builder, location, op.getKind(),
                                   product.value, load(2).value, nullptr, isOn);
    memref::StoreOp::create(builder, location, sum, buffers[2], locate(2));
  };
  scf::buildLoopNest(rewriter, location, starts, ends, steps, buildBody);
  rewriter.replaceOp(replaced, scratch.finish(buffers[2], op.getAccType()));
  return success();
}

void populateVectorReductionPatterns(RewritePatternSet &patterns) {
  patterns.add(fillMaskedLanes<vector::ReductionOp>, beforeStock)
      .add(fillMaskedLanes<vector::MultiDimReductionOp>, beforeStock)
      .add(startSumAtMinusZero)
      .add(widenOperands, beforeStock)
      .add(contractInLoops, beforeStock);
}

} // namespace tenon
