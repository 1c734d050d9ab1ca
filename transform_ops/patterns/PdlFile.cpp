#include "tenon/transform_ops/patterns/PdlFile.h"

#include "mlir/Dialect/PDL/IR/PDLOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

#include <csignal>
#include <dlfcn.h>
#include <future>

using namespace mlir;
namespace fs = llvm::sys::fs;
namespace paths = llvm::sys::path;

namespace tenon {

static const std::pair<StringRef, StringRef> libraryFiles[] = {
#include "tenon/transform_ops/patterns/PdllLibrary.inc"
};

// A file that includes itself would otherwise never finish.
constexpr unsigned maxCompilerSeconds = 60;
constexpr unsigned maxCompilerMegabytes = 1024;

static std::string inFolder(StringRef folder, StringRef name) {
  SmallString<128> joined = folder;
  paths::append(joined, name);
  return joined.str().str();
}

/// The folder above the one that really holds `file`.
static std::string getPrefixOf(StringRef file) {
  SmallString<128> real;
  if (fs::real_path(file, real))
    real = file;
  return paths::parent_path(paths::parent_path(real)).str();
}

/// Where the MLIR that this process runs is installed.
static std::string getMlirPrefix() {
  Dl_info library{};
  dladdr(reinterpret_cast<void *>(&mlir::verify), &library);
  return getPrefixOf(library.dli_fname);
}

/// Reports the compiler's messages as diagnostics. Returns whether one of them
/// is an error.
static bool relayMessages(StringRef log, StringRef libraryFolder,
                          MLIRContext *context) {
  llvm::Regex format("^(.+):([0-9]+):([0-9]+): (error|warning|note): (.*)$");
  std::optional<InFlightDiagnostic> current;
  bool hasError = false;
  for (StringRef line : llvm::split(log, '\n')) {
    SmallVector<StringRef> parts;
    unsigned row = 0, column = 0;
    if (!format.match(line, &parts) || !llvm::to_integer(parts[2], row, 10) ||
        !llvm::to_integer(parts[3], column, 10))
      continue;
    StringRef file = parts[1];
    if (paths::parent_path(file) == libraryFolder)
      file = paths::filename(file);
    Location place = FileLineColLoc::get(context, file, row, column);
    if (parts[4] == "note" && current) {
      current->attachNote(place) << parts[5].str();
      continue;
    }
    bool isError = parts[4] == "error";
    hasError |= isError;
    current.reset();
    current.emplace(isError ? emitError(place) : emitWarning(place));
    *current << parts[5].str();
  }
  return hasError;
}

static std::error_code writeLibrary(StringRef folder) {
  for (auto [name, text] : libraryFiles) {
    std::error_code error;
    llvm::raw_fd_ostream file(inFolder(folder, name), error);
    if (error)
      return error;
    file << text;
    file.close();
    if ((error = file.error())) {
      file.clear_error();
      return error;
    }
  }
  return {};
}

static std::unique_ptr<llvm::MemoryBuffer> readFile(StringRef path,
                                                    Location requester) {
  // A copy, since it is kept and the file may be rewritten.
  auto contents = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                              /*RequiresNullTerminator=*/true,
                                              /*IsVolatile=*/true);
  if (contents)
    return std::move(*contents);
  emitError(requester) << "cannot read '" << path
                       << "': " << contents.getError().message();
  return nullptr;
}

/// As `ExecuteAndWait`, whose own time limit is an alarm signal that only the
/// main thread gets. The status is negative if the child did not start, was
/// killed, or was reaped by a host that ignores or handles SIGCHLD.
static int runWithLimits(ArrayRef<StringRef> command, StringRef log,
                         std::string &problem) {
  llvm::sys::ProcessInfo child = llvm::sys::ExecuteNoWait(
      command[0], command, std::nullopt, {StringRef(), log, log},
      maxCompilerMegabytes, &problem);
  if (child.Pid == llvm::sys::ProcessInfo::InvalidPid)
    return -1;
  std::future<int> status = std::async(std::launch::async, [&] {
    return llvm::sys::Wait(child, std::nullopt, &problem).ReturnCode;
  });
  if (status.wait_for(std::chrono::seconds(maxCompilerSeconds)) ==
      std::future_status::ready)
    return status.get();
  kill(child.Pid, SIGKILL);
  status.wait();
  problem = llvm::formatv("it took more than {0} seconds", maxCompilerSeconds);
  return -1;
}

