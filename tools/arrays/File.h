// Reads and writes whole files.

#ifndef TENON_TOOLS_ARRAYS_FILE_H
#define TENON_TOOLS_ARRAYS_FILE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tenon::tools {

/// `-` is standard input. The file is copied and not mapped, since a mapping
/// faults once another program writes the file again.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readFile(llvm::StringRef path);

/// Replaces the file at `path` only once all of it is written.
llvm::Error writeFile(llvm::StringRef path,
                      llvm::function_ref<void(llvm::raw_ostream &)> write);

/// Fails if no file could be made at `path`, or it is one of `inputs`.
llvm::Error checkOutputPath(llvm::StringRef path,
                            llvm::ArrayRef<std::string> inputs);

} // namespace tenon::tools

#endif // TENON_TOOLS_ARRAYS_FILE_H
