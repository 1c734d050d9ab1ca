#include "tenon/tools/reference/PlainConversion.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/Support/DynamicLibrary.h"

using namespace mlir;

namespace tenon::tools {

static bool isPlainType(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type))
    return memref.getLayout().isIdentity() && !memref.getMemorySpace() &&
           isPlainType(memref.getElementType());
  if (auto integer = dyn_cast<IntegerType>(type))
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U}, integer.getWidth());
  return isa<IndexType, Float32Type, Float64Type, LLVM::LLVMPointerType>(type);
}

static bool isPlainOp(Operation *op) {
  if (auto global = dyn_cast<memref::GlobalOp>(op)) {
    MemRefType type = global.getType();
    return isPlainType(type) &&
           (!isa_and_present<DenseResourceElementsAttr>(
                global.getInitialValueAttr()) ||
            (type.getRank() && !type.getElementType().isInteger(1)));
  }
  // A function with a library's name would get the calls meant for that.
  if (auto function = dyn_cast<func::FuncOp>(op))
    return llvm::all_of(function.getArgumentTypes(), isPlainType) &&
           llvm::all_of(function.getResultTypes(), isPlainType) &&
           (function.isExternal() ||
            !llvm::sys::DynamicLibrary::SearchForAddressOfSymbol(
                function.getName().str()));
  if (!llvm::all_of(op->getResultTypes(), isPlainType) ||
      isa<ModuleOp>(op->getParentOp()))
    return false;
  return isa_and_present<arith::ArithDialect, cf::ControlFlowDialect,
                         func::FuncDialect, LLVM::LLVMDialect, scf::SCFDialect>(
             op->getDialect()) ||
         isa<affine::AffineApplyOp, affine::AffineForOp, affine::AffineIfOp,
             affine::AffineLoadOp, affine::AffineMaxOp, affine::AffineMinOp,
             affine::AffineStoreOp, affine::AffineYieldOp, math::AbsFOp,
             math::AbsIOp, math::CeilOp, math::CopySignOp, math::FloorOp,
             math::FmaOp, math::FPowIOp, math::RoundEvenOp, math::RoundOp,
             math::RsqrtOp, math::SqrtOp, math::TruncOp, memref::AllocaOp,
             memref::AllocOp, memref::CastOp, memref::CopyOp, memref::DeallocOp,
             memref::DimOp, memref::GetGlobalOp, memref::LoadOp,
             memref::ReinterpretCastOp, memref::StoreOp,
             UnrealizedConversionCastOp>(op);
}

bool isPlain(ModuleOp model) {
  auto visit = [](Operation *op) {
    return isPlainOp(op) ? WalkResult::advance() : WalkResult::interrupt();
  };
  return !model.getBody()->walk(visit).wasInterrupted();
}

LogicalResult convertPlain(ModuleOp model) {
  MLIRContext *context = model.getContext();
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;

  RewritePatternSet toBranches(context);
  populateAffineToStdConversionPatterns(toBranches);
  populateSCFToControlFlowConversionPatterns(toBranches);
  arith::populateCeilFloorDivExpandOpsPatterns(toBranches);
  ConversionTarget branches(*context);
  branches.addIllegalDialect<affine::AffineDialect, scf::SCFDialect>();
  branches.addIllegalOp<arith::CeilDivSIOp, arith::CeilDivUIOp,
                        arith::FloorDivSIOp>();
  branches.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  if (failed(
          applyFullConversion(model, branches, std::move(toBranches), config)))
    return failure();

  LLVMTypeConverter types(context);
  RewritePatternSet toLLVM(context);
  arith::populateArithToLLVMConversionPatterns(types, toLLVM);
  cf::populateAssertToLLVMConversionPattern(types, toLLVM);
  cf::populateControlFlowToLLVMConversionPatterns(types, toLLVM);
  populateFinalizeMemRefToLLVMConversionPatterns(types, toLLVM);
  populateFuncToLLVMConversionPatterns(types, toLLVM);
  populateMathToLLVMConversionPatterns(types, toLLVM);
  LLVMConversionTarget target(*context);
  target.addLegalOp<ModuleOp>();
  if (failed(applyFullConversion(model, target, std::move(toLLVM), config)))
    return failure();

  SmallVector<UnrealizedConversionCastOp> casts;
  model.walk([&](UnrealizedConversionCastOp op) { casts.push_back(op); });
  reconcileUnrealizedCasts(casts);
  return success();
}

} // namespace tenon::tools
