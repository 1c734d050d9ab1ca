#include "tenon/tools/arrays/File.h"

#include "tenon/tools/arrays/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace tenon::tools {

Expected<std::unique_ptr<MemoryBuffer>> readFile(StringRef path) {
  // LLVM maps even a volatile file, unless it needs a terminator.
  auto file = path == "-"
                  ? MemoryBuffer::getSTDIN()
                  : MemoryBuffer::getFile(path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/true,
                                          /*IsVolatile=*/true);
  if (!file)
    return makeError("cannot read '{0}': {1}", path, file.getError().message());
  return std::move(*file);
}

Error writeFile(StringRef path, function_ref<void(raw_ostream &)> write) {
  Error error = writeToOutput(path, [&](raw_ostream &os) {
    write(os);
    return Error::success();
  });
  return withPlace("cannot write", std::move(error));
}

Error checkOutputPath(StringRef path, ArrayRef<std::string> inputs) {
  StringRef folder = sys::path::parent_path(path);
  if (!folder.empty() && !sys::fs::is_directory(folder))
    return makeError("cannot write '{0}': there is no folder '{1}'", path,
                     folder);
  if (sys::fs::is_directory(path))
    return makeError("cannot write '{0}': it is a folder", path);
  for (const std::string &input : inputs)
    if (sys::fs::equivalent(path, input))
      return makeError("cannot write '{0}': it is an input", path);
  return Error::success();
}

} // namespace tenon::tools
