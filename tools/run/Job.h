// One invocation of tenon-run, from the model's file to the report.

#ifndef TENON_TOOLS_RUN_JOB_H
#define TENON_TOOLS_RUN_JOB_H

#include "tenon/tools/run/Compiler.h"
#include "tenon/tools/run/Jit.h"
#include "tenon/tools/run/Report.h"
#include "tenon/transform_ops/layout/weights/BindWeights.h"

namespace tenon::tools {

/// The command line; `tenon-run --help` describes it.
struct Job {
  /// A failed check is in the report, and is not an error.
  llvm::Expected<Report> run() const;

  /// What a job has read and made before it compiles.
  struct Loaded {
    Compiler &compiler;
    mlir::OwningOpRef<mlir::ModuleOp> model;
    /// One for each step.
    llvm::ArrayRef<mlir::transform::NamedSequenceOp> sequences;
    const Prototype &prototype;
    std::vector<Array> inputs;
    const Target &target;
    const Runtime &runtime;
    llvm::ArrayRef<std::string> readFiles;
    const Report &report;
  };
  /// Goes that far, and leaves the rest to `use`.
  llvm::Error load(llvm::function_ref<llvm::Error(Loaded)> use) const;

  /// A shipped strategy, or a sequence in a script file.
  struct Step {
    std::string sequence;
    std::optional<std::string> script;
  };

  std::string model, function, targetTriple, targetCpu;
  std::vector<Step> steps;
  BindWeights::Options weights;
  std::vector<std::string> inputs, outputs, emitted, sharedLibraries;
  std::vector<std::string> plugins;
  /// The folder for `--trace`, if there is one.
  std::string trace;
  uint64_t seed;
  unsigned threads;
  bool check, bisect, bench, profile, remarks;
  Tolerance tolerance;
  double benchSeconds;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_JOB_H
