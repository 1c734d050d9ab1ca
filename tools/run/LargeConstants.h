// Keeps a model's weights out of LLVM, which copies a constant at each step:
// into its IR, into a section, into an object, and into the memory that runs.

#ifndef TENON_TOOLS_RUN_LARGECONSTANTS_H
#define TENON_TOOLS_RUN_LARGECONSTANTS_H

#include "tenon/tools/run/Target.h"
#include "llvm/ADT/StringMap.h"

namespace llvm {
class raw_fd_ostream;
} // namespace llvm

namespace tenon::tools {

/// The large resources of a module. Their bytes stay in the MLIR context.
class LargeConstants {
public:
  /// As `Target::translate`, but the result only declares the large constants.
  llvm::Expected<std::unique_ptr<llvm::Module>>
  translate(const Target &target, mlir::ModuleOp lowered,
            llvm::LLVMContext &context);

  /// By symbol. Each is aligned as its global asks.
  const llvm::StringMap<llvm::ArrayRef<char>> &getBytes() const {
    return bytes;
  }

  /// Gives them to LLVM after all, for a file of text.
  void define(llvm::Module &module) const;

  /// Defines them as zeros, which take LLVM no memory.
  void reserve(llvm::Module &module) const;
  /// Writes over those zeros in `file`, the object that `module` gave, which
  /// is at `path`.
  llvm::Error fill(const llvm::Module &module, llvm::StringRef path,
                   llvm::raw_fd_ostream &file) const;

private:
  llvm::StringMap<llvm::ArrayRef<char>> bytes;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_LARGECONSTANTS_H
