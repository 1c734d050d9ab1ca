#include "tenon/transform_ops/cpu/lowering/abi/CheckArguments.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tenon/transform_ops/cpu/lowering/abi/RecordEqualSizes.h"

using namespace mlir;

namespace tenon {

/// Inlined checks are quicker, but those of 300 arguments take LLVM half a
/// minute.
constexpr unsigned maxInlinedArguments = 8;

/// LLVM takes an alloca that follows the branches of an inlined check for
/// dynamic.
static void goPastAllocas(Block &entry, RewriterBase &rewriter) {
  rewriter.setInsertionPointToStart(&entry);
  for (auto alloca : llvm::to_vector(entry.getOps<memref::AllocaOp>())) {
    if (alloca->getNumOperands())
      continue;
    if (alloca->getIterator() == rewriter.getInsertionPoint())
      rewriter.setInsertionPointAfter(alloca);
    else
      rewriter.moveOpBefore(alloca, &*rewriter.getInsertionPoint());
  }
}

static std::string spell(AffineExpr expr, ArrayRef<std::string> symbols,
                         bool isNested = false) {
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return symbols[symbol.getPosition()];
  if (auto number = dyn_cast<AffineConstantExpr>(expr))
    return std::to_string(number.getValue());
  auto binary = cast<AffineBinaryOpExpr>(expr);
  // In the order of `AffineExprKind`.
  static constexpr const char *operators[] = {"+", "*", "mod", "floordiv",
                                              "ceildiv"};
  return llvm::formatv(isNested ? "({0} {1} {2})" : "{0} {1} {2}",
                       spell(binary.getLHS(), symbols, true),
                       operators[int(expr.getKind())],
                       spell(binary.getRHS(), symbols, true));
}

static void checkEqualSizes(func::FuncOp function, CheckFunctions &checks,
                            ImplicitLocOpBuilder &builder) {
  ArrayRef<AffineExpr> pairs = getEqualSizes(function);
  if (pairs.empty())
    return;
  SmallVector<Value> sizes;
  SmallVector<std::string> names;
  for (BlockArgument argument : function.getArguments()) {
    auto type = dyn_cast<MemRefType>(argument.getType());
    for (int64_t dim = 0; type && dim < type.getRank(); ++dim) {
      if (!type.isDynamicDim(dim))
        continue;
      sizes.push_back(memref::DimOp::create(builder, argument, dim));
      names.push_back(
          llvm::formatv("arg{0}.sizes[{1}]", argument.getArgNumber(), dim));
    }
  }
  for (; !pairs.empty(); pairs = pairs.drop_front(2)) {
    Value got = affine::expandAffineExpr(builder, builder.getLoc(), pairs[0],
                                         {}, sizes);
    Value wanted = affine::expandAffineExpr(builder, builder.getLoc(), pairs[1],
                                            {}, sizes);
    if (got && wanted)
      checks.checkEqual(builder, got, wanted,
                        "@" + function.getName() + ": " +
                            spell(pairs[0], names),
                        isa<AffineConstantExpr>(pairs[1])
                            ? ""
                            : spell(pairs[1], names) + ", which is ");
  }
}

/// MLIR takes the stride of a merged dimension from the last that it merges,
/// even if that one has a single element, and so an unchecked stride. Returns
/// null if the type leaves no stride to the descriptor.
static Value resetStrides(Value argument, ImplicitLocOpBuilder &builder) {
  auto type = cast<MemRefType>(argument.getType());
  SmallVector<int64_t> fixed = type.getStridesAndOffset().first;
  if (!type.getLayout().isIdentity() || ShapedType::isStaticShape(fixed))
    return nullptr;
  auto toValue = [&](OpFoldResult number) {
    return getValueOrCreateConstantIndexOp(builder, builder.getLoc(), number);
  };
  SmallVector<OpFoldResult> sizes =
      memref::getMixedSizes(builder, builder.getLoc(), argument);
  SmallVector<OpFoldResult> strides =
      getAsIndexOpFoldResult(builder.getContext(), fixed);
  for (int64_t dim = type.getRank() - 1; dim--;) {
    if (ShapedType::isStatic(fixed[dim]))
      continue;
    Value inner = toValue(strides[dim + 1]);
    strides[dim] =
        Value(arith::MulIOp::create(builder, inner, toValue(sizes[dim + 1])));
  }
  return memref::ReinterpretCastOp::create(
      builder, type, argument, builder.getIndexAttr(0), sizes, strides);
}

bool CheckArguments::isCandidate(Operation *op, const Options &) {
  return isEntryPoint(op) &&
         llvm::any_of(cast<func::FuncOp>(op).getArgumentTypes(),
                      llvm::IsaPred<MemRefType>);
}

CheckFunctions &CheckArguments::getChecks(func::FuncOp function) {
  Operation *module = function->getParentOp();
  bool mayInline = function.getNumArguments() <= maxInlinedArguments;
  return checks
      .try_emplace({module, mayInline}, symbols.getSymbolTable(module),
                   mayInline)
      .first->second;
}

Verdict<CheckArguments::Plan> CheckArguments::analyze(Operation *target,
                                                      const Options &options) {
  if (!isCandidate(target, options))
    return refuse("the target is not a public 'func.func' with a body and a "
                  "memref argument");
  auto function = cast<func::FuncOp>(target);
  for (BlockArgument argument : function.getArguments()) {
    auto memref = dyn_cast<MemRefType>(argument.getType());
    if (isa<TensorType>(argument.getType()) || (memref && !memref.isStrided()))
      return refuse("argument {0} is not yet a strided memref",
                    argument.getArgNumber());
  }
  Operation *module = target->getParentOp();
  if (!isa_and_present<ModuleOp>(module) || !mayChange(module))
    return refuse("the check needs a new function, but the script may not "
                  "change a module around the target");
  if (std::optional<Refusal> clash = getChecks(function).findClash())
    return std::move(*clash);
  return Plan{function};
}

void CheckArguments::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  func::FuncOp function = plan.function;
  CheckFunctions &functions = getChecks(function);
  goPastAllocas(function.front(), rewriter);
  ImplicitLocOpBuilder builder(function.getLoc(), rewriter);
  for (BlockArgument argument : function.getArguments()) {
    if (!isa<MemRefType>(argument.getType()))
      continue;
    auto uses = llvm::to_vector(llvm::make_pointer_range(argument.getUses()));
    functions.checkDescriptor(builder, argument,
                              "@" + function.getName() + ": arg" +
                                  Twine(argument.getArgNumber()));
    if (Value reset = uses.empty() ? nullptr : resetStrides(argument, builder))
      for (OpOperand *use : uses)
        rewriter.modifyOpInPlace(use->getOwner(), [&] { use->set(reset); });
  }
  checkEqualSizes(function, functions, builder);
  rewriter.modifyOpInPlace(function,
                           [&] { function->removeAttr(equalSizesName); });
}

} // namespace tenon