static std::unique_ptr<llvm::MemoryBuffer>
compilePdll(StringRef path, ArrayRef<std::string> includeDirs,
            Location requester) {
  std::string prefix = getMlirPrefix();
  std::string compiler = llvm::sys::Process::GetEnv("TENON_MLIR_PDLL")
                             .value_or(inFolder(prefix, "bin/mlir-pdll"));
  if (!fs::can_execute(compiler)) {
    InFlightDiagnostic error = emitError(requester);
    error << "cannot compile '" << path << "': mlir-pdll is not at '"
          << compiler << "'; install it, or set TENON_MLIR_PDLL to its path";
    error.attachNote()
        << "or precompile elsewhere, with 'mlir-pdll -x mlir' or "
           "the Bazel rule tenon_pdl, and give the PDL as 'file'";
    return nullptr;
  }

  // The library is written out, so that it is found however Tenon was deployed.
  SmallString<128> folder;
  std::error_code error = fs::createUniqueDirectory("tenon-pdll", folder);
  bool hasFolder = !error;
  llvm::scope_exit cleanUp([&] {
    if (hasFolder)
      error = fs::remove_directories(folder);
  });
  if (error || (error = writeLibrary(folder))) {
    emitError(requester) << "cannot write to '" << folder.str()
                         << "': " << error.message();
    return nullptr;
  }

  SmallVector<std::string> searched = {paths::parent_path(path).str()};
  llvm::append_range(searched, includeDirs);
  searched.append({folder.str().str(), inFolder(prefix, "include"),
                   inFolder(getPrefixOf(compiler), "include")});
  std::string output = inFolder(folder, "output"),
              log = inFolder(folder, "log");
  SmallVector<StringRef> command = {compiler, "-x", "mlir", "-o", output, path};
  for (const std::string &directory : searched)
    command.append({"-I", directory});

  std::string problem;
  int status = runWithLimits(command, log, problem);
  auto logFile = llvm::MemoryBuffer::getFile(log);
  StringRef messages = logFile ? (*logFile)->getBuffer() : "";
  if (relayMessages(messages, folder, requester.getContext()))
    return nullptr;
  // It writes its output last, so that tells of success where the status is
  // lost.
  if (status <= 0 && fs::exists(output))
    return readFile(output, requester);

  if (problem.empty())
    problem = "exit status " + std::to_string(status);
  InFlightDiagnostic failure = emitError(requester);
  failure << "mlir-pdll failed on '" << path << "' (" << problem << ")";
  if (status < 0)
    failure.attachNote() << "one cause is a file that includes itself";
  else if (!messages.empty())
    failure << ": " << messages.split('\n').first.str();
  return nullptr;
}

std::unique_ptr<llvm::MemoryBuffer>
readPdlFile(StringRef path, ArrayRef<std::string> includeDirs,
            Location requester) {
  std::unique_ptr<llvm::MemoryBuffer> contents = readFile(path, requester);
  if (contents && paths::extension(path).equals_insensitive(".pdll"))
    contents = compilePdll(path, includeDirs, requester);
  return contents;
}

OwningOpRef<ModuleOp> parsePdl(llvm::MemoryBufferRef contents,
                               MLIRContext *context) {
  llvm::SourceMgr source;
  source.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(contents),
                            SMLoc());
  auto module = parseSourceFile<ModuleOp>(
      source, ParserConfig(context, /*verifyAfterParse=*/false));
  if (!module)
    return nullptr;
  // The empty block of `rewrite root with {}` is lost in printing.
  module->walk([](pdl::RewriteOp rewrite) {
    if (rewrite->getNumRegions() == 1 && !rewrite.getName() &&
        rewrite.getBodyRegion().empty())
      rewrite.getBodyRegion().emplaceBlock();
  });
  if (failed(verify(*module)))
    return nullptr;
  return module;
}

} // namespace tenon
