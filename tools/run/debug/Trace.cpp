#include "tenon/tools/run/debug/Trace.h"

#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/arrays/File.h"
#include "tenon/tools/run/HostCall.h"
#include "tenon/tools/run/debug/Steps.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using llvm::Error;
namespace fs = llvm::sys::fs;

namespace tenon::tools {

constexpr StringLiteral indexName = "steps.tsv";
constexpr StringLiteral indexHeader = "file\tms\toutcome\top\tlocation\n";
/// Each file would repeat the weights. This is a megabyte of `f32`.
constexpr int64_t maxElements = 1 << 18;

static std::string inFolder(StringRef folder, StringRef name) {
  SmallString<128> path = folder;
  llvm::sys::path::append(path, name);
  return path.str().str();
}

Error prepareTrace(StringRef folder, ArrayRef<std::string> inputs) {
  std::error_code failure = fs::create_directories(folder);
  if (failure || !fs::is_directory(folder))
    return makeError("cannot make the folder '{0}': {1}", folder,
                     failure ? failure.message() : "a file has that name");
  std::string indexPath = inFolder(folder, indexName);
  if (!fs::exists(indexPath))
    return Error::success();
  auto index = readFile(indexPath);
  if (!index)
    return index.takeError();
  StringRef rows = (*index)->getBuffer();
  if (!rows.consume_front(indexHeader))
    return makeError("cannot write '{0}': it is not from a trace", indexPath);

  std::vector<std::string> stale;
  for (StringRef row : llvm::split(rows, '\n'))
    if (StringRef name = llvm::sys::path::filename(row.split('\t').first);
        name.ends_with(".mlir"))
      stale.push_back(inFolder(folder, name));
  for (const std::string &path : stale)
    if (Error error = checkOutputPath(path, inputs))
      return error;
  for (const std::string &path : stale)
    if (std::error_code error = fs::remove(path))
      return makeError("cannot remove '{0}': {1}", path, error.message());
  return Error::success();
}

namespace {

class Tracer : public StepObserver {
public:
  Tracer(StringRef folder, ModuleOp payload)
      : StepObserver(payload), folder(folder), previous(copyPayload()),
        index(inFolder(folder, indexName), indexFailure) {
    if (indexFailure)
      return;
    index << indexHeader << "0000-input.mlir\n";
    write("0000-input.mlir", "The input");
  }

  Error finish() {
    if (!indexFailure) {
      indexFailure = index.error();
      index.clear_error();
    }
    if (indexFailure)
      return makeError("cannot write '{0}': {1}", inFolder(folder, indexName),
                       indexFailure.message());
    return failure.empty() ? Error::success()
                           : llvm::createStringError(failure);
  }

private:
  void before(const Step &step) override {
    if (std::exchange(wasUndone, false))
      previous = copyPayload();
  }

  void after(const Step &step) override {
    if (indexFailure || !failure.empty())
      return;
    OwningOpRef<ModuleOp> now = copyPayload();
    StringRef outcome = "changed";
    if (!step.succeeded)
      outcome = "failed";
    else if (isSamePayload(*previous, *now))
      outcome = step.hasEmptyTarget ? "no target" : "unchanged";
    previous = std::move(now);
    StringRef op = step.op->getName().getStringRef();
    std::string place = describeLocation(step.op->getLoc());
    std::string name =
        llvm::formatv("{0,0+4}-{1}.mlir", step.number, op.rsplit('.').second);
    double milliseconds = step.seconds * 1e3;
    index << llvm::formatv("{0}\t{1:f3}\t{2}\t{3}\t{4}\n", name, milliseconds,
                           outcome, op, place);
    write(name, llvm::formatv("After {0} at {1}: {2:f3} ms, {3}", op, place,
                              milliseconds, outcome));
  }

  void undone(size_t first) override { wasUndone = true; }

  void write(StringRef name, const Twine &title) {
    index.flush();
    OpPrintingFlags flags;
    // A resource is printed in two digits a byte.
    flags.elideLargeElementsAttrs(maxElements)
        .elideLargeResourceString(8 * maxElements);
    failure = toString(writeFile(inFolder(folder, name), [&](raw_ostream &os) {
      os << "// " << title << "\n";
      previous->print(os, flags);
    }));
  }

  StringRef folder;
  OwningOpRef<ModuleOp> previous;
  bool wasUndone = false;
  std::string failure;
  std::error_code indexFailure;
  llvm::raw_fd_ostream index;
};

} // namespace

Error trace(StringRef folder, ModuleOp payload,
            function_ref<Error()> transform) {
  Tracer tracer(folder, payload);
  Error error = transform();
  return joinErrors(std::move(error), tracer.finish());
}

} // namespace tenon::tools
