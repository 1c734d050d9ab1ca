// What all of Tenon's tools share.

#ifndef TENON_TOOLS_TOOL_H
#define TENON_TOOLS_TOOL_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace mlir {
class Diagnostic;
class DialectRegistry;
} // namespace mlir

namespace tenon::tools {

/// Registers MLIR's dialects, extensions and passes, and Tenon's ops.
void registerEverything(mlir::DialectRegistry &registry);

/// Sets up `--version`, and moves the hundreds of options that LLVM's back ends
/// declare to `--help-hidden`. Call it before declaring the tool's options.
void prepareCommandLine(llvm::StringRef toolName);

/// Fails if the file starts with a byte order mark, which MLIR reports as an
/// unexpected character that no editor shows.
llvm::Error checkByteOrderMark(llvm::StringRef path, llvm::StringRef contents);

/// Does the same for an error at the start of a file that MLIR opened itself.
void explainByteOrderMark(mlir::Diagnostic &diagnostic);

} // namespace tenon::tools

#endif // TENON_TOOLS_TOOL_H
