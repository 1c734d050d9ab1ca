// Loads a `.tenon` file, and finds what it exports.

#include "tenon/capi/Runtime.h"
#include "tenon/capi/runtime/Format.h"
#include "tenon/capi/runtime/Guard.h"
#include "tenon/capi/runtime/LastError.h"

#include <cerrno>
#include <cstring>
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <memory>
#include <mutex>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace tenon::runtime;

struct TenonModel {
  ~TenonModel() {
    if (library)
      dlclose(library);
  }

  void *library = nullptr;
  Contents *contents = nullptr;
};

namespace {

struct File {
  ~File() {
    if (descriptor >= 0)
      close(descriptor);
  }

  int descriptor;
};

} // namespace

/// The loader would map what a cut-off file lacks, and fault. The linker puts
/// the table of sections last.
static bool checkIsWhole(int file, uint64_t size) {
  Elf64_Ehdr header;
  if (pread(file, &header, sizeof header, 0) != sizeof header ||
      std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
    return setError("it is not a compiled model");
  if (header.e_shoff > size ||
      size - header.e_shoff < uint64_t(header.e_shnum) * header.e_shentsize)
    return setError("it is cut off");
  return true;
}

/// Names the very file that was opened, whatever is at its path by now. The
/// loader remembers a name even once it stands for another file, so a count,
/// spelled in slashes and dots, makes each one new.
static std::string getFreshPath(int descriptor) {
  static uint64_t count = 0;
  std::string path = "/proc/self/fd/";
  for (uint64_t bits = ++count; bits; bits >>= 1)
    path += bits & 1 ? "./" : "/";
  return path + std::to_string(descriptor);
}

static bool load(TenonModel &model, const char *path) {
  struct stat status;
  File file{open(path, O_RDONLY | O_CLOEXEC)}, copy{-1};
  if (file.descriptor < 0 || fstat(file.descriptor, &status))
    return setError(std::strerror(errno));
  if (!checkIsWhole(file.descriptor, status.st_size))
    return false;

  static std::mutex mutex;
  std::lock_guard lock(mutex);
  // Two loads of one file would share their globals.
  if (void *earlier = dlopen(getFreshPath(file.descriptor).c_str(),
                             RTLD_LAZY | RTLD_NOLOAD)) {
    dlclose(earlier);
    copy.descriptor = memfd_create("tenon", MFD_CLOEXEC);
    for (off_t done = 0; done < status.st_size;)
      if (copy.descriptor < 0 || sendfile(copy.descriptor, file.descriptor,
                                          &done, status.st_size - done) <= 0)
        return setError(std::strerror(errno));
  }
  std::string name =
      getFreshPath(copy.descriptor < 0 ? file.descriptor : copy.descriptor);
  model.library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!model.library) {
    std::string reason = dlerror();
    return setError(reason.rfind(name, 0) ? reason
                                          : reason.substr(name.size() + 2));
  }

  model.contents =
      static_cast<Contents *>(dlsym(model.library, contentsSymbol));
  if (!model.contents)
    return setError("it is a library, but not one emitted as a .tenon file");
  if (model.contents->version != formatVersion)
    return setError("another release of Tenon compiled it; compile it again");
  model.contents->hooks = getHooks();
  return true;
}

const char *tenonGetLastError() { return lastError.c_str(); }

TenonModel *tenonLoadModel(const char *path) {
  auto model = std::make_unique<TenonModel>();
  if (load(*model, path))
    return model.release();
  setError("cannot load '" + std::string(path) + "': " + lastError);
  return nullptr;
}

void tenonUnloadModel(TenonModel *model) { delete model; }

const TenonFunction *tenonFindFunction(const TenonModel *model,
                                       const char *name) {
  const Contents &contents = *model->contents;
  auto find = [&](const char *wanted) -> const TenonFunction * {
    for (int64_t i = 0; i < contents.numFunctions; ++i)
      if (std::strcmp(contents.functions[i].signature.name, wanted) == 0)
        return &contents.functions[i].signature;
    return nullptr;
  };
  if (!name && contents.numFunctions == 1)
    return &contents.functions->signature;
  for (const char *wanted : {name ? name : "main", name ? name : "forward"})
    if (const TenonFunction *function = find(wanted))
      return function;

  std::string names;
  for (int64_t i = 0; i < contents.numFunctions; ++i)
    names +=
        (i ? ", @" : "@") + std::string(contents.functions[i].signature.name);
  setError(name ? "the model has no function @" + std::string(name) +
                      "; it has " + names
                : "choose a function of the model: " + names);
  return nullptr;
}

bool tenonWriteProfile(const TenonModel *model, const char *path) {
  const Contents &contents = *model->contents;
  if (contents.numProfileWriters == 0)
    return setError("the model counts nothing; apply 'count_values' to it");
  for (int64_t i = 0; i < contents.numProfileWriters; ++i)
    if (contents.profileWriters[i](path) != 0)
      return setError("cannot write the profile" +
                      (path ? " '" + std::string(path) + "'" : "") +
                      "; standard error has the cause");
  return true;
}
