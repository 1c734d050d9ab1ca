#include "tenon/tools/run/Jit.h"

#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/reference/Reference.h"
#include "tenon/tools/run/Activity.h"
#include "tenon/tools/run/Cores.h"
#include "tenon/tools/run/LargeConstants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/Internalize.h"

#include <cstdlib>

using namespace mlir;
using llvm::Error;
using llvm::Expected;
using llvm::sys::DynamicLibrary;

namespace tenon::tools {

Expected<Runtime> Runtime::load(ArrayRef<std::string> libraries,
                                unsigned threads, bool pinThreads) {
  if (threads)
    setenv("OMP_NUM_THREADS", std::to_string(threads).c_str(), /*replace=*/1);
  Runtime runtime;
  if (pinThreads)
    runtime.cores = pinToFreeCores();
  for (const std::string &library : libraries) {
    SmallString<128> path(library);
    if (std::error_code error = llvm::sys::fs::make_absolute(path))
      return llvm::createFileError(library, error);
    runtime.paths.emplace_back(path);
  }
  for (StringRef name : runtimeLibraries)
    runtime.paths.push_back(getRuntimeLibrary(name));
  // The engine would only log a library that fails to load.
  for (const std::string &path : runtime.paths)
    if (std::string reason;
        DynamicLibrary::LoadLibraryPermanently(path.c_str(), &reason))
      return makeError("cannot load {0}", reason);
  return runtime;
}

int Runtime::getNumThreads() const {
  return reinterpret_cast<int (*)()>(
      DynamicLibrary::SearchForAddressOfSymbol("omp_get_max_threads"))();
}

static Error checkSymbolsAreDefined(const llvm::Module &module,
                                    const LargeConstants &constants) {
  // A library with this hook hands its symbols to the engine alone.
  if (DynamicLibrary::SearchForAddressOfSymbol(
          ExecutionEngine::kLibraryInitFnName))
    return Error::success();
  for (const llvm::GlobalValue &value : module.global_values())
    if (value.isDeclaration() && !value.use_empty() &&
        !value.hasExternalWeakLinkage() &&
        !value.getName().starts_with("llvm.") &&
        !constants.getBytes().contains(value.getName()) &&
        !DynamicLibrary::SearchForAddressOfSymbol(value.getName().str()))
      return makeError("the model uses '{0}', which nothing defines; name its "
                       "library with --shared-libs",
                       value.getName());
  return Error::success();
}

Expected<CompiledFunction> CompiledFunction::compile(ModuleOp lowered,
                                                     const Prototype &prototype,
                                                     const Target &target,
                                                     const Runtime &runtime,
                                                     Effort effort) {
  Activity activity("generating code");
  if (Error error = prototype.checkLowered(lowered))
    return error;

  std::unique_ptr<llvm::TargetMachine> machine =
      target.createMachine(/*forJit=*/true);
  auto optimize = makeOptimizingTransformer(3, 0, machine.get());
  std::string failure;
  LargeConstants constants;
  auto build = [&](Operation *, llvm::LLVMContext &context) {
    std::unique_ptr<llvm::Module> module;
    Error error =
        constants.translate(target, lowered, context).moveInto(module);
    failure = toString(std::move(error));
    return module;
  };
  auto transform = [&](llvm::Module *module) -> Error {
    // Only the engine's wrapper is called, so the other functions can go.
    llvm::internalizeModule(*module, [&](const llvm::GlobalValue &value) {
      return value.getName() == "_mlir_" + prototype.name;
    });
    if (effort == Reference)
      distrustPromises(*module);
    else if (Error error = optimize(module))
      return error;
    return checkSymbolsAreDefined(*module, constants);
  };
  // The engine aborts if its transformer fails.
  auto transformOrRecord = [&](llvm::Module *module) {
    failure = toString(transform(module));
    return Error::success();
  };

  SmallVector<StringRef> paths(runtime.paths.begin(), runtime.paths.end());
  ExecutionEngineOptions options;
  options.llvmModuleBuilder = build;
  options.transformer = transformOrRecord;
  options.sharedLibPaths = paths;
  options.enablePerfNotificationListener = false;
  auto engine = ExecutionEngine::create(lowered, options, std::move(machine));
  if (!failure.empty()) {
    llvm::consumeError(engine.takeError());
    return llvm::createStringError(failure);
  }
  if (!engine)
    return engine.takeError();
  (*engine)->registerSymbols([&](llvm::orc::MangleAndInterner mangle) {
    llvm::orc::SymbolMap symbols;
    for (const auto &[name, bytes] : constants.getBytes())
      symbols[mangle(name)] = {llvm::orc::ExecutorAddr::fromPtr(bytes.data()),
                               llvm::JITSymbolFlags::Exported};
    return symbols;
  });
  auto entry = (*engine)->lookupPacked(prototype.name);
  if (!entry)
    return entry.takeError();
  (*engine)->initialize();
  return CompiledFunction{prototype, std::move(*engine), *entry};
}

} // namespace tenon::tools
