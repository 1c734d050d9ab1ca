#include "tenon/transform_ops/cpu/lowering/tensors/TensorUses.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tenon/transform_ops/cpu/lowering/tensors/MemRefs.h"

using namespace mlir;

namespace tenon::bufferize {

/// Whether the loops are sure to reach each element of `init`.
static bool coversInit(linalg::LinalgOp op, OpOperand &init) {
  AffineMap map = op.getMatchingIndexingMap(&init);
  if (map.isPermutation())
    return true;
  if (!map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return false;
  for (auto [index, size] : llvm::zip(map.getResults(), op.getShape(&init)))
    if (isa<AffineConstantExpr>(index) && size != 1)
      return false;
  for (auto [loop, size] : llvm::enumerate(op.getStaticLoopRanges()))
    if (!map.isFunctionOfDim(loop) && size <= 0)
      return false;
  return true;
}

bool readsElements(OpOperand &operand) {
  Operation *op = operand.getOwner();
  unsigned position = operand.getOperandNumber();
  if (auto nest = dyn_cast<linalg::LinalgOp>(op)) {
    Block *body = nest.getBlock();
    return body->getNumArguments() != op->getNumOperands() ||
           !body->getArgument(position).use_empty() ||
           (nest.isDpsInit(&operand) && !coversInit(nest, operand));
  }
  if (isa<bufferization::MaterializeInDestinationOp,
          tensor::ParallelInsertSliceOp, linalg::SoftmaxOp>(op))
    return position == 0;
  return !isa<tensor::DimOp, tensor::RankOp, bufferization::DeallocTensorOp>(
      op);
}

ValueRange getCarriedArguments(Block &body) {
  return body.getArguments().drop_front(
      isa<scf::WhileOp>(body.getParentOp()) ? 0 : 1);
}

MutableArrayRef<OpOperand> getCarriedYields(Block &body) {
  Operation *end = body.getTerminator();
  return end->getOpOperands().drop_front(isa<scf::ConditionOp>(end) ? 1 : 0);
}

TensorUses::TensorUses(Operation *function, CallShapes callShapes) {
  visit(function, callShapes);
}

const TensorUses::Uses &TensorUses::getUses(Value tensor) const {
  auto found = uses.find(tensor);
  return found == uses.end() ? none : found->second;
}

void TensorUses::visit(Operation *op, CallShapes callShapes) {
  Time begin = ++clock;
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isTensor(operand.get()) || isa<tensor::DimOp>(op))
      continue;
    Uses &known = uses[operand.get()];
    known.last = begin;
    if (readsElements(operand))
      known.reads.push_back({begin, &operand});
  }
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      visit(&inner, callShapes);
  spans[op] = {begin, clock};
  for (OpResult result : op->getResults())
    if (isTensor(result))
      if (Value same = findSameShape(result, callShapes)) {
        Value origin = getShapeOrigin(same);
        shapeOrigins[result] = origin;
      }
}

bool TensorUses::keepsShape(Block &body, unsigned position) const {
  return getShapeOrigin(getCarriedYields(body)[position].get()) ==
         getCarriedArguments(body)[position];
}

Value TensorUses::findSameShape(OpResult result, CallShapes callShapes) const {
  Operation *op = result.getOwner();
  unsigned position = result.getResultNumber();
  if (isa<scf::ForOp, affine::AffineForOp>(op))
    return keepsShape(op->getRegion(0).front(), position)
               ? cast<LoopLikeOpInterface>(op).getInits()[position]
               : nullptr;
  if (isa<scf::IfOp, scf::IndexSwitchOp, affine::AffineIfOp>(op)) {
    auto origins = llvm::map_to_vector(op->getRegions(), [&](Region &region) {
      return getShapeOrigin(region.front().back().getOperand(position));
    });
    return llvm::all_equal(origins) ? origins.front() : nullptr;
  }
  if (auto writer = dyn_cast<DestinationStyleOpInterface>(op))
    return writer.getTiedOpOperand(result)->get();
  if (isa<tensor::CastOp>(op))
    return op->getOperand(0);
  if (isa<func::CallOp>(op))
    return callShapes(result);

  auto empty = dyn_cast<tensor::EmptyOp>(op);
  if (!empty)
    return nullptr;
  Value origin;
  for (auto [dim, size] : llvm::enumerate(empty.getType().getShape())) {
    if (ShapedType::isStatic(size))
      continue;
    auto query = empty.getDynamicSize(dim).getDefiningOp<tensor::DimOp>();
    if (!query || query.getConstantIndex() != dim ||
        !query.getSource().getType().hasRank() ||
        query.getSource().getType().getShape() != empty.getType().getShape() ||
        (origin && origin != getShapeOrigin(query.getSource())))
      return nullptr;
    origin = getShapeOrigin(query.getSource());
  }
  return origin;
}

} // namespace tenon::bufferize
