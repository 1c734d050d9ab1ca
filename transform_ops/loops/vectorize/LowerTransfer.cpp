#include "tenon/transform_ops/loops/vectorize/LowerTransfer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/transform_ops/loops/vectorize/VectorAccess.h"

using namespace mlir;

namespace tenon {
namespace {

/// Accesses memory with a vector whose dimensions are in the buffer's order,
/// without the broadcast ones. A transfer's mask has that form already.
class Lowering {
public:
  Lowering(const LowerTransfer::Plan &plan, OpBuilder &builder);

  Value read(vector::TransferReadOp op);
  Value write(vector::TransferWriteOp op);

private:
  Value toVectorOrder(Value vector);
  Value locate(ArrayRef<int64_t> position, SmallVectorImpl<Value> &indices);
  Value readVectorElements(Value padding);
  Value writeVectorElements(Value vector);

  ImplicitLocOpBuilder b;
  VectorTransferOpInterface transfer;
  vector::MaskOp masking;
  /// The vector's dimensions: the broadcast ones, then in the buffer's order.
  SmallVector<int64_t> order;
  VectorAccess access;
};

} // namespace

static bool hasVectorElements(VectorTransferOpInterface transfer) {
  return isa<VectorType>(transfer.getShapedType().getElementType());
}

/// The buffer's dimension along which the vector's `dim` runs; -1 if none.
static int64_t getBufferDim(VectorTransferOpInterface transfer, int64_t dim) {
  auto result =
      dyn_cast<AffineDimExpr>(transfer.getPermutationMap().getResult(dim));
  return result ? int64_t(result.getPosition()) : -1;
}

static SmallVector<int64_t> getMemoryOrder(VectorTransferOpInterface transfer) {
  auto order = llvm::to_vector(llvm::seq<int64_t>(transfer.getTransferRank()));
  llvm::sort(order, [&](int64_t left, int64_t right) {
    return std::pair(getBufferDim(transfer, left), left) <
           std::pair(getBufferDim(transfer, right), right);
  });
  return order;
}

/// It has one lane if the transfer runs along no dimension.
static SmallVector<int64_t> getMemoryShape(VectorTransferOpInterface transfer) {
  SmallVector<int64_t> shape;
  for (int64_t dim : getMemoryOrder(transfer))
    if (!transfer.isBroadcastDim(dim))
      shape.push_back(transfer.getVectorType().getDimSize(dim));
  if (shape.empty())
    shape.push_back(1);
  return shape;
}

Lowering::Lowering(const LowerTransfer::Plan &plan, OpBuilder &builder)
    : b(plan.transfer->getLoc(), builder), transfer(plan.transfer),
      masking(dyn_cast<vector::MaskOp>(plan.replaced)),
      order(getMemoryOrder(transfer)) {
  access.buffer = transfer.getBase();
  access.shape = getMemoryShape(transfer);
  for (Value index : transfer.getIndices())
    access.subscripts.push_back(Lanes::uniform(index));
  size_t moving = 0;
  for (int64_t dim : order) {
    int64_t bufferDim = getBufferDim(transfer, dim);
    if (bufferDim < 0)
      continue;
    Lanes &subscript = access.subscripts[bufferDim];
    subscript = Lanes::along(subscript.first, moving++, 1);
    if (!transfer.isDimInBounds(dim))
      access.checkedDims.push_back(bufferDim);
  }
  access.mask = intersectMasks(b, masking ? masking.getMask() : Value(),
                               transfer.getMask());
}

Value Lowering::toVectorOrder(Value vector) {
  VectorType type = transfer.getVectorType().clone(
      cast<VectorType>(vector.getType()).getElementType());
  if (type.getRank() == 0)
    return vector::ShapeCastOp::create(b, type, vector);
  Value stretched = b.createOrFold<vector::BroadcastOp>(
      withShape(type, applyPermutation(type.getShape(), order)), vector);
  if (isIdentityPermutation(order))
    return stretched;
  return vector::TransposeOp::create(b, stretched,
                                     invertPermutationVector(order));
}

/// Gives the subscripts of one element, and returns whether it is in bounds.
Value Lowering::locate(ArrayRef<int64_t> position,
                       SmallVectorImpl<Value> &indices) {
  llvm::append_range(indices, transfer.getIndices());
  Value inside;
  for (auto [dim, offset] : llvm::enumerate(position)) {
    int64_t bufferDim = getBufferDim(transfer, dim);
    if (bufferDim < 0)
      continue;
    Value &index = indices[bufferDim];
    index = b.createOrFold<arith::AddIOp>(
        index, arith::ConstantIndexOp::create(b, offset));
    if (transfer.isDimInBounds(dim))
      continue;
    Value size = createDim(b, access.buffer, bufferDim);
    inside = intersectMasks(
        b, inside,
        b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult, index, size));
  }
  return inside;
}

