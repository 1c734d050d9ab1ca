#include "tenon/transform_ops/specialize/LoopTiles.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "tenon/analysis/safety/Speculation.h"
#include "tenon/transform_ops/specialize/SplitOnConstant.h"

using namespace mlir;
using bufferization::BufferizationDialect;

namespace tenon {

/// Of the arithmetic behind an offset or a size.
constexpr unsigned maxDepth = 8;
/// Of the views and updates between a slice and its use.
constexpr unsigned maxUpdates = 64;

namespace {

/// The arithmetic that places tiles, in and after `code`.
class Placement {
public:
  explicit Placement(scf::ExecuteRegionOp code) : code(code) {}

  /// What `code` yields for `value`, if it is one of its results.
  Value lookInside(Value value) {
    auto result = dyn_cast<OpResult>(value);
    return result && result.getOwner() == code
               ? code.getRegion().front().back().getOperand(
                     result.getResultNumber())
               : value;
  }

  bool canHoist(Value value, unsigned depth = 0) {
    value = lookInside(value);
    if (comesBefore(value))
      return true;
    Operation *op = value.getDefiningOp();
    return depth < maxDepth && isArithmetic(op) && !findHazard(op) &&
           llvm::all_of(
               op->getOperands(),
               [&](Value operand) { return canHoist(operand, depth + 1); });
  }

  /// Computes `value` once more at the insertion point, if it is not known
  /// before `code`.
  Value hoist(RewriterBase &rewriter, Value value) {
    value = lookInside(value);
    if (!comesBefore(value) && !hoisted.contains(value)) {
      IRMapping operands;
      for (Value operand : value.getDefiningOp()->getOperands())
        operands.map(operand, hoist(rewriter, operand));
      Operation *copy = rewriter.clone(*value.getDefiningOp(), operands);
      copy->removeDiscardableAttr(SplitOnConstant::annotation);
      hoisted.map(value, copy->getResult(0));
    }
    return hoisted.lookupOrDefault(value);
  }

  /// Tiling computes one offset anew for each op that it tiles.
  bool areEqual(OpFoldResult left, OpFoldResult right, unsigned depth = 0) {
    if (isEqualConstantIntOrValue(left, right))
      return true;
    if (!isa<Value>(left) || !isa<Value>(right))
      return false;
    Value first = lookInside(cast<Value>(left));
    Value second = lookInside(cast<Value>(right));
    Operation *one = first.getDefiningOp(), *other = second.getDefiningOp();
    return first == second ||
           (depth < maxDepth && isArithmetic(one) && isArithmetic(other) &&
            OperationEquivalence::isEquivalentTo(
                one, other,
                [&](Value a, Value b) {
                  return success(areEqual(a, b, depth + 1));
                },
                nullptr, OperationEquivalence::IgnoreLocations));
  }

private:
  static bool isArithmetic(Operation *op) {
    return op && op->getNumResults() == 1 && op->getNumRegions() == 0 &&
           op->getResult(0).getType().isIntOrIndex() && isMemoryEffectFree(op);
  }

  bool comesBefore(Value value) {
    Operation *op = value.getDefiningOp();
    if (op && op->getBlock() == code->getBlock())
      return op->isBeforeInBlock(code);
    return !code.getRegion().isAncestor(value.getParentRegion());
  }

