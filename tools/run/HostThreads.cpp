#include "tenon/tools/run/HostThreads.h"

#include "tenon/tools/arrays/Error.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace llvm;

namespace tenon::tools {

static constexpr StringLiteral forkNames[] = {"__kmpc_fork_call",
                                              "__kmpc_fork_call_if"};
static constexpr StringLiteral loopStartName = "__kmpc_for_static_init_8u";

static constexpr StringLiteral adapters = R"llvm(
declare void @GOMP_parallel(ptr, ptr, i32, i32)
declare void @GOMP_barrier()
declare void @GOMP_atomic_start()
declare void @GOMP_atomic_end()
declare i32 @omp_get_thread_num()
declare i32 @omp_get_num_threads()

@tenon.next_team_size = internal thread_local global i32 0

define void @__kmpc_push_num_threads(ptr, i32, i32 %size) {
  store i32 %size, ptr @tenon.next_team_size
  ret void
}

define void @tenon.fork(ptr %body, ptr %captures, i1 %isShared) {
  %region = alloca [2 x ptr]
  %second = getelementptr ptr, ptr %region, i64 1
  store ptr %body, ptr %region
  store ptr %captures, ptr %second
  %asked = load i32, ptr @tenon.next_team_size
  %size = select i1 %isShared, i32 %asked, i32 1
  store i32 0, ptr @tenon.next_team_size
  call void @GOMP_parallel(ptr @tenon.member, ptr %region, i32 %size, i32 0)
  ret void
}

define internal void @tenon.member(ptr %region) {
  %thread = alloca i32
  store i32 0, ptr %thread
  %second = getelementptr ptr, ptr %region, i64 1
  %body = load ptr, ptr %region
  %captures = load ptr, ptr %second
  call void %body(ptr %thread, ptr %thread, ptr %captures)
  ret void
}

; The code only hands this number back to the functions here.
define i32 @__kmpc_global_thread_num(ptr) {
  ret i32 0
}

; Narrows the bounds, which are inclusive, to the thread's even share.
define void @__kmpc_for_static_init_8u(ptr, i32, i32, ptr %isLast, ptr %lower,
                                       ptr %upper, ptr, i64, i64) {
  %thread32 = call i32 @omp_get_thread_num()
  %threads32 = call i32 @omp_get_num_threads()
  %thread = zext i32 %thread32 to i64
  %threads = zext i32 %threads32 to i64
  %first = load i64, ptr %lower
  %last = load i64, ptr %upper
  %span = sub i64 %last, %first
  %total = add i64 %span, 1
  %share = udiv i64 %total, %threads
  %spare = urem i64 %total, %threads
  %hasSpare = icmp ult i64 %thread, %spare
  %ownSpare = zext i1 %hasSpare to i64
  %count = add i64 %share, %ownSpare
  %sharesBefore = mul i64 %share, %thread
  %sparesBefore = select i1 %hasSpare, i64 %thread, i64 %spare
  %before = add i64 %sharesBefore, %sparesBefore
  %ownFirst = add i64 %first, %before
  %ownEnd = add i64 %ownFirst, %count
  %ownLast = sub i64 %ownEnd, 1
  store i64 %ownFirst, ptr %lower
  store i64 %ownLast, ptr %upper
  %hasWork = icmp ne i64 %count, 0
  %reachesEnd = icmp eq i64 %ownLast, %last
  %hasLast = and i1 %hasWork, %reachesEnd
  %flag = zext i1 %hasLast to i32
  store i32 %flag, ptr %isLast
  ret void
}

define void @__kmpc_for_static_fini(ptr, i32) {
  ret void
}

define void @__kmpc_barrier(ptr, i32) {
  call void @GOMP_barrier()
  ret void
}

; The answer 1 has each thread add its own part, here under a lock.
define i32 @__kmpc_reduce(ptr, i32, i32, i64, ptr, ptr, ptr) {
  call void @GOMP_atomic_start()
  ret i32 1
}

define i32 @__kmpc_reduce_nowait(ptr, i32, i32, i64, ptr, ptr, ptr) {
  call void @GOMP_atomic_start()
  ret i32 1
}

define void @__kmpc_end_reduce(ptr, i32, ptr) {
  call void @GOMP_atomic_end()
  call void @GOMP_barrier()
  ret void
}

define void @__kmpc_end_reduce_nowait(ptr, i32, ptr) {
  call void @GOMP_atomic_end()
  ret void
}
)llvm";

