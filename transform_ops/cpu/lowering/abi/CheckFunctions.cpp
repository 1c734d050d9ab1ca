#include "tenon/transform_ops/cpu/lowering/abi/CheckFunctions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using arith::CmpIPredicate;

namespace tenon {

constexpr StringLiteral printName = "dprintf";
constexpr StringLiteral abortName = "abort";
constexpr int standardError = 2;

static SmallVector<std::pair<StringRef, LLVM::LLVMFunctionType>>
listLibraryFunctions(MLIRContext *context) {
  Type i32 = IntegerType::get(context, 32);
  return {{printName, LLVM::LLVMFunctionType::get(
                          i32, {i32, LLVM::LLVMPointerType::get(context)},
                          /*isVarArg=*/true)},
          {abortName,
           LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(context), {})}};
}

static bool isDeclaredAs(Operation *symbol, LLVM::LLVMFunctionType type) {
  if (auto function = dyn_cast<LLVM::LLVMFuncOp>(symbol))
    return function.isExternal() && function.getFunctionType() == type;
  auto function = dyn_cast<func::FuncOp>(symbol);
  return function && function.isExternal() && !type.isVarArg() &&
         !function.getNumArguments() && !function.getNumResults();
}

std::optional<Refusal> CheckFunctions::findClash() const {
  for (auto [name, type] : listLibraryFunctions(table.getOp()->getContext()))
    if (Operation *taken = table.lookup(name);
        taken && !isDeclaredAs(taken, type))
      return refuse("the check calls C's '{0}', but that name is taken", name)
          .note(taken, "by this");
  return std::nullopt;
}

Value CheckFunctions::getString(ImplicitLocOpBuilder &builder,
                                const Twine &text) {
  std::string bytes = text.str() + '\0';
  LLVM::GlobalOp &global = strings[bytes];
  if (!global) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(&table.getOp()->getRegion(0).front());
    global = LLVM::GlobalOp::create(
        builder, LLVM::LLVMArrayType::get(builder.getI8Type(), bytes.size()),
        /*isConstant=*/true, LLVM::Linkage::Private,
        "tenon.text" + std::to_string(strings.size()),
        builder.getStringAttr(bytes));
    table.insert(global);
  }
  return LLVM::AddressOfOp::create(builder, global);
}

Value CheckFunctions::getFormat(ImplicitLocOpBuilder &builder,
                                const Twine &field, const Twine &relation) {
  return getString(builder, "error: %s" + field + " is %lld, but must be " +
                                relation + "%lld\n");
}

func::FuncOp CheckFunctions::addFunction(ImplicitLocOpBuilder &builder,
                                         StringRef name, TypeRange inputs) {
  builder.setInsertionPointToEnd(&table.getOp()->getRegion(0).front());
  auto function =
      func::FuncOp::create(builder, name, builder.getFunctionType(inputs, {}));
  function.setPrivate();
  function->setAttr("llvm.linkage", builder.getAttr<LLVM::LinkageAttr>(
                                        LLVM::Linkage::Internal));
  if (!mayInline)
    function->setAttr("passthrough", builder.getStrArrayAttr({"noinline"}));
  table.insert(function);
  builder.setInsertionPointToEnd(function.addEntryBlock());
  return function;
}

/// Builds `stop` on a branch that never returns, and goes on in the other.
static void stopIf(ImplicitLocOpBuilder &builder, Value isWrong,
                   function_ref<void()> stop) {
  Block *current = builder.getInsertionBlock();
  Block *stopped =
      builder.createBlock(current->getParent(), current->getParent()->end());
  stop();
  LLVM::UnreachableOp::create(builder);
  Block *next =
      builder.createBlock(current->getParent(), current->getParent()->end());
  builder.setInsertionPointToEnd(current);
  cf::CondBranchOp::create(builder, isWrong, stopped, next);
  builder.setInsertionPointToEnd(next);
}

func::FuncOp CheckFunctions::getExpect(ImplicitLocOpBuilder builder) {
  if (expect)
    return expect;
  builder.setInsertionPointToEnd(&table.getOp()->getRegion(0).front());
  for (auto [name, type] : listLibraryFunctions(builder.getContext()))
    if (!table.lookup(name))
      table.insert(LLVM::LLVMFuncOp::create(builder, name, type));

  Type index = builder.getIndexType();
  Type text = builder.getType<LLVM::LLVMPointerType>();
  expect = addFunction(builder, "tenon.expect", {index, index, text, text});
  ValueRange given = expect.getArguments();
  Value differ =
      arith::CmpIOp::create(builder, CmpIPredicate::ne, given[0], given[1]);
  stopIf(builder, differ, [&] {
    SmallVector<Value> printed = {
        arith::ConstantIntOp::create(builder, standardError, 32), given[2],
        given[3]};
    for (Value number : given.take_front(2))
      printed.push_back(
          arith::IndexCastOp::create(builder, builder.getI64Type(), number));
    LLVM::CallOp::create(builder, table.lookup<LLVM::LLVMFuncOp>(printName),
                         printed);
    if (auto declared = table.lookup<func::FuncOp>(abortName))
      func::CallOp::create(builder, declared, ValueRange());
    else
      LLVM::CallOp::create(builder, table.lookup<LLVM::LLVMFuncOp>(abortName),
                           ValueRange());
  });
  func::ReturnOp::create(builder);
  return expect;
}

