// A compiler in miniature that takes transform scripts as IREE does: one for
// the module, then one for each function.

#include "examples/mini_compiler/Mini.h"
#include "examples/mini_compiler/Specs.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/TransformOps/DialectExtension.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "tenon/transform_ops/Registration.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
namespace cl = llvm::cl;

namespace {

/// As in IREE from -O2, only fills and convolutions keep their names.
struct GeneralizePass : PassWrapper<GeneralizePass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(GeneralizePass)

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](linalg::LinalgOp op) {
      if (isa<linalg::FillOp, linalg::ConvolutionOpInterface>(*op))
        return;
      rewriter.setInsertionPoint(op);
      // It leaves alone an op that is generic already.
      (void)linalg::generalizeNamedOp(rewriter, op);
    });
  }
};

} // namespace

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::OptionCategory category("Options");
  cl::opt<std::string> inputPath(cl::Positional, cl::Required, cl::desc("FILE"),
                                 cl::cat(category));
  cl::opt<std::string> preprocessingPath("preprocessing-spec",
                                         cl::desc("Script for the module"),
                                         cl::cat(category));
  cl::opt<std::string> tuningPath(
      "tuning-spec", cl::desc("Script for each function"), cl::cat(category));
  cl::opt<std::string> library(
      "transform-library", cl::value_desc("FILE[@SEQUENCE]"),
      cl::desc("Script for each function, in place of the tuning spec"),
      cl::cat(category));
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, "An IREE-style host of Tenon\n");

  // As in IREE, the conversion of OpenMP and the transform dialect's PDL and
  // debug extensions are left out.
  DialectRegistry registry;
  registerAllDialects(registry);
  linalg::registerTransformDialectExtension(registry);
  registry.insert<mini::MiniDialect>();
  tenon::registerAllOps(registry);
  mini::registerTenonModels(registry);
  mini::registerTransformOps(registry);

  MLIRContext context(registry);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler diagnostics(sources, &context);
  auto program = parseSourceFile<ModuleOp>(inputPath, &context);
  if (!program)
    return EXIT_FAILURE;

  PassManager passes(&context);
  if (!preprocessingPath.empty())
    mini::addPreprocessingSpec(passes, preprocessingPath);
  passes.addPass(std::make_unique<GeneralizePass>());
  if (!library.empty()) {
    auto [path, entry] = StringRef(library).split('@');
    mini::addTransformLibrary(passes, path,
                              entry.empty() ? mini::defaultEntry : entry);
  } else if (!tuningPath.empty()) {
    mini::addTuningSpec(passes, tuningPath);
  }
  if (failed(passes.run(*program)))
    return EXIT_FAILURE;
  program->print(llvm::outs());
}
