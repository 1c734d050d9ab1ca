#include "tenon/transform_ops/cpu/lowering/abi/CheckArguments.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tenon/transform_ops/cpu/lowering/abi/RecordEqualSizes.h"

using namespace mlir;
using arith::CmpIPredicate;

namespace tenon {

constexpr StringLiteral printName = "dprintf";
constexpr StringLiteral abortName = "abort";
constexpr int standardError = 2;

static LLVM::LLVMFunctionType getPrintType(MLIRContext *context) {
  Type i32 = IntegerType::get(context, 32);
  return LLVM::LLVMFunctionType::get(
      i32, {i32, LLVM::LLVMPointerType::get(context)}, /*isVarArg=*/true);
}

static LLVM::LLVMFunctionType getAbortType(MLIRContext *context) {
  return LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(context), {});
}

/// A type that fixes nothing, so that no field of the descriptor is folded.
static MemRefType loosen(MemRefType type) {
  SmallVector<int64_t> unknown(type.getRank(), ShapedType::kDynamic);
  return MemRefType::get(
      unknown, type.getElementType(),
      StridedLayoutAttr::get(type.getContext(), ShapedType::kDynamic, unknown),
      type.getMemorySpace());
}

namespace {

/// Builds the body of the function that checks: a chain of tests, each of which
/// may branch to one block that prints a message and aborts.
class CheckBuilder {
public:
  CheckBuilder(RewriterBase &rewriter, func::FuncOp checker, StringRef name)
      : rewriter(rewriter), location(checker.getLoc()), name(name) {
    FunctionType type = checker.getFunctionType();
    Type index = rewriter.getIndexType();
    Block *entry = rewriter.createBlock(
        &checker.getBody(), {}, type.getInputs(),
        SmallVector<Location>(type.getNumInputs(), location));
    failed = rewriter.createBlock(&checker.getBody(), checker.getBody().end(),
                                  {index, index, index},
                                  {location, location, location});
    rewriter.setInsertionPointToEnd(entry);
  }

  void checkDescriptor(Value memref, MemRefType type, unsigned position) {
    auto fields =
        memref::ExtractStridedMetadataOp::create(rewriter, location, memref);
    std::string argument = "arg" + std::to_string(position);
    Value hasElements;
    for (auto [dim, size] : llvm::enumerate(fields.getSizes())) {
      std::string field = llvm::formatv("{0}.sizes[{1}]", argument, dim);
      if (type.isDynamicDim(dim)) {
        stopIf(compare(CmpIPredicate::slt, size, 0), field, size, "at least ",
               constant(0));
        dynamicSizes.push_back(size);
        dynamicNames.push_back(field);
      } else {
        requireEqual(nullptr, field, size, constant(type.getDimSize(dim)));
      }
      hasElements = both(hasElements, compare(CmpIPredicate::ne, size, 0));
    }

    // A stride that is never multiplied by more than zero may be anything.
    auto [strides, offset] = type.getStridesAndOffset();
    if (ShapedType::isStatic(offset))
      requireEqual(hasElements, argument + ".offset", fields.getOffset(),
                   constant(offset));
    Value contiguous;
    for (int64_t dim = type.getRank(); dim--;) {
      contiguous = contiguous
                       ? arith::MulIOp::create(rewriter, location, contiguous,
                                               fields.getSizes()[dim + 1])
                       : constant(1);
      Value size = fields.getSizes()[dim];
      bool isIdentity = type.getLayout().isIdentity();
      if (isIdentity || ShapedType::isStatic(strides[dim]))
        requireEqual(both(hasElements, compare(CmpIPredicate::ne, size, 1)),
                     llvm::formatv("{0}.strides[{1}]", argument, dim),
                     fields.getStrides()[dim],
                     isIdentity ? contiguous : constant(strides[dim]));
    }
  }

  void checkEqualSizes(AffineExpr first, AffineExpr second) {
    auto evaluate = [&](AffineExpr expr) {
      return affine::expandAffineExpr(rewriter, location, expr, {},
                                      dynamicSizes);
    };
    Value got = evaluate(first), wanted = evaluate(second);
    if (got && wanted)
      stopIf(arith::CmpIOp::create(rewriter, location, CmpIPredicate::ne, got,
                                   wanted),
             spell(first), got,
             isa<AffineConstantExpr>(second) ? ""
                                             : spell(second) + ", which is ",
             wanted);
  }

