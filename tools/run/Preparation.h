// The first half of a job: whatever can be refused before compiling.

#ifndef TENON_TOOLS_RUN_PREPARATION_H
#define TENON_TOOLS_RUN_PREPARATION_H

#include "tenon/tools/run/Emit.h"
#include "tenon/tools/run/Job.h"

namespace tenon::tools {

class Preparation {
public:
  explicit Preparation(const Job &job);

  /// Reads the files, makes the inputs and loads the libraries.
  llvm::Error prepare();
  Job::Loaded handOver();

protected:
  const Job &job;
  /// `--profile` alone runs only a copy of the model, with clocks in it.
  const bool runsAsIs, runs;
  Target target, emittedTarget;
  Report report;

  llvm::SmallVector<std::string> read, libraries;
  /// What `--emit` asks for: the transformed IR, and what needs the lowering.
  llvm::SmallVector<std::string> irPaths;
  llvm::SmallVector<Artifact> artifacts;
  Compiler compiler;
  mlir::OwningOpRef<mlir::ModuleOp> model;
  llvm::SmallVector<mlir::FunctionOpInterface> functions;
  llvm::SmallVector<Prototype, 0> exported;
  llvm::SmallVector<mlir::transform::NamedSequenceOp> sequences;

  Prototype prototype;
  llvm::SmallVector<std::string> outputNames;
  Runtime runtime;
  std::vector<Array> inputs;

private:
  llvm::Error readTarget();
  llvm::Error checkPaths();
  llvm::Error load();
  llvm::Error chooseEmittedTarget();
  llvm::Error makeInputs();
  llvm::Error checkShapes();
  llvm::Error loadRuntime();
};

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_PREPARATION_H