/// A type that fixes nothing, so that no field of the descriptor is folded.
static MemRefType loosen(MemRefType type) {
  SmallVector<int64_t> unknown(type.getRank(), ShapedType::kDynamic);
  return MemRefType::get(
      unknown, type.getElementType(),
      StridedLayoutAttr::get(type.getContext(), ShapedType::kDynamic, unknown),
      type.getMemorySpace());
}

func::FuncOp CheckFunctions::getChecker(ImplicitLocOpBuilder builder,
                                        MemRefType type) {
  func::FuncOp &checker = checkers[type];
  if (checker)
    return checker;
  func::FuncOp stop = getExpect(builder);
  checker =
      addFunction(builder, "tenon.check" + std::to_string(checkers.size()),
                  {loosen(type), builder.getType<LLVM::LLVMPointerType>()});
  auto fields =
      memref::ExtractStridedMetadataOp::create(builder, checker.getArgument(0));
  ValueRange sizes = fields.getSizes();

  auto constant = [&](int64_t number) -> Value {
    return arith::ConstantIndexOp::create(builder, number);
  };
  // A null `condition` is true.
  auto andIf = [&](Value condition, CmpIPredicate predicate, Value left,
                   Value right) -> Value {
    Value holds = arith::CmpIOp::create(builder, predicate, left, right);
    return condition ? arith::AndIOp::create(builder, condition, holds) : holds;
  };
  auto refuseIf = [&](Value matters, const Twine &field, Value got,
                      CmpIPredicate predicate, Value wanted) {
    stopIf(builder, andIf(matters, predicate, got, wanted), [&] {
      Value format = getFormat(
          builder, field, predicate == CmpIPredicate::slt ? "at least " : "");
      func::CallOp::create(
          builder, stop,
          ValueRange{got, wanted, format, checker.getArgument(1)});
    });
  };

  Value hasElements;
  for (auto [dim, size] : llvm::enumerate(sizes)) {
    bool isFree = type.isDynamicDim(dim);
    refuseIf(nullptr, ".sizes[" + Twine(dim) + "]", size,
             isFree ? CmpIPredicate::slt : CmpIPredicate::ne,
             constant(isFree ? 0 : type.getDimSize(dim)));
    hasElements = andIf(hasElements, CmpIPredicate::ne, size, constant(0));
  }
  auto [strides, offset] = type.getStridesAndOffset();
  if (ShapedType::isStatic(offset))
    refuseIf(hasElements, ".offset", fields.getOffset(), CmpIPredicate::ne,
             constant(offset));
  Value stride;
  for (int64_t dim = type.getRank(); dim--;) {
    if (ShapedType::isStatic(strides[dim]))
      stride = constant(strides[dim]);
    else if (type.getLayout().isIdentity())
      stride = arith::MulIOp::create(builder, stride, sizes[dim + 1]);
    else
      continue;
    // A stride that is never multiplied by more than zero may be anything.
    refuseIf(andIf(hasElements, CmpIPredicate::ne, sizes[dim], constant(1)),
             ".strides[" + Twine(dim) + "]", fields.getStrides()[dim],
             CmpIPredicate::ne, stride);
  }
  func::ReturnOp::create(builder);
  return checker;
}

void CheckFunctions::checkDescriptor(ImplicitLocOpBuilder &builder,
                                     Value memref, const Twine &subject) {
  auto type = cast<MemRefType>(memref.getType());
  func::FuncOp checker = getChecker(builder, type);
  auto loose = memref::CastOp::create(builder, loosen(type), memref);
  func::CallOp::create(builder, checker,
                       ValueRange{loose, getString(builder, subject)});
}

void CheckFunctions::checkEqual(ImplicitLocOpBuilder &builder, Value got,
                                Value wanted, const Twine &subject,
                                const Twine &relation) {
  func::FuncOp callee = getExpect(builder);
  func::CallOp::create(builder, callee,
                       ValueRange{got, wanted, getFormat(builder, "", relation),
                                  getString(builder, subject)});
}

} // namespace tenon
