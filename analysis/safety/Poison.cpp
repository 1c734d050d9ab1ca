#include "tenon/analysis/safety/Poison.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tenon/analysis/index/ConstantRanges.h"
#include "tenon/interfaces/ConditionalOpInterface.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "tenon/interfaces/upstream/Differences.h"

using namespace mlir;

namespace tenon {

constexpr size_t maxDefinitions = 256;

static bool isDefined(BlockArgument argument) {
  Operation *owner = argument.getOwner()->getParentOp();
  unsigned position = argument.getArgNumber();
  if (auto function = dyn_cast<FunctionOpInterface>(owner))
    return argument.getOwner()->isEntryBlock() &&
           position < function.getNumArguments() &&
           (function.isPublic() ||
            function.getArgAttr(position, "llvm.noundef"));
  // A loop has branched on its induction variables.
  return getCountedRange(argument).has_value();
}

static bool hasPoisoningFlag(Operation *op) {
  if (auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    if (flags.hasNoSignedWrap() || flags.hasNoUnsignedWrap())
      return true;
  if (auto flags = dyn_cast<arith::ArithFastMathInterface>(op))
    if (arith::FastMathFlagsAttr attr = flags.getFastMathFlagsAttr())
      if (bitEnumContainsAny(attr.getValue(), arith::FastMathFlags::nnan |
                                                  arith::FastMathFlags::ninf))
        return true;
  return op->hasAttr("isExact") || hasNonNegativeFlag(op);
}

/// Whether the results of `op` are well defined if its operands are.
static bool keepsDefined(Operation *op) {
  if (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp, index::ShlOp,
          index::ShrSOp, index::ShrUOp>(op)) {
    APInt amount = inferRange(op->getOperand(1)).umax();
    if (amount.uge(amount.getBitWidth()))
      return false;
  }
  if (isa_and_present<arith::ArithDialect, index::IndexDialect,
                      math::MathDialect>(op->getDialect()))
    return !isa<arith::FPToSIOp, arith::FPToUIOp>(op) && !hasPoisoningFlag(op);
  return isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp,
             memref::DimOp, memref::RankOp, memref::AllocOp, memref::AllocaOp,
             memref::GetGlobalOp, memref::SubViewOp, memref::CastOp,
             tensor::DimOp, tensor::RankOp, tensor::CastOp,
             tensor::ExtractSliceOp, tensor::ExtractOp, tensor::FromElementsOp,
             vector::BroadcastOp, vector::FromElementsOp,
             vector::VectorScaleOp>(op);
}

bool mayBePoison(Value value) {
  llvm::SmallSetVector<Value, 8> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); ++next) {
    if (next == maxDefinitions)
      return true;
    auto result = dyn_cast<OpResult>(sources[next]);
    if (!result) {
      if (!isDefined(cast<BlockArgument>(sources[next])))
        return true;
      continue;
    }
    Operation *op = result.getOwner();
    if (auto conditional = dyn_cast<ConditionalOpInterface>(op)) {
      for (Region *arm : conditional.getArms())
        sources.insert(
            arm->front().back().getOperand(result.getResultNumber()));
    } else if (keepsDefined(op)) {
      sources.insert_range(op->getOperands());
    } else if (!isa<LLVM::FreezeOp>(op)) {
      return true;
    }
  }
  return false;
}

} // namespace tenon