  scf::ExecuteRegionOp code;
  IRMapping hoisted;
};

} // namespace

/// The tensor that `value` is an update of, or null.
static OpOperand *getDestination(Value value) {
  auto result = dyn_cast<OpResult>(value);
  if (auto writer = value.getDefiningOp<DestinationStyleOpInterface>())
    return writer.getTiedOpOperand(result);
  if (auto loop = value.getDefiningOp<scf::ForOp>())
    return loop.getTiedLoopInit(result);
  return nullptr;
}

/// The use of a `tensor.empty` that `value` is written into, or null.
static OpOperand *findEmptyDestination(Value value, Block *block) {
  for (unsigned updates = 0; updates < maxUpdates; ++updates) {
    OpOperand *use = getDestination(value);
    if (!use || use->getOwner()->getBlock() != block)
      break;
    value = use->get();
    if (value.getDefiningOp<tensor::EmptyOp>())
      return use;
  }
  return nullptr;
}

SmallVector<tensor::ExtractSliceOp>
hoistSharedTiles(RewriterBase &rewriter, scf::ExecuteRegionOp code) {
  auto loop = dyn_cast<scf::ForallOp>(code->getParentOp());
  if (!loop || !code.getRegion().hasOneBlock())
    return {};
  Placement placement(code);
  SmallVector<tensor::ExtractSliceOp> tiles;
  for (auto insert : loop.getTerminator()
                         .getRegion()
                         .getOps<tensor::ParallelInsertSliceOp>()) {
    MutableArrayRef<OpOperand> place = insert->getOpOperands().drop_front(2);
    if (insert.getSource().getDefiningOp() != code ||
        !llvm::all_of(place, [&](OpOperand &use) {
          return placement.canHoist(use.get());
        }))
      continue;

    SmallVector<tensor::ExtractSliceOp> alike;
    for (Operation *user : insert.getDest().getUsers())
      if (auto slice = dyn_cast<tensor::ExtractSliceOp>(user);
          slice && code->isAncestor(slice) &&
          slice.getType() == insert.getSourceType() &&
          cast<OffsetSizeAndStrideOpInterface>(user).isSameAs(
              insert, [&](OpFoldResult left, OpFoldResult right) {
                return placement.areEqual(left, right);
              }))
        alike.push_back(slice);
    OpOperand *empty = findEmptyDestination(
        placement.lookInside(insert.getSource()), &code.getRegion().front());
    if (alike.empty() && !empty)
      continue;

    rewriter.setInsertionPoint(code);
    for (OpOperand &use : place) {
      Value known = placement.hoist(rewriter, use.get());
      rewriter.modifyOpInPlace(insert, [&] { use.set(known); });
    }
    auto tile = tiles.emplace_back(tensor::ExtractSliceOp::create(
        rewriter, insert.getLoc(), insert.getSourceType(), insert.getDest(),
        insert.getMixedOffsets(), insert.getMixedSizes(),
        insert.getMixedStrides()));
    for (tensor::ExtractSliceOp slice : alike)
      rewriter.replaceOp(slice, tile);
    if (alike.empty())
      rewriter.modifyOpInPlace(empty->getOwner(), [&] { empty->set(tile); });
  }
  return tiles;
}

void copyEmptyTensorsInto(RewriterBase &rewriter, scf::ExecuteRegionOp code) {
  auto loop = code->getParentOfType<LoopLikeOpInterface>();
  if (!loop)
    return;
  code.walk([&](tensor::ExtractSliceOp slice) {
    auto empty = slice.getSource().getDefiningOp<tensor::EmptyOp>();
    if (!empty || loop->isAncestor(empty))
      return;
    rewriter.setInsertionPoint(slice);
    Value own = rewriter.clone(*empty)->getResult(0);
    rewriter.modifyOpInPlace(slice, [&] { slice.getSourceMutable().set(own); });
  });
}

bool isTile(Value value) {
  if (!isa<RankedTensorType>(value.getType()))
    return false;
  for (unsigned updates = 0; updates < maxUpdates; ++updates) {
    Operation *op = value.getDefiningOp();
    if (!op) {
      auto argument = cast<BlockArgument>(value);
      Block *block = argument.getOwner();
      auto function = dyn_cast<FunctionOpInterface>(block->getParentOp());
      if (function)
        return block->isEntryBlock() &&
               function.getArgAttr(argument.getArgNumber(),
                                   BufferizationDialect::kBufferLayoutAttrName);
      auto loop = dyn_cast<LoopLikeOpInterface>(block->getParentOp());
      OpOperand *init = isa_and_present<scf::ForOp, scf::ForallOp>(loop)
                            ? loop.getTiedLoopInit(argument)
                            : nullptr;
      if (!init)
        return false;
      value = init->get();
    } else if (isa<tensor::ExtractSliceOp>(op) &&
               op->getParentOfType<LoopLikeOpInterface>()) {
      return true;
    } else if (isa<tensor::ExtractSliceOp, tensor::CastOp>(op)) {
      value = op->getOperand(0);
    } else if (OpOperand *destination = getDestination(value)) {
      value = destination->get();
    } else {
      break;
    }
  }
  return false;
}

void markAsTile(FunctionOpInterface function, unsigned argument) {
  // MLIR's bufferization can give any buffer this layout, and no stricter one.
  auto type = cast<RankedTensorType>(function.getArgumentTypes()[argument]);
  function.setArgAttr(
      argument, BufferizationDialect::kBufferLayoutAttrName,
      StridedLayoutAttr::get(
          type.getContext(), ShapedType::kDynamic,
          SmallVector<int64_t>(type.getRank(), ShapedType::kDynamic)));
}

} // namespace tenon
