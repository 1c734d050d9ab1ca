#include "tenon/transform_ops/cpu/lowering/tensors/Decompose.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tenon/transform_ops/cpu/lowering/tensors/Bufferize.h"
#include "tenon/transform_ops/cpu/lowering/tensors/Globals.h"
#include "tenon/transform_ops/cpu/lowering/tensors/MemRefs.h"
#include "tenon/transform_ops/cpu/lowering/tensors/ShapeOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using tenon::bufferize::hasTensor;

namespace tenon {

static bool isWinograd(Operation *op) {
  return isa<linalg::WinogradFilterTransformOp,
             linalg::WinogradInputTransformOp,
             linalg::WinogradOutputTransformOp>(op);
}

static Attribute getConstantValue(Operation *op) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return constant.getValue();
  auto global = dyn_cast<memref::GlobalOp>(op);
  return global ? global.getInitialValueAttr() : nullptr;
}

bool DecomposeTensorOp::isCandidate(Operation *op, const Options &) {
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return isa<TensorType>(select.getType()) &&
           select.getCondition().getType().isInteger(1);
  if (auto mask = dyn_cast<vector::MaskOp>(op))
    return isa_and_present<vector::TransferReadOp, vector::TransferWriteOp,
                           vector::GatherOp>(mask.getMaskableOp()) &&
           hasTensor(mask.getMaskableOp()->getOperandTypes());
  if (isa<func::FuncOp, scf::ExecuteRegionOp>(op))
    return passesTensorsBetweenBlocks(op->getRegion(0));
  return isa<ml_program::GlobalOp>(op) || isOddResource(getConstantValue(op)) ||
         (op->getNumResults() && (isShapeOp(op) || isWinograd(op)));
}

SmallVector<Operation *> DecomposeTensorOp::getAccesses(Operation *global) {
  if (searchedModules.insert(global->getParentOp()).second) {
    SymbolTableCollection symbols;
    global->getParentOp()->walk([&](Operation *op) {
      if (isa_and_present<ml_program::MLProgramDialect>(op->getDialect()))
        if (auto name = op->getAttrOfType<SymbolRefAttr>("global");
            name && accesses.insert(op).second)
          accessesOfGlobal[symbols.lookupNearestSymbolFrom(op, name)].push_back(
              op);
    });
  }
  return llvm::filter_to_vector(
      accessesOfGlobal.lookup(global),
      [&](Operation *op) { return accesses.contains(op); });
}

static std::optional<Refusal> checkBranches(Region &region) {
  for (Block &block : region) {
    Operation *end = &block.back();
    if (!isa<cf::BranchOp, cf::CondBranchOp, cf::SwitchOp, func::ReturnOp,
             scf::YieldOp>(end))
      return refuse("tensors pass between blocks that can't be structured")
          .note(end, "this is not a branch of the cf dialect");
  }
  return std::nullopt;
}

Verdict<DecomposeTensorOp::Plan>
DecomposeTensorOp::analyze(Operation *target, const Options &options) {
  if (!isCandidate(target, options))
    return refuse("the target is not an op that needs it");
  if (!isa<func::FuncOp>(target) && !mayChange(target->getParentOp()))
    return refuse("the op around the target is outside the interpreter's root");
  auto isStatic = [](Type type) {
    return cast<ShapedType>(type).hasStaticShape();
  };
  std::optional<Refusal> refusal;
  if (auto global = dyn_cast<ml_program::GlobalOp>(target))
    refusal = checkGlobal(global, getAccesses(global));
  else if (Attribute value = getConstantValue(target))
    refusal = checkOddResource(value);
  else if (isa<func::FuncOp, scf::ExecuteRegionOp>(target))
    refusal = checkBranches(target->getRegion(0));
  else if (isWinograd(target) &&
           !llvm::all_of(target->getOperandTypes(), isStatic))
    refusal = refuse("a Winograd transform needs static shapes");
  else if (isa<tensor::BitcastOp>(target) &&
           !isa<RankedTensorType>(target->getOperand(0).getType()))
    refusal = refuse("the tensor's rank is unknown");
  if (refusal)
    return std::move(*refusal);
  return Plan{target};
}

