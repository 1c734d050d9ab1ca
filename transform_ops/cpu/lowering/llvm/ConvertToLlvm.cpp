#include "tenon/transform_ops/cpu/lowering/llvm/ConvertToLlvm.h"

#include "mlir/Conversion/ConvertToLLVM/ToLLVMInterface.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/transform_ops/cpu/lowering/PatternRule.h"
#include "tenon/transform_ops/cpu/lowering/ReleaseHandles.h"
#include "tenon/transform_ops/cpu/lowering/arithmetic/FloatFormats.h"
#include "tenon/transform_ops/cpu/lowering/arithmetic/FreeLibraryName.h"
#include "tenon/transform_ops/cpu/lowering/arithmetic/LibraryNames.h"
#include "tenon/transform_ops/cpu/lowering/llvm/AliasScopes.h"
#include "tenon/transform_ops/cpu/lowering/llvm/Globals.h"
#include "tenon/transform_ops/cpu/lowering/llvm/MatchLowered.h"

using namespace mlir;

namespace tenon {

/// Checks an op that stands directly in a module.
static std::optional<Refusal> checkTopLevel(Operation *op) {
  if (isLoweredByTenon(op) && !isa<SymbolOpInterface>(op))
    return refuse("'{0}' is outside any function, so it would never run",
                  op->getName())
        .note(op, "it is here");
  if (auto global = dyn_cast<memref::GlobalOp>(op))
    return checkGlobal(global);
  auto function = dyn_cast<func::FuncOp>(op);
  if (function && !function.isExternal() && isRuntimeName(function.getName()))
    return refuse(
               "'@{0}' would take the place of the library's function, which "
               "the lowered code calls; rename it",
               function.getName())
        .note(op, "it is defined here");
  return std::nullopt;
}

Verdict<ConvertToLlvm::Plan> ConvertToLlvm::analyze(Operation *target,
                                                    const Options &) {
  auto module = dyn_cast<ModuleOp>(target);
  if (!module)
    return refuse("the target is not a module");
  std::optional<Refusal> refusal;
  module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<ModuleOp>(op))
      return WalkResult::advance();
    refusal = checkTopLevel(op);
    return refusal ? WalkResult::interrupt() : WalkResult::skip();
  });
  if (refusal)
    return std::move(*refusal);
  return Plan{module};
}

namespace {

/// MLIR promises that an address doesn't wrap as an unsigned number, which is
/// false where a stride is negative.
template <typename OpT>
struct AccessByAnyStride : ConvertOpToLLVMPattern<OpT> {
  explicit AccessByAnyStride(const LLVMTypeConverter &converter)
      : ConvertOpToLLVMPattern<OpT>(converter, /*benefit=*/2) {}

  LogicalResult
  matchAndRewrite(OpT op, typename OpT::Adaptor operands,
                  ConversionPatternRewriter &rewriter) const override {
    MemRefType type = op.getMemRefType();
    Type element = this->getTypeConverter()->convertType(type.getElementType());
    // A dynamic stride counts as negative.
    if (type.getLayout().isIdentity() || !type.isStrided() || !element ||
        llvm::all_of(type.getStridesAndOffset().first,
                     [](int64_t stride) { return stride >= 0; }))
      return failure();
    Value address = this->getStridedElementPtr(
        rewriter, op.getLoc(), type, operands.getMemref(),
        operands.getIndices(), LLVM::GEPNoWrapFlags::inbounds);
    unsigned alignment = op.getAlignment().value_or(0);
    if constexpr (std::is_same_v<OpT, memref::LoadOp>)
      rewriter.replaceOpWithNewOp<LLVM::LoadOp>(op, element, address, alignment,
                                                /*isVolatile=*/false,
                                                op.getNontemporal());
    else
      rewriter.replaceOpWithNewOp<LLVM::StoreOp>(
          op, operands.getValue(), address, alignment, /*isVolatile=*/false,
          op.getNontemporal());
    return success();
  }
};

} // namespace

