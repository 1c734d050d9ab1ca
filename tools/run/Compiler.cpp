#include "tenon/tools/run/Compiler.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Dialect/Transform/Transforms/TransformInterpreterUtils.h"
#include "mlir/IR/Remarks.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "tenon/tools/Tool.h"
#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/arrays/File.h"
#include "tenon/tools/run/Activity.h"
#include "tenon/transform_ops/Strategies.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using llvm::Error;
using llvm::Expected;
using transform::NamedSequenceOp;

namespace tenon::tools {

static DialectRegistry getRegistry() {
  DialectRegistry registry;
  registerEverything(registry);
  registerAllToLLVMIRTranslations(registry);
  return registry;
}

/// A line that holds a weight is megabytes long, so it is not quoted.
static void printDiagnostic(const llvm::SMDiagnostic &diagnostic, void *) {
  constexpr size_t maxQuotedLength = 500;
  if (diagnostic.getLineContents().size() <= maxQuotedLength)
    return diagnostic.print(nullptr, llvm::errs());
  std::string place =
      llvm::formatv("{0}:{1}:{2}", diagnostic.getFilename(),
                    diagnostic.getLineNo(), diagnostic.getColumnNo() + 1);
  llvm::SMDiagnostic(place, diagnostic.getKind(), diagnostic.getMessage())
      .print(nullptr, llvm::errs());
}

Compiler::Compiler()
    : context(getRegistry(), MLIRContext::Threading::DISABLED),
      diagnostics(quotedFiles, &context) {
  context.printOpOnDiagnostic(false);
  quotedFiles.setDiagHandler(printDiagnostic);
  context.getDiagEngine().registerHandler([](Diagnostic &diagnostic) {
    explainByteOrderMark(diagnostic);
    return failure();
  });
}

Error Compiler::loadPlugin(const std::string &path) {
  Activity activity("loading '" + path + "'");
  Expected<DialectPlugin> plugin = DialectPlugin::load(path);
  if (!plugin)
    return withPlace("cannot load the plugin '" + path + "'",
                     plugin.takeError());
  DialectRegistry registry;
  plugin->registerDialectRegistryCallbacks(registry);
  context.appendDialectRegistry(registry);
  return Error::success();
}

Error Compiler::enableRemarks() {
  remark::RemarkCategories categories;
  categories.missed = categories.passed = "tenon";
  if (failed(remark::enableOptimizationRemarks(
          context, nullptr, std::make_unique<remark::RemarkEmittingPolicyAll>(),
          categories, /*printAsEmitRemarks=*/true)))
    return makeError("cannot enable remarks");
  return Error::success();
}

/// Weights in bytecode are used in place, and ask for an alignment that LLVM
/// doesn't give to what it reads from a pipe.
static Expected<std::unique_ptr<llvm::MemoryBuffer>>
readAligned(StringRef path) {
  auto file = readFile(path);
  if (!file)
    return file.takeError();
  if (Error error = checkByteOrderMark(path, (*file)->getBuffer()))
    return error;
  StringRef contents = (*file)->getBuffer();
  if (!isBytecode(**file) ||
      llvm::isAddrAligned(llvm::Align(64), contents.data()))
    return file;
  auto aligned = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      (*file)->getBufferSize(), (*file)->getBufferIdentifier(),
      llvm::Align(64));
  if (!aligned)
    return makeError("'{0}' does not fit in memory", path);
  llvm::copy(contents, aligned->getBufferStart());
  return aligned;
}

Expected<OwningOpRef<ModuleOp>> Compiler::parse(StringRef path) {
  Activity activity("reading '" + path + "'");
  auto file = readAligned(path);
  if (!file)
    return file.takeError();
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(*file), SMLoc());
  auto module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return makeError("'{0}' is not valid MLIR", path);
  return module;
}

Expected<OwningOpRef<ModuleOp>> Compiler::loadModel(StringRef path) {
  Expected<OwningOpRef<ModuleOp>> model = parse(path);
  if (model)
    (*model)->walk<WalkOrder::PreOrder>([](Operation *op) {
      if (!isa<transform::TransformDialect>(op->getDialect()))
        return isa<ModuleOp>(op) ? WalkResult::advance() : WalkResult::skip();
      op->dropAllUses();
      op->erase();
      return WalkResult::skip();
    });
  return model;
}

Expected<NamedSequenceOp> Compiler::loadScript(StringRef path,
                                               StringRef entryPoint) {
  if (Error error = parse(path).moveInto(script))
    return error;
  entryPoint.consume_front("@");
  NamedSequenceOp entry;
  bool usesLibrary = false;
  script->walk([&](NamedSequenceOp sequence) {
    usesLibrary |= sequence.isExternal();
    if (!entry && !sequence.isExternal() && sequence.getName() == entryPoint)
      entry = sequence;
  });
  if (!entry)
    return makeError("'{0}' defines no sequence @{1}; name another with "
                     "--entry-point",
                     path, entryPoint);
  if (entry.getNumArguments() != 1)
    return makeError("@{0} must take one argument, the module", entryPoint);
  if (usesLibrary && failed(preloadStrategies(&context, *script)))
    return makeError("cannot load the strategies");
  return entry;
}

Expected<NamedSequenceOp> Compiler::getStrategy(StringRef name) {
  if (!strategies && !(strategies = parseStrategies(&context)))
    return makeError("cannot load the strategies");
  name.consume_front("@");
  std::string known;
  for (auto strategy : strategies->getOps<NamedSequenceOp>()) {
    // The other public sequences are matchers and stages, for scripts to call.
    if (!strategy.isPublic() || strategy.getNumArguments() != 1 ||
        !strategy.getResultTypes().empty())
      continue;
    if (strategy.getName() == name)
      return strategy;
    known += strategy.getName().str() + ", ";
  }
  return makeError("there is no strategy '{0}'; choose from {1}none", name,
                   known);
}

Error Compiler::apply(NamedSequenceOp sequence, ModuleOp model) {
  std::string name = "@" + sequence.getName().str();
  Activity activity("applying " + name);
  bool isStrategy = sequence->getParentOp() == strategies.get();

  // The checks for stale handles are quadratic, but a new script needs them.
  transform::TransformOptions options;
  options.enableExpensiveChecks(!isStrategy);
  ModuleOp library =
      isStrategy ? *strategies
                 : transform::detail::getPreloadedTransformModule(&context);
  if (failed(transform::applyTransformNamedSequence(model, sequence, library,
                                                    options)))
    return makeError("{0} failed", name);
  if (failed(verify(model)))
    return makeError("{0} left invalid IR", name);
  return Error::success();
}

Error Compiler::applyStrategy(StringRef name, ModuleOp model) {
  Expected<NamedSequenceOp> strategy = getStrategy(name);
  return strategy ? apply(*strategy, model) : strategy.takeError();
}

} // namespace tenon::tools