/// Where each vector element of the buffer sits in the transfer's vector.
static SmallVector<SmallVector<int64_t>>
getElementPositions(VectorTransferOpInterface transfer) {
  Shape shape = transfer.getVectorType().getShape().take_front(
      transfer.getTransferRank());
  SmallVector<SmallVector<int64_t>> positions;
  for (int64_t element : llvm::seq(llvm::product_of(shape)))
    positions.push_back(delinearize(element, computeStrides(shape)));
  return positions;
}

Value Lowering::readVectorElements(Value padding) {
  Value result = createNumber(b, transfer.getVectorType(), 0);
  for (ArrayRef<int64_t> position : getElementPositions(transfer)) {
    SmallVector<Value> indices;
    Value inside = locate(position, indices);
    Value element = createLoadIf(b, inside, access.buffer, indices, padding);
    result = position.empty()
                 ? element
                 : vector::InsertOp::create(b, element, result, position);
  }
  return result;
}

Value Lowering::writeVectorElements(Value vector) {
  Value buffer = access.buffer;
  for (ArrayRef<int64_t> position : getElementPositions(transfer)) {
    SmallVector<Value> indices;
    Value inside = locate(position, indices);
    Value element = position.empty()
                        ? vector
                        : vector::ExtractOp::create(b, vector, position);
    buffer = createStoreIf(b, inside, buffer, indices, element);
  }
  return buffer;
}

Value Lowering::read(vector::TransferReadOp op) {
  if (hasVectorElements(transfer))
    return readVectorElements(op.getPadding());
  Value padding;
  if (access.mask || !access.checkedDims.empty())
    padding = createSplat(b, op.getPadding(), access.shape);
  Value result = toVectorOrder(access.createLoads(b, padding));
  if (!masking || !masking.hasPassthru())
    return result;
  return arith::SelectOp::create(b, toVectorOrder(masking.getMask()), result,
                                 masking.getPassthru());
}

Value Lowering::write(vector::TransferWriteOp op) {
  Value vector = op.getVector();
  if (hasVectorElements(transfer))
    return writeVectorElements(vector);
  if (order.empty())
    vector = vector::ShapeCastOp::create(b, withShape(op.getVectorType(), 1),
                                         vector);
  else if (!isIdentityPermutation(order))
    vector = vector::TransposeOp::create(b, vector, order);
  return access.createStores(b, vector);
}

bool LowerTransfer::isCandidate(Operation *op, const Options &) {
  return isa<vector::TransferReadOp, vector::TransferWriteOp>(op);
}

Verdict<LowerTransfer::Plan> LowerTransfer::analyze(Operation *target,
                                                    const Options &options) {
  Operation *inner = target;
  if (auto masking = dyn_cast<vector::MaskOp>(target))
    inner = &masking.getMaskBlock()->front();
  if (!isCandidate(inner, options))
    return refuse("the target is not a 'vector.transfer_read' or a "
                  "'vector.transfer_write'")
        .neverApplies();
  Plan plan{cast<VectorTransferOpInterface>(inner), inner};
  if (isa_and_nonnull<vector::MaskOp>(inner->getParentOp()))
    plan.replaced = inner->getParentOp();
  if (plan.replaced == target ? !target->getBlock() : !mayChange(plan.replaced))
    return refuse("the op to replace is outside the script's payload");

  VectorType type = plan.transfer.getVectorType();
  if (type.isScalable())
    return refuse("the vector is scalable");
  Type scalar = type.getElementType();
  if (!scalar.isSignlessIntOrIndexOrFloat())
    return refuse("the element type {0} has no 'arith' constants", scalar);
  Shape moved = type.getShape().take_front(plan.transfer.getTransferRank());
  Type element = scalar;
  int64_t pieceCount = Piece::count(getMemoryShape(plan.transfer), INT64_MAX);
  if (hasVectorElements(plan.transfer)) {
    if (plan.replaced != inner)
      return refuse("a buffer of vectors is accessed under a mask");
    element = withShape(type, type.getShape().drop_front(moved.size()));
    pieceCount = moved.empty() ? 1 : Piece::count(moved, 1);
  }
  if (Type stored = plan.transfer.getShapedType().getElementType();
      stored != element)
    return refuse("the transfer reinterprets {0} as {1}", stored, element);
  int64_t rowLength = getMemoryShape(plan.transfer).back();
  if (pieceCount > maxPieceCount || rowLength > maxLaneCount)
    return refuse("the vector is past the limit of {0} rows of {1} lanes",
                  maxPieceCount, maxLaneCount);
  return plan;
}

void LowerTransfer::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  rewriter.setInsertionPoint(plan.replaced);
  Lowering lowering(plan, rewriter);
  Operation *op = plan.transfer;
  auto read = dyn_cast<vector::TransferReadOp>(op);
  Value result = read ? lowering.read(read)
                      : lowering.write(cast<vector::TransferWriteOp>(op));
  if (plan.replaced->getNumResults())
    rewriter.replaceOp(plan.replaced, result);
  else
    rewriter.eraseOp(plan.replaced);
}

} // namespace tenon