/// The conversion hands these attributes on to the `llvm.func`.
static void setLinkage(func::FuncOp function) {
  if (function.isExternal())
    return;
  Builder builder(function);
  if (isLocalDefinition(function) && !function->hasAttr("llvm.linkage"))
    function->setAttr(
        "llvm.linkage",
        LLVM::LinkageAttr::get(function.getContext(), LLVM::Linkage::Internal));
  if (isLocalDefinition(function))
    return;
  // LLVM would take a call of `@abs` for one of C's function.
  SmallVector<Attribute> attributes{builder.getStringAttr("nobuiltin")};
  if (auto given = function->getAttrOfType<ArrayAttr>("passthrough"))
    llvm::append_range(attributes, given);
  function->setAttr("passthrough", builder.getArrayAttr(attributes));
}

/// LLVM's back ends pass a bf16 through f32 at a branch or a choice, and call
/// this function to get it back. Few runtime libraries have it.
static void defineBf16Truncation(ModuleOp module) {
  constexpr StringLiteral name = "__truncsfbf2";
  auto isBf16 = [](Type type) { return getElementTypeOrSelf(type).isBF16(); };
  WalkResult search = module->walk([&](Operation *op) {
    return llvm::any_of(op->getOperandTypes(), isBf16) ? WalkResult::interrupt()
                                                       : WalkResult::advance();
  });
  if (!search.wasInterrupted() || module.lookupSymbol(name))
    return;
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  Formula formula{builder, module.getLoc()};
  auto function = LLVM::LLVMFuncOp::create(
      builder, formula.location, name,
      LLVM::LLVMFunctionType::get(builder.getBF16Type(), builder.getF32Type()),
      LLVM::Linkage::Weak);
  function.setVisibility_(LLVM::Visibility::Hidden);
  builder.setInsertionPointToStart(function.addEntryBlock(builder));
  Term narrow =
      encodeFloat({formula, function.getArgument(0)}, builder.getBF16Type());
  LLVM::ReturnOp::create(builder, formula.location, narrow.value);
}

void ConvertToLlvm::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  MLIRContext *context = rewriter.getContext();
  defineBf16Truncation(plan.module);
  SmallVector<Operation *> roots;
  plan.module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<ModuleOp>(op))
      return WalkResult::advance();
    if (auto global = dyn_cast<memref::GlobalOp>(op))
      spellAsIntegers(global);
    else if (auto function = dyn_cast<func::FuncOp>(op))
      setLinkage(function);
    if (!isScript(op))
      roots.push_back(op);
    return WalkResult::skip();
  });
  releaseContents(plan.module, rewriter);

  LLVMTypeConverter converter(context);
  // A processor has one memory, and `malloc` and `free` know no other.
  converter.addTypeAttributeConversion([&](BaseMemRefType, Attribute) {
    return TypeConverter::AttributeConversionResult(
        rewriter.getI64IntegerAttr(0));
  });
  converter.addConversion([&](FloatTF32Type type) -> Type {
    return rewriter.getIntegerType(type.getIntOrFloatBitWidth());
  });
  AliasScopes scopes(plan.module, converter);
  for (Operation *root : roots)
    if (auto function = dyn_cast<func::FuncOp>(root))
      scopes.markPointers(function);
  LLVMConversionTarget target(*context);
  RewritePatternSet patterns(context);
  patterns.add<AccessByAnyStride<memref::LoadOp>,
               AccessByAnyStride<memref::StoreOp>>(converter);
  for (Dialect *dialect : context->getLoadedDialects())
    if (auto *lowering = dyn_cast<ConvertToLLVMPatternInterface>(dialect))
      lowering->populateConvertToLLVMConversionPatterns(target, converter,
                                                        patterns);
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  // `match.lowered` names what is left.
  (void)applyPartialConversion(roots, target, std::move(patterns), config);

  SmallVector<UnrealizedConversionCastOp> casts;
  plan.module->walk([&](Operation *op) {
    if (auto cast = dyn_cast<UnrealizedConversionCastOp>(op))
      casts.push_back(cast);
    else if (isa<LLVM::LLVMFuncOp>(op) && op->hasAttr(sharedKernelName))
      llvm::cast<LLVM::LLVMFuncOp>(op).setNoInline(true);
  });
  reconcileUnrealizedCasts(casts);
  scopes.annotateAccesses();
}

} // namespace tenon
