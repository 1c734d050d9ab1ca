#include "tenon/tools/run/Loadable.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "tenon/capi/runtime/Format.h"
#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/run/HostThreads.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/IPO/Internalize.h"

#include <cstddef>

using namespace llvm;

namespace tenon::tools {

using runtime::Contents;
using runtime::Hooks;

static_assert(int(Port::Scalar) == TenonScalar &&
              int(Port::Tensor) == TenonTensor &&
              int(Port::MemRef) == TenonMemRef &&
              mlir::ShapedType::kDynamic == INT64_MIN);

static constexpr size_t failHook =
    offsetof(Contents, hooks) + offsetof(Hooks, fail);
static constexpr size_t regionHook =
    offsetof(Contents, hooks) + offsetof(Hooks, runRegion);
static constexpr size_t barrierHook =
    offsetof(Contents, hooks) + offsetof(Hooks, waitForTeam);

/// `{0}` is the contents, and `{1}` the offset of the hook.
static constexpr char regionSource[] = R"llvm(
@{0} = external global i8
@place = private constant {{ [4 x i32], ptr } {{ [4 x i32] [i32 0, i32 2, i32 0, i32 22], ptr @unknown }
@unknown = private constant [23 x i8] c";unknown;unknown;0;0;;\00"
declare i32 @__kmpc_global_thread_num(ptr)
declare void @__kmpc_push_num_threads(ptr, i32, i32)
declare void @__kmpc_fork_call(ptr, i32, ptr, ...)

define void @tenon.run_region(ptr %body, ptr %captures, i1 %isShared) {{
  %hook = load ptr, ptr getelementptr (i8, ptr @{0}, i64 {1})
  %start = select i1 %isShared, ptr @tenon.start_team, ptr @tenon.start_alone
  call void %hook(ptr %start, ptr %body, ptr %captures)
  ret void
}

define internal void @tenon.start_alone(ptr %body, ptr %captures, i32) {{
  call void @tenon.start_team(ptr %body, ptr %captures, i32 1)
  ret void
}

define internal void @tenon.start_team(ptr %body, ptr %captures, i32 %size) {{
  %isGiven = icmp ne i32 %size, 0
  br i1 %isGiven, label %limit, label %start
limit:
  %thread = call i32 @__kmpc_global_thread_num(ptr @place)
  call void @__kmpc_push_num_threads(ptr @place, i32 %thread, i32 %size)
  br label %start
start:
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr @place, i32 1, ptr %body, ptr %captures)
  ret void
}
)llvm";

static constexpr char barrierSource[] = R"llvm(
@{0} = external global i8
declare i32 @omp_get_num_threads()

define void @GOMP_barrier() {{
  %size = call i32 @omp_get_num_threads()
  %hook = load ptr, ptr getelementptr (i8, ptr @{0}, i64 {1})
  call void %hook(i32 %size)
  ret void
}
)llvm";

void protectTensorArguments(mlir::FunctionOpInterface function) {
  for (auto [i, type] : enumerate(function.getArgumentTypes()))
    if (isa<mlir::TensorType>(type))
      function.setArgAttr(
          i, mlir::bufferization::BufferizationDialect::kWritableAttrName,
          mlir::BoolAttr::get(function.getContext(), false));
}

/// The most that any `memref.assume_alignment` or `llvm.align` promises, as an
/// argument may reach each of them.
static uint64_t findAssumedAlignment(Module &module) {
  uint64_t most = 1;
  for (Function &function : module) {
    for (Argument &argument : function.args())
      if (argument.getType()->isPointerTy())
        most = std::max(most, argument.getParamAlign().valueOrOne().value());
    for (Instruction &instruction : instructions(function))
      if (auto *assume = dyn_cast<AssumeInst>(&instruction))
        if (auto bundle = assume->getOperandBundle("align"))
          if (auto *bytes = dyn_cast<ConstantInt>(bundle->Inputs[1]))
            most = std::max(most, bytes->getZExtValue());
  }
  return most;
}

static Function *buildEntry(Function &callee, size_t numResults) {
  IRBuilder<> builder(callee.getContext());
  Type *pointer = builder.getPtrTy();
  Function *entry = Function::Create(
      FunctionType::get(builder.getVoidTy(), {pointer, pointer}, false),
      Function::InternalLinkage, "tenon.entry", callee.getParent());
  for (StringRef name : {"target-cpu", "target-features", "probe-stack"})
    if (callee.hasFnAttribute(name))
      entry->addFnAttr(callee.getFnAttribute(name));
  builder.SetInsertPoint(BasicBlock::Create(callee.getContext(), "", entry));

  constexpr Align word = Align::Constant<8>();
  Value *row = entry->getArg(0);
  auto takePlace = [&](Type *type) {
    uint64_t bytes =
        alignTo(callee.getDataLayout().getTypeStoreSize(type), word);
    return std::exchange(row,
                         builder.CreatePtrAdd(row, builder.getInt64(bytes)));
  };
  // LLVM leaves open what memory holds beside an integer of under 8 bits.
  auto widen = [&](Type *type) -> Type * {
    return type->isIntegerTy() && type->getIntegerBitWidth() < 8
               ? builder.getInt8Ty()
               : type;
  };
  SmallVector<Value *> arguments;
  for (Type *type : callee.getFunctionType()->params())
    arguments.push_back(builder.CreateTrunc(
        builder.CreateAlignedLoad(widen(type), takePlace(type), word), type));
  CallInst *call = builder.CreateCall(&callee, arguments);
  call->setCallingConv(callee.getCallingConv());
  row = entry->getArg(1);
  for (unsigned i = 0; i < numResults; ++i) {
    Value *result =
        numResults == 1 ? call : builder.CreateExtractValue(call, i);
    Type *type = result->getType();
    builder.CreateAlignedStore(builder.CreateZExt(result, widen(type)),
                               takePlace(type), word);
  }
  builder.CreateRetVoid();
  return entry;
}

namespace {

/// Builds the structs of Format.h as constants.
struct Describer {
  Constant *number(int64_t value) const {
    return ConstantInt::getSigned(Type::getInt64Ty(context), value);
  }
  Constant *record(ArrayRef<Constant *> fields) const {
    return ConstantStruct::getAnon(context, fields);
  }
  Constant *pointTo(Constant *value) const {
    return new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                              GlobalValue::PrivateLinkage, value, "tenon.data");
  }
  Constant *text(StringRef value) const {
    return pointTo(ConstantDataArray::getString(context, value));
  }
  Constant *list(ArrayRef<int64_t> values) const {
    return pointTo(ConstantDataArray::get(context, values));
  }
  Constant *list(ArrayRef<Port> ports) const {
    SmallVector<Constant *> records;
    for (const Port &port : ports)
      records.push_back(record(
          {number(port.kind), text(port.type.element.str()),
           number(port.type.element.getSize()), number(port.type.shape.size()),
           list(port.type.shape), list(port.strides), number(port.offset)}));
    return pointTo(record(records));
  }

  Module &module;
  LLVMContext &context = module.getContext();
};

} // namespace

/// An entry check calls `dprintf` and then `abort`, and an assertion `puts`.
static void hookFailures(Module &module, GlobalVariable *contents) {
  Function *abort = module.getFunction("abort");
  if (!abort)
    return;
  for (User *user : abort->users()) {
    auto *stop = dyn_cast<CallInst>(user);
    if (!stop)
      continue;
    IRBuilder<> builder(stop);
    auto *print = dyn_cast_or_null<CallInst>(stop->getPrevNode());
    StringRef printer = print ? print->getCalledOperand()->getName() : "";
    SmallVector<Value *> message;
    if (printer == "dprintf")
      append_range(message, drop_begin(print->args()));
    else if (printer == "puts")
      message = {builder.CreateGlobalString("assertion failed: %s"),
                 print->getArgOperand(0)};
    if (message.empty())
      message = {builder.CreateGlobalString("aborted")};
    else
      print->eraseFromParent();
    Type *pointer = builder.getPtrTy();
    Value *hook = builder.CreateLoad(
        pointer, builder.CreatePtrAdd(contents, builder.getInt64(failHook)));
    builder.CreateCall(
        FunctionType::get(builder.getVoidTy(), pointer, /*isVarArg=*/true),
        hook, message);
  }
}

Error describeFunctions(Module &module, ArrayRef<Prototype> functions,
                        ArrayRef<StringRef> profileWriters) {
  if (module.getNamedValue(runtime::contentsSymbol))
    return makeError("the name @{0} is Tenon's own", runtime::contentsSymbol);
  Describer make{module};
  Constant *alignment = make.number(findAssumedAlignment(module));
  SmallVector<Constant *> records;
  for (const Prototype &function : functions)
    records.push_back(make.record(
        {make.text(function.name), make.number(function.arguments.size()),
         make.list(function.arguments), make.number(function.results.size()),
         make.list(function.results),
         buildEntry(*module.getFunction(function.name),
                    function.results.size()),
         alignment}));
  SmallVector<Constant *> writers;
  for (StringRef name : profileWriters)
    writers.push_back(module.getFunction(name));
  Constant *unset = ConstantAggregateZero::get(
      llvm::ArrayType::get(Type::getInt8Ty(make.context), sizeof(Hooks)));
  Constant *value = make.record(
      {make.number(runtime::formatVersion), unset,
       make.number(functions.size()), make.pointTo(make.record(records)),
       make.number(writers.size()), make.pointTo(make.record(writers))});
  auto *contents =
      new GlobalVariable(module, value->getType(),
                         /*isConstant=*/false, GlobalValue::ExternalLinkage,
                         value, runtime::contentsSymbol);
  hookFailures(module, contents);
  internalizeModule(
      module, [&](const GlobalValue &global) { return &global == contents; });
  return Error::success();
}

Error hookThreads(Module &module) {
  auto define = [&](const char *source, size_t hook) {
    return defineFrom(formatv(source, runtime::contentsSymbol, hook).str(),
                      module);
  };
  redirectRegions(module, "tenon.run_region");
  if (Error error = define(regionSource, regionHook))
    return error;
  if (Error error = useHostThreads(module))
    return error;
  return define(barrierSource, barrierHook);
}

} // namespace tenon::tools
