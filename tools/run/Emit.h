// Writes compiled code to files.

#ifndef TENON_TOOLS_RUN_EMIT_H
#define TENON_TOOLS_RUN_EMIT_H

#include "tenon/tools/run/Prototype.h"
#include "tenon/tools/run/Target.h"

namespace tenon::tools {

/// A file that `--emit` asks for.
struct Artifact {
  /// A `Loadable` is a shared library for `tenonLoadModel`.
  enum Kind {
    TransformedIR,
    LLVMIR,
    Assembly,
    Object,
    SharedLibrary,
    Loadable
  };

  /// The extension gives the kind.
  static llvm::Expected<Artifact> get(llvm::StringRef path);

  /// Empty for the kinds that get no C header.
  std::string getHeaderPath() const;

  bool isLinked() const { return kind == SharedLibrary || kind == Loadable; }

  Kind kind;
  std::string path;
};

/// What all the artifacts of a model are made from.
struct Emission {
  /// Writes any kinds but `TransformedIR`.
  llvm::Error write(llvm::ArrayRef<Artifact> artifacts) const;

  mlir::ModuleOp lowered;
  /// Their C interfaces are all that is exported.
  llvm::ArrayRef<Prototype> functions;
  const Target &target;
  /// What a shared library is linked with.
  llvm::ArrayRef<std::string> libraries;
  /// The symbols that the model declares but doesn't define. A library may
  /// leave these to the program that loads it, and no others.
  llvm::ArrayRef<std::string> externals;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_EMIT_H