  void finish(SymbolTable &table) {
    func::ReturnOp::create(rewriter, location);
    MLIRContext *context = rewriter.getContext();
    rewriter.setInsertionPoint(failed->getParentOp());
    auto text = LLVM::GlobalOp::create(
        rewriter, location,
        LLVM::LLVMArrayType::get(rewriter.getI8Type(), messages.size()),
        /*isConstant=*/true, LLVM::Linkage::Private, (name + ".faults").str(),
        rewriter.getStringAttr(messages));
    table.insert(text);
    for (auto [callee, type] : {std::pair{printName, getPrintType(context)},
                                {abortName, getAbortType(context)}})
      if (!table.lookup(callee))
        table.insert(
            LLVM::LLVMFuncOp::create(rewriter, location, callee, type));

    rewriter.setInsertionPointToEnd(failed);
    SmallVector<Value> numbers;
    for (Value number : failed->getArguments())
      numbers.push_back(arith::IndexCastOp::create(
          rewriter, location, rewriter.getI64Type(), number));
    Value start = LLVM::AddressOfOp::create(rewriter, location, text);
    Value format = LLVM::GEPOp::create(rewriter, location, start.getType(),
                                       rewriter.getI8Type(), start,
                                       ValueRange(numbers[0]));
    Value stream =
        arith::ConstantIntOp::create(rewriter, location, standardError, 32);
    LLVM::CallOp::create(rewriter, location,
                         table.lookup<LLVM::LLVMFuncOp>(printName),
                         ValueRange{stream, format, numbers[1], numbers[2]});
    if (auto declared = table.lookup<func::FuncOp>(abortName))
      func::CallOp::create(rewriter, location, declared, ValueRange());
    else
      LLVM::CallOp::create(rewriter, location,
                           table.lookup<LLVM::LLVMFuncOp>(abortName),
                           ValueRange());
    LLVM::UnreachableOp::create(rewriter, location);
  }

private:
  Value constant(int64_t value) {
    return arith::ConstantIndexOp::create(rewriter, location, value);
  }
  Value compare(CmpIPredicate predicate, Value left, int64_t right) {
    return arith::CmpIOp::create(rewriter, location, predicate, left,
                                 constant(right));
  }
  /// A null `left` is true.
  Value both(Value left, Value right) {
    return left ? arith::AndIOp::create(rewriter, location, left, right)
                : right;
  }

  void requireEqual(Value matters, const Twine &field, Value got,
                    Value wanted) {
    stopIf(both(matters, arith::CmpIOp::create(rewriter, location,
                                               CmpIPredicate::ne, got, wanted)),
           field, got, "", wanted);
  }

  void stopIf(Value isWrong, const Twine &field, Value got,
              const Twine &relation, Value wanted) {
    Value format = constant(messages.size());
    messages += "error: @";
    for (char letter : name)
      messages.append(letter == '%' ? 2 : 1, letter ? letter : ' ');
    messages +=
        (": " + field + " is %lld, but must be " + relation + "%lld\n").str();
    messages += '\0';
    Block *current = rewriter.getInsertionBlock();
    Block *next = rewriter.createBlock(failed);
    rewriter.setInsertionPointToEnd(current);
    cf::CondBranchOp::create(rewriter, location, isWrong, failed,
                             ValueRange{format, got, wanted}, next,
                             ValueRange());
    rewriter.setInsertionPointToEnd(next);
  }

  std::string spell(AffineExpr expr, bool isNested = false) {
    if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
      return dynamicNames[symbol.getPosition()];
    if (auto number = dyn_cast<AffineConstantExpr>(expr))
      return std::to_string(number.getValue());
    auto binary = cast<AffineBinaryOpExpr>(expr);
    // In the order of `AffineExprKind`.
    static constexpr const char *operators[] = {"+", "*", "mod", "floordiv",
                                                "ceildiv"};
    return llvm::formatv(isNested ? "({0} {1} {2})" : "{0} {1} {2}",
                         spell(binary.getLHS(), true),
                         operators[int(expr.getKind())],
                         spell(binary.getRHS(), true));
  }

  RewriterBase &rewriter;
  Location location;
  StringRef name;
  /// Takes where the message starts in `messages`, and its two numbers.
  Block *failed;
  std::string messages;
  SmallVector<Value> dynamicSizes;
  SmallVector<std::string> dynamicNames;
};

} // namespace

