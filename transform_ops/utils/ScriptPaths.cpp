#include "tenon/transform_ops/utils/ScriptPaths.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
namespace fs = llvm::sys::fs;

namespace tenon {

std::string resolveBesideScript(Operation *scriptOp, StringRef name) {
  SmallString<128> folder;
  if (auto place = scriptOp->getLoc()->findInstanceOf<FileLineColLoc>())
    folder = llvm::sys::path::parent_path(place.getFilename());
  // This fails only without a working directory, and then so does the read.
  [[maybe_unused]] std::error_code ignored = fs::make_absolute(folder);
  SmallString<128> path = name;
  llvm::sys::path::make_absolute(folder, path);
  llvm::sys::path::remove_dots(path);
  return path.str().str();
}

} // namespace tenon
