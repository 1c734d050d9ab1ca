// What a `.tenon` file holds. It is a shared library that exports one
// `Contents`. tools/run/Loadable.cpp writes these structs, and those of
// Runtime.h, field by field, and each field has 8 bytes.

#ifndef TENON_CAPI_RUNTIME_FORMAT_H
#define TENON_CAPI_RUNTIME_FORMAT_H

#include "tenon/capi/Runtime.h"

namespace tenon::runtime {

inline constexpr char contentsSymbol[] = "tenon.contents";
inline constexpr int64_t formatVersion = 1;

/// What each thread of a parallel region runs, in LLVM's OpenMP convention.
using RegionBody = void(int32_t *thread, int32_t *bound, void *captures);
/// Runs `body` on a team of `threads`, or for 0, of OpenMP's choice.
using StartTeam = void(RegionBody *body, void *captures, int32_t threads);

/// What the code calls in place of what would end or hang the process.
struct Hooks {
  /// Takes the arguments of `printf`, and doesn't return.
  void (*fail)(const char *format, ...);
  void (*runRegion)(StartTeam *start, RegionBody *body, void *captures);
  void (*waitForTeam)(int32_t teamSize);
};

struct Function {
  TenonFunction signature;
  /// The arguments, and the results, are scalars and memref descriptors in a
  /// row. Each starts at a multiple of 8 bytes.
  void (*entry)(const int64_t *arguments, int64_t *results);
  /// What the code assumes of an array's address, in bytes.
  int64_t alignment;
};

struct Contents {
  int64_t version;
  /// The loader fills them in.
  Hooks hooks;
  int64_t numFunctions;
  const Function *functions;
  int64_t numProfileWriters;
  int32_t (*const *profileWriters)(const char *path);
};

} // namespace tenon::runtime

#endif // TENON_CAPI_RUNTIME_FORMAT_H
