#include "tenon/tools/run/Emit.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/arrays/File.h"
#include "tenon/tools/run/Activity.h"
#include "tenon/tools/run/CHeader.h"
#include "tenon/tools/run/HostThreads.h"
#include "tenon/tools/run/LargeConstants.h"
#include "tenon/tools/run/Loadable.h"
#include "tenon/transform_ops/utils/ProfileWriter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/Internalize.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <csignal>

using namespace llvm;

namespace tenon::tools {

Expected<Artifact> Artifact::get(StringRef path) {
  static constexpr StringLiteral extensions[] = {".mlir", ".ll", ".s",
                                                 ".o",    ".so", ".tenon"};
  auto *extension = find(extensions, sys::path::extension(path));
  if (extension == std::end(extensions))
    return makeError("cannot tell what to emit as '{0}': end it in .so, .o, "
                     ".s, .ll, .mlir or .tenon",
                     path);
  return Artifact{Kind(extension - extensions), path.str()};
}

std::string Artifact::getHeaderPath() const {
  if (kind != Object && kind != SharedLibrary)
    return "";
  return path.substr(0, path.rfind('.')) + ".h";
}

static SmallVector<StringRef> findProfileWriters(mlir::ModuleOp lowered) {
  SmallVector<StringRef> names;
  for (auto function : lowered.getOps<mlir::LLVM::LLVMFuncOp>())
    if (function->hasAttr(profileWriterMark))
      names.push_back(function.getName());
  return names;
}

/// Hides the rest, so that a `@main`, or two models' helpers, clash with
/// nothing.
static Error exportCInterfaces(Module &module, ArrayRef<Prototype> functions,
                               ArrayRef<StringRef> profileWriters) {
  DenseSet<const GlobalValue *> exported;
  for (const Prototype &function : functions) {
    Function *wrapper =
        module.getFunction(cInterfacePrefix.str() + function.name);
    if (!wrapper)
      return makeError("the lowering gave @{0} no C interface", function.name);
    std::string name = getExportedName(function);
    wrapper->setName(name);
    if (wrapper->getName() != name)
      return makeError("@{0} would be exported as '{1}', which is taken",
                       function.name, name);
    exported.insert(wrapper);
  }
  internalizeModule(module, [&](const GlobalValue &value) {
    return exported.contains(&value) ||
           is_contained(profileWriters, value.getName());
  });
  return Error::success();
}

static Error linkSharedLibrary(function_ref<Error(StringRef)> writeObject,
                               StringRef path, ArrayRef<std::string> libraries,
                               ArrayRef<StringRef> flags) {
  std::string compiler = sys::Process::GetEnv("CC").value_or("cc");
  ErrorOr<std::string> program = sys::findProgramByName(compiler);
  if (!program)
    return makeError("linking needs a C compiler, but '{0}' is not on the "
                     "PATH; set CC, or emit an object",
                     compiler);

  SmallString<128> object, linked;
  if (std::error_code error =
          sys::fs::createTemporaryFile("tenon", "o", object))
    return makeError("cannot make a temporary file: {0}", error.message());
  FileRemover removeObject(object);
  if (Error error = writeObject(object))
    return error;
  sys::fs::createUniquePath(path + ".%%%%%%", linked, /*MakeAbsolute=*/false);
  if (std::error_code error = sys::fs::make_absolute(linked))
    return createFileError(path, error);
  FileRemover removeLinked(linked);

  SmallVector<std::string> needed(libraries);
  for (StringRef name : runtimeLibraries)
    needed.push_back(getRuntimeLibrary(name));
  SmallVector<StringRef> command = {*program, "-shared", object,
                                    "-o",     linked,    "-Wl,--as-needed"};
  for (const std::string &library : needed)
    command.append({library, "-Xlinker", "-rpath", "-Xlinker",
                    sys::path::parent_path(library)});
  command.push_back("-lm");
  append_range(command, flags);
  // A parent that ignores SIGCHLD hands that down, and then no wait succeeds.
  std::signal(SIGCHLD, SIG_DFL);
  if (sys::ExecuteAndWait(*program, command) != 0)
    return makeError("'{0}' failed to link '{1}'", compiler, path);
  if (std::error_code error = sys::fs::rename(linked, path))
    return makeError("cannot write '{0}': {1}", path, error.message());
  return Error::success();
}

/// Writes assembly or an object, and replaces `path` only once all is written.
static Error generateCode(Module &module, TargetMachine &machine,
                          const LargeConstants &constants, CodeGenFileType kind,
                          StringRef path) {
  Expected<sys::fs::TempFile> file =
      sys::fs::TempFile::create(path + ".%%%%%%");
  if (!file)
    return withPlace("cannot write", createFileError(path, file.takeError()));
  bool isObject = kind == CodeGenFileType::ObjectFile;
  isObject ? constants.reserve(module) : constants.define(module);
  // A linker holds a whole section in memory.
  machine.Options.DataSections = !constants.getBytes().empty();
  raw_fd_ostream stream(file->FD, /*shouldClose=*/false);
  {
    legacy::PassManager passes;
    if (machine.addPassesToEmitFile(passes, stream, nullptr, kind))
      return joinErrors(makeError("the target cannot produce '{0}'", path),
                        file->discard());
    passes.run(module);
  }
  stream.flush();
  Error error = isObject && !stream.has_error()
                    ? constants.fill(module, file->TmpName, stream)
                    : Error::success();
  stream.flush();
  error = joinErrors(std::move(error), errorCodeToError(stream.error()));
  stream.clear_error();
  error =
      error ? joinErrors(std::move(error), file->discard()) : file->keep(path);
  return withPlace("cannot write: '" + path + "'", std::move(error));
}

/// Leaves `module` fit for nothing else.
static Error writeCode(const Emission &emission, const Artifact &artifact,
                       Module &module, TargetMachine &machine,
                       const LargeConstants &constants) {
  if (artifact.kind == Artifact::LLVMIR) {
    constants.define(module);
    return writeFile(artifact.path, [&](raw_ostream &os) { os << module; });
  }
  bool usesExternals = any_of(emission.externals, [&](StringRef name) {
    return module.getNamedValue(name) ||
           module.getNamedValue((cInterfacePrefix + name).str());
  });
  if (artifact.kind != Artifact::Assembly && emission.target.isNative())
    if (Error error = artifact.kind == Artifact::Loadable
                          ? hookThreads(module)
                          : useHostThreads(module))
      return error;
  if (artifact.isLinked())
    askForCommonVersions(module);
  auto generate = [&](StringRef path) {
    return generateCode(module, machine, constants,
                        artifact.kind == Artifact::Assembly
                            ? CodeGenFileType::AssemblyFile
                            : CodeGenFileType::ObjectFile,
                        path);
  };
  if (!artifact.isLinked())
    return generate(artifact.path);
  SmallVector<StringRef> flags;
  if (!usesExternals)
    flags.push_back("-Wl,-z,defs");
  // To compute a build ID, the linker reads all the weights into memory.
  if (!constants.getBytes().empty())
    flags.push_back("-Wl,--build-id=none");
  return linkSharedLibrary(generate, artifact.path, emission.libraries, flags);
}

/// Takes artifacts that are all loadable, or none.
static Error writeAlike(const Emission &emission,
                        ArrayRef<Artifact> artifacts) {
  if (artifacts.empty())
    return Error::success();
  SmallVector<StringRef> profileWriters = findProfileWriters(emission.lowered);
  std::string header;
  if (any_of(artifacts, [](const Artifact &artifact) {
        return !artifact.getHeaderPath().empty();
      }))
    if (Error error =
            makeCHeader(emission.functions, profileWriters).moveInto(header))
      return error;

  LLVMContext context;
  std::unique_ptr<Module> module;
  LargeConstants constants;
  if (Error error =
          constants.translate(emission.target, emission.lowered, context)
              .moveInto(module))
    return error;
  if (Error error =
          artifacts.front().kind == Artifact::Loadable
              ? describeFunctions(*module, emission.functions, profileWriters)
              : exportCInterfaces(*module, emission.functions, profileWriters))
    return error;
  std::unique_ptr<TargetMachine> machine =
      emission.target.createMachine(/*forJit=*/false);
  if (Error error =
          mlir::makeOptimizingTransformer(3, 0, machine.get())(module.get()))
    return error;

  for (const Artifact &artifact : artifacts) {
    Activity writing("generating '" + artifact.path + "'");
    std::unique_ptr<Module> own = &artifact == &artifacts.back()
                                      ? std::exchange(module, nullptr)
                                      : CloneModule(*module);
    if (Error error = writeCode(emission, artifact, *own, *machine, constants))
      return error;
    if (std::string path = artifact.getHeaderPath(); !path.empty())
      if (Error error = writeFile(path, [&](raw_ostream &os) { os << header; }))
        return error;
  }
  return Error::success();
}

Error Emission::write(ArrayRef<Artifact> artifacts) const {
  Activity activity("generating code");
  for (const Prototype &function : functions)
    if (Error error = function.checkLowered(lowered))
      return error;
  SmallVector<Artifact> loadable, others;
  for (const Artifact &artifact : artifacts)
    (artifact.kind == Artifact::Loadable ? loadable : others)
        .push_back(artifact);
  if (Error error = writeAlike(*this, others))
    return error;
  return writeAlike(*this, loadable);
}

} // namespace tenon::tools