static void decomposeSelect(RewriterBase &rewriter, arith::SelectOp op) {
  auto yielding = [](Value value) {
    return [=](OpBuilder &builder, Location location) {
      scf::YieldOp::create(builder, location, value);
    };
  };
  rewriter.replaceOpWithNewOp<scf::IfOp>(op, op.getCondition(),
                                         yielding(op.getTrueValue()),
                                         yielding(op.getFalseValue()));
}

/// Makes the mask an operand of the op under it.
static void decomposeMask(RewriterBase &rewriter, vector::MaskOp op) {
  Operation *inner = op.getMaskableOp();
  rewriter.moveOpBefore(inner, op);
  TypeSwitch<Operation *>(inner)
      .Case<vector::TransferReadOp, vector::TransferWriteOp>(
          [&](auto transfer) {
            rewriter.modifyOpInPlace(
                inner, [&] { transfer.getMaskMutable().assign(op.getMask()); });
          })
      .Case([&](vector::GatherOp gather) {
        rewriter.setInsertionPoint(gather);
        Value both = arith::AndIOp::create(rewriter, op.getLoc(), op.getMask(),
                                           gather.getMask());
        rewriter.modifyOpInPlace(inner,
                                 [&] { gather.getMaskMutable().assign(both); });
      });
  Value result = inner->getResult(0);
  rewriter.setInsertionPoint(op);
  if (op.hasPassthru())
    result = arith::SelectOp::create(rewriter, op.getLoc(), op.getMask(),
                                     result, op.getPassthru());
  rewriter.replaceOp(op, result);
}

namespace {

/// MLIR's own can end a loop that never exits only in a function.
struct BranchLifter : ControlFlowToSCFTransformation {
  FailureOr<Operation *> createUnreachableTerminator(Location location,
                                                     OpBuilder &builder,
                                                     Region &region) override {
    Operation *parent = region.getParentOp();
    if (isa<func::FuncOp>(parent))
      return ControlFlowToSCFTransformation::createUnreachableTerminator(
          location, builder, region);
    auto values = llvm::map_to_vector(parent->getResultTypes(), [&](Type type) {
      return getUndefValue(location, builder, type);
    });
    return scf::YieldOp::create(builder, location, values).getOperation();
  }
};

} // namespace

/// Turns the branches between blocks into scf ops.
static void structure(RewriterBase &rewriter, Region &region) {
  (void)eraseUnreachableBlocks(rewriter, region);
  // MLIR's utility erases terminators without telling the rewriter.
  if (auto *listener =
          dyn_cast_if_present<RewriterBase::Listener>(rewriter.getListener()))
    for (Block &block : region)
      listener->notifyOperationErased(&block.back());
  BranchLifter lifter;
  DominanceInfo dominance;
  (void)transformCFGToSCF(region, lifter, dominance);
}

void DecomposeTensorOp::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  rewriter.setInsertionPoint(plan.op);
  TypeSwitch<Operation *>(plan.op)
      .Case([&](arith::SelectOp op) { decomposeSelect(rewriter, op); })
      .Case([&](vector::MaskOp op) { decomposeMask(rewriter, op); })
      .Case<func::FuncOp, scf::ExecuteRegionOp>(
          [&](Operation *op) { structure(rewriter, op->getRegion(0)); })
      .Case([&](ml_program::GlobalOp op) {
        lowerGlobal(rewriter, op, getAccesses(op));
      })
      .Case([&](arith::ConstantOp op) {
        rewriter.modifyOpInPlace(
            op, [&] { op.setValueAttr(inlineResource(op.getValue())); });
      })
      .Case([&](memref::GlobalOp op) {
        rewriter.modifyOpInPlace(op, [&] {
          op.setInitialValueAttr(inlineResource(op.getInitialValueAttr()));
        });
      })
      .Case([&](linalg::WinogradFilterTransformOp op) {
        (void)linalg::decomposeWinogradFilterTransformOp(rewriter, op);
      })
      .Case([&](linalg::WinogradInputTransformOp op) {
        (void)linalg::decomposeWinogradInputTransformOp(rewriter, op);
      })
      .Case([&](linalg::WinogradOutputTransformOp op) {
        (void)linalg::decomposeWinogradOutputTransformOp(rewriter, op);
      })
      .Default([&](Operation *op) { decomposeShapeOp(rewriter, op); });
}

} // namespace tenon
