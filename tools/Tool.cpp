#include "tenon/tools/Tool.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "tenon/transform_ops/LinkPass.h"
#include "tenon/transform_ops/Registration.h"
#include "tenon/transform_ops/Version.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace tenon::tools {

void registerEverything(mlir::DialectRegistry &registry) {
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerAllPasses();
  registerLinkPass();
  registerAllOps(registry);
}

void prepareCommandLine(StringRef toolName) {
  for (auto &[name, option] : cl::getRegisteredOptions())
    if (option->getOptionHiddenFlag() == cl::NotHidden && name != "help" &&
        name != "version")
      option->setHiddenFlag(cl::Hidden);
  cl::SetVersionPrinter([toolName](raw_ostream &os) {
    os << toolName << " " TENON_VERSION " (MLIR " LLVM_VERSION_STRING ")\n";
  });
}

Error checkByteOrderMark(StringRef path, StringRef contents) {
  bool isWide = hasUTF16ByteOrderMark({contents.data(), contents.size()});
  if (!isWide && !contents.starts_with("\xEF\xBB\xBF"))
    return Error::success();
  return createStringError("'" + path + "' starts with a " +
                           (isWide ? "UTF-16" : "UTF-8") +
                           " byte order mark (BOM); save it as UTF-8 without "
                           "one");
}

void explainByteOrderMark(mlir::Diagnostic &diagnostic) {
  auto place = dyn_cast<mlir::FileLineColLoc>(diagnostic.getLocation());
  if (!place || place.getLine() != 1 || place.getColumn() != 1 ||
      !sys::fs::is_regular_file(place.getFilename().getValue()))
    return;
  StringRef path = place.getFilename();
  if (auto file = MemoryBuffer::getFile(path))
    if (Error error = checkByteOrderMark(path, (*file)->getBuffer()))
      diagnostic << ": " + toString(std::move(error));
}

} // namespace tenon::tools
