// Writes compiled code to files.

#ifndef TENON_TOOLS_RUN_EMIT_H
#define TENON_TOOLS_RUN_EMIT_H

#include "tenon/tools/run/Prototype.h"
#include "tenon/tools/run/Target.h"

namespace tenon::tools {

/// A file that `--emit` asks for.
struct Artifact {
  enum Kind { TransformedIR, LLVMIR, Assembly, Object, SharedLibrary };

  /// The extension gives the kind.
  static llvm::Expected<Artifact> get(llvm::StringRef path,
                                      const Target &target);

  /// Empty for the kinds that get no C header.
  std::string getHeaderPath() const;

  /// Writes any kind but `TransformedIR`. The C interfaces of `functions` are
  /// all that it exports. A shared library is linked with `libraries`.
  llvm::Error emit(mlir::ModuleOp lowered, llvm::ArrayRef<Prototype> functions,
                   const Target &target,
                   llvm::ArrayRef<std::string> libraries) const;

  Kind kind;
  std::string path;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_EMIT_H