/// MLIR takes the stride of a merged dimension from the last that it merges,
/// even if that one has a single element, and so an unchecked stride.
static void resetStrides(BlockArgument argument, Value loose,
                         RewriterBase &rewriter) {
  auto type = cast<MemRefType>(argument.getType());
  SmallVector<int64_t> fixed = type.getStridesAndOffset().first;
  if (!type.getLayout().isIdentity() || ShapedType::isStaticShape(fixed) ||
      argument.hasOneUse())
    return;
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : argument.getUses())
    if (use.getOwner() != loose.getDefiningOp())
      uses.push_back(&use);

  Location location = argument.getLoc();
  SmallVector<OpFoldResult> sizes =
      memref::getMixedSizes(rewriter, location, argument);
  SmallVector<OpFoldResult> strides =
      getAsIndexOpFoldResult(rewriter.getContext(), fixed);
  for (int64_t dim = type.getRank() - 1; dim--;)
    if (ShapedType::isDynamic(fixed[dim]))
      strides[dim] =
          arith::MulIOp::create(rewriter, location,
                                getValueOrCreateConstantIndexOp(
                                    rewriter, location, strides[dim + 1]),
                                getValueOrCreateConstantIndexOp(
                                    rewriter, location, sizes[dim + 1]))
              .getResult();
  Value reset = memref::ReinterpretCastOp::create(
      rewriter, location, type, argument, rewriter.getIndexAttr(0), sizes,
      strides);
  for (OpOperand *use : uses)
    rewriter.modifyOpInPlace(use->getOwner(), [&] { use->set(reset); });
}

bool CheckArguments::isCandidate(Operation *op, const Options &) {
  return isEntryPoint(op) &&
         llvm::any_of(cast<func::FuncOp>(op).getArgumentTypes(),
                      llvm::IsaPred<MemRefType>);
}

static bool isDeclaredAs(Operation *symbol, LLVM::LLVMFunctionType type) {
  if (auto function = dyn_cast<LLVM::LLVMFuncOp>(symbol))
    return function.isExternal() && function.getFunctionType() == type;
  auto function = dyn_cast<func::FuncOp>(symbol);
  return function && function.isExternal() && !type.isVarArg() &&
         !function.getNumArguments() && !function.getNumResults();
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
  MLIRContext *context = target->getContext();
  for (auto [name, type] : {std::pair{printName, getPrintType(context)},
                            {abortName, getAbortType(context)}})
    if (Operation *taken = symbols.getSymbolTable(module).lookup(name);
        taken && !isDeclaredAs(taken, type))
      return refuse("the check calls C's '{0}', but that name is taken", name)
          .note(taken, "by this");
  return Plan{function};
}

void CheckArguments::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  func::FuncOp function = plan.function;
  Location location = function.getLoc();
  SymbolTable &table = symbols.getSymbolTable(function->getParentOp());
  SmallVector<BlockArgument> memrefs;
  SmallVector<Value> loose;
  rewriter.setInsertionPointToStart(&function.front());
  for (BlockArgument argument : function.getArguments()) {
    if (auto type = dyn_cast<MemRefType>(argument.getType())) {
      memrefs.push_back(argument);
      loose.push_back(
          memref::CastOp::create(rewriter, location, loosen(type), argument));
    }
  }

  OpBuilder::InsertPoint afterCasts = rewriter.saveInsertionPoint();
  rewriter.setInsertionPointAfter(function);
  auto checker = func::FuncOp::create(
      rewriter, location, (function.getName() + ".check").str(),
      rewriter.getFunctionType(ValueRange(loose).getTypes(), {}));
  checker.setPrivate();
  checker->setAttr(
      "llvm.linkage",
      LLVM::LinkageAttr::get(rewriter.getContext(), LLVM::Linkage::Internal));
  // Inlined, its branches would put the function's allocas outside the entry
  // block, where LLVM takes them for dynamic.
  checker->setAttr("passthrough", rewriter.getStrArrayAttr({"noinline"}));
  table.insert(checker);

  CheckBuilder builder(rewriter, checker, function.getName());
  for (auto [argument, passed] : llvm::zip(memrefs, checker.getArguments()))
    builder.checkDescriptor(passed, cast<MemRefType>(argument.getType()),
                            argument.getArgNumber());
  ArrayRef<AffineExpr> pairs = getEqualSizes(function);
  for (size_t i = 0; i < pairs.size(); i += 2)
    builder.checkEqualSizes(pairs[i], pairs[i + 1]);
  builder.finish(table);

  rewriter.restoreInsertionPoint(afterCasts);
  func::CallOp::create(rewriter, location, checker, loose);
  for (auto [argument, passed] : llvm::zip(memrefs, loose))
    resetStrides(argument, passed, rewriter);
  rewriter.modifyOpInPlace(function,
                           [&] { function->removeAttr(equalSizesName); });
}

} // namespace tenon
