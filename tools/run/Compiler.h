// Takes a model from its file to the LLVM dialect.

#ifndef TENON_TOOLS_RUN_COMPILER_H
#define TENON_TOOLS_RUN_COMPILER_H

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/SourceMgr.h"

namespace tenon::tools {

/// Owns the context, and prints its diagnostics.
class Compiler {
public:
  Compiler();

  /// Adds the dialects and ops of a plugin for `mlir-opt`.
  llvm::Error loadPlugin(const std::string &path);

  /// From now on, prints the reason for each rewrite that is refused.
  llvm::Error enableRemarks();

  /// Reads text or bytecode, leaving out any transform script in it.
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>>
  loadModel(llvm::StringRef path);

  /// Both return a sequence for `apply`, which the compiler owns.
  llvm::Expected<mlir::transform::NamedSequenceOp>
  loadScript(llvm::StringRef path, llvm::StringRef entryPoint);
  llvm::Expected<mlir::transform::NamedSequenceOp>
  getStrategy(llvm::StringRef name);

  llvm::Error apply(mlir::transform::NamedSequenceOp sequence,
                    mlir::ModuleOp model);
  llvm::Error applyStrategy(llvm::StringRef name, mlir::ModuleOp model);

private:
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> parse(llvm::StringRef path);

  mlir::MLIRContext context;
  llvm::SourceMgr quotedFiles;
  mlir::SourceMgrDiagnosticHandler diagnostics;
  mlir::OwningOpRef<mlir::ModuleOp> strategies, script;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_COMPILER_H
