// mlir-opt with Tenon's ops and strategies.

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/Dialect/Transform/Transforms/TransformInterpreterUtils.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "tenon/interfaces/Advice.h"
#include "tenon/tools/Tool.h"
#include "tenon/transform_ops/Strategies.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/ToolOutputFile.h"
#include "llvm/Support/WithColor.h"

#include <csignal>
#include <sys/resource.h>
#include <unistd.h>

using namespace mlir;

static constexpr StringLiteral overview =
    R"(mlir-opt with Tenon's ops and strategies

  --transform-interpreter=entry-point=tenon_hoist
      Apply a shipped strategy
  --transform-preload-library=transform-library-paths=FILE --transform-interpreter
      Apply @__transform_main of a script
  --remarks-filter-missed=tenon, --remarks-filter-passed=tenon
      Say why each skipped rewrite was refused, and which were applied
  --tenon-advise[=json]
      Say which rewrites apply to each op, and why the others are refused
  --tenon-rules[=json]
      List the rules, those of plugins too

The rest is as in mlir-opt.
)";

namespace {

/// The interpreter merges its library into a script that the input holds, so a
/// script that asks for no strategy gets none, and prints as in mlir-opt.
bool isSelfContained(StringRef pipeline, Operation *input) {
  bool defines = false, declares = false;
  input->walk([&](transform::NamedSequenceOp sequence) {
    (sequence.isExternal() ? declares : defines) = true;
  });
  if (ModuleOp library =
          transform::detail::getPreloadedTransformModule(input->getContext()))
    for (auto sequence : library.getOps<transform::NamedSequenceOp>())
      declares |= sequence.isExternal();
  return defines && !declares && !pipeline.contains("entry-point=tenon_");
}

/// Waits for the interpreter to start, so that a user's own copy of a strategy
/// is already loaded and takes its place. Loading is not safe on the threads of
/// a nested pipeline, so there it happens as the whole pipeline starts.
class StrategyLoader : public PassInstrumentation {
  void runBeforePass(Pass *pass, Operation *op) override {
    if (op->getParentOp() || isLoaded)
      return;
    std::string pipeline;
    llvm::raw_string_ostream stream(pipeline);
    pass->printAsTextualPipeline(stream);
    if (!StringRef(pipeline).contains("transform-interpreter") ||
        isSelfContained(pipeline, op))
      return;
    isLoaded = true;
    // A failure is diagnosed here, and then fails the interpreter's lookup.
    (void)tenon::preloadStrategies(op->getContext(), op);
  }

  bool isLoaded = false;
};

/// Lives as long as the pipeline, whose passes read scripts and patterns.
struct ByteOrderMarkExplainer : PassInstrumentation {
  explicit ByteOrderMarkExplainer(MLIRContext *context)
      : handler(context, [](Diagnostic &diagnostic) {
          tenon::tools::explainByteOrderMark(diagnostic);
          return failure();
        }) {}

  ScopedDiagnosticHandler handler;
};

/// Ends the pipeline, so that it can advise on what a script has left.
struct AdvicePrinter : PassWrapper<AdvicePrinter, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AdvicePrinter)

  AdvicePrinter(raw_ostream &stream, tenon::Format format)
      : stream(stream), format(format) {}

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<transform::TransformDialect>();
  }
  void runOnOperation() override {
    tenon::printAdvice(stream, tenon::advise(getOperation()), format);
    markAllAnalysesPreserved();
  }

  raw_ostream &stream;
  tenon::Format format;
};

} // namespace

/// MLIR's parser, verifier and printer recurse on whatever nests. A fault just
/// past the end of the stack is thus an error in the input, and no bug.
static void reportStackOverflows() {
  static uintptr_t stackEnd;
  static struct sigaction previous;
  rlimit limit;
  getrlimit(RLIMIT_STACK, &limit);
  if (limit.rlim_cur == RLIM_INFINITY)
    return;
  stackEnd =
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - limit.rlim_cur;

  struct sigaction action = {};
  // LLVM has set up the stack on which handlers run.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  action.sa_sigaction = [](int signal, siginfo_t *fault, void *) {
    constexpr uintptr_t margin = 1 << 20;
    auto address = reinterpret_cast<uintptr_t>(fault->si_addr);
    if (address < stackEnd - margin || address > stackEnd + margin) {
      sigaction(signal, &previous, nullptr);
      raise(signal);
      return;
    }
    constexpr StringLiteral message =
        "tenon-opt: error: out of stack, since the input nests too deeply; "
        "'ulimit -s' gives more\n";
    (void)!write(STDERR_FILENO, message.data(), message.size());
    llvm::sys::RunInterruptHandlers(); // Removes the unfinished output.
    _exit(EXIT_FAILURE);
  };
  sigaction(SIGSEGV, &action, &previous);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  reportStackOverflows();
  tenon::tools::prepareCommandLine("tenon-opt");
  DialectRegistry registry;
  tenon::tools::registerEverything(registry);

  namespace cl = llvm::cl;
  cl::ValuesClass formats =
      cl::values(clEnumValN(tenon::Format::Text, "", ""),
                 clEnumValN(tenon::Format::Text, "text", "For people"),
                 clEnumValN(tenon::Format::Json, "json", "For programs"));
  cl::opt<tenon::Format> advice("tenon-advise", cl::ValueOptional, formats,
                                cl::desc("Print advice in place of the IR"));
  cl::opt<tenon::Format> rules("tenon-rules", cl::ValueOptional, formats,
                               cl::desc("List the rules, and exit"));

  auto [inputPath, outputPath] =
      registerAndParseCLIOptions(argc, argv, overview, registry);
  MlirOptMainConfig flags = MlirOptMainConfig::createFromCLOptions();
  if (flags.shouldShowDialects() || flags.shouldListPasses())
    return asMainReturnCode(
        MlirOptMain(argc, argv, inputPath, outputPath, registry));

  std::string error;
  bool listsRules = rules.getNumOccurrences();
  auto input = listsRules ? llvm::MemoryBuffer::getMemBuffer("")
                          : openInputFile(inputPath, &error);
  auto output = input ? openOutputFile(outputPath, &error) : nullptr;
  if (!output) {
    llvm::errs() << error << "\n";
    return EXIT_FAILURE;
  }
  if (llvm::Error marked =
          tenon::tools::checkByteOrderMark(inputPath, input->getBuffer())) {
    llvm::WithColor::error(llvm::errs(), "tenon-opt")
        << toString(std::move(marked)) << "\n";
    return EXIT_FAILURE;
  }

  bool advises = advice.getNumOccurrences();
  MlirOptMainConfig config = flags;
  config.setPassPipelineSetupFn([&](PassManager &manager) {
    manager.addInstrumentation(std::make_unique<StrategyLoader>());
    manager.addInstrumentation(
        std::make_unique<ByteOrderMarkExplainer>(manager.getContext()));
    LogicalResult status = flags.setupPassPipeline(manager);
    if (advises)
      manager.addPass(std::make_unique<AdvicePrinter>(output->os(), advice));
    return status;
  });
  if (listsRules) {
    MLIRContext context(registry);
    tenon::printRules(output->os(), tenon::listRules(&context), rules);
  } else if (failed(MlirOptMain(advises ? llvm::nulls() : output->os(),
                                std::move(input), registry, config))) {
    return EXIT_FAILURE;
  }
  output->keep();
  return EXIT_SUCCESS;
}