static constexpr std::pair<StringLiteral, StringLiteral> commonVersions[] = {
    {"GOMP_parallel", "GOMP_4.0"},     {"GOMP_barrier", "GOMP_1.0"},
    {"GOMP_atomic_start", "GOMP_1.0"}, {"GOMP_atomic_end", "GOMP_1.0"},
    {"omp_get_thread_num", "OMP_1.0"}, {"omp_get_num_threads", "OMP_1.0"}};

static bool isCalled(const Function *function) {
  return function && function->isDeclaration() && !function->use_empty();
}

static bool canAdapt(const Function &function) {
  StringRef name = function.getName();
  if (name == loopStartName)
    return all_of(function.users(), [](const User *call) {
      constexpr uint64_t staticWithNoChunks = 34;
      auto *schedule = dyn_cast<ConstantInt>(call->getOperand(2));
      return schedule && schedule->equalsInt(staticWithNoChunks);
    });
  return is_contained(forkNames, name) ||
         adapters.contains(("@" + name + "(").str()) ||
         !(name.starts_with("__kmpc_") || name.starts_with("omp_"));
}

void redirectRegions(Module &module, StringRef replacement) {
  for (StringRef name : forkNames) {
    Function *fork = module.getFunction(name);
    if (!fork)
      continue;
    for (User *user : make_early_inc_range(fork->users())) {
      // MLIR passes the place, a count, the body, any `if` clause, and at most
      // one struct.
      auto *call = cast<CallInst>(user);
      IRBuilder<> builder(call);
      PointerType *pointer = builder.getPtrTy();
      bool hasCondition = name == forkNames[1];
      unsigned last = 3 + hasCondition;
      builder.CreateCall(
          module.getOrInsertFunction(replacement, builder.getVoidTy(), pointer,
                                     pointer, builder.getInt1Ty()),
          {call->getArgOperand(2),
           call->arg_size() > last ? call->getArgOperand(last)
                                   : ConstantPointerNull::get(pointer),
           hasCondition ? builder.CreateIsNotNull(call->getArgOperand(3))
                        : builder.getTrue()});
      call->eraseFromParent();
    }
  }
}

Error defineFrom(StringRef source, Module &module) {
  SMDiagnostic problem;
  std::unique_ptr<Module> definitions =
      parseAssemblyString(source, problem, module.getContext());
  if (!definitions)
    return makeError("cannot read Tenon's own code: {0}", problem.getMessage());
  definitions->setDataLayout(module.getDataLayout());
  definitions->setTargetTriple(module.getTargetTriple());
  auto hide = [](Module &linked, const StringSet<> &added) {
    internalizeModule(linked, [&](const GlobalValue &value) {
      return !added.contains(value.getName());
    });
  };
  if (Linker::linkModules(module, std::move(definitions),
                          Linker::LinkOnlyNeeded, hide))
    return makeError("cannot link Tenon's own code into the model");
  return Error::success();
}

Error useHostThreads(Module &module) {
  if (none_of(
          forkNames,
          [&](StringRef name) { return isCalled(module.getFunction(name)); }) ||
      any_of(module, [](const Function &function) {
        return isCalled(&function) && !canAdapt(function);
      }))
    return Error::success();
  redirectRegions(module, "tenon.fork");
  return defineFrom(adapters, module);
}

void askForCommonVersions(Module &module) {
  if (!isCalled(module.getFunction("GOMP_parallel")))
    return;
  for (auto [name, version] : commonVersions)
    if (isCalled(module.getFunction(name)))
      module.appendModuleInlineAsm(
          formatv(".symver {0}, {0}@{1}", name, version).str());
}

} // namespace tenon::tools
