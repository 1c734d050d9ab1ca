// Loads and calls a model that `tenon-run --emit FILE.tenon` has compiled.
// This API is libTenonRuntime.so, which needs neither MLIR nor LLVM. Any number
// of threads may use a model at once.

#ifndef TENON_CAPI_RUNTIME_H
#define TENON_CAPI_RUNTIME_H

#include <stdbool.h>
#include <stdint.h>

#define TENON_RUNTIME_EXPORTED __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TenonModel TenonModel;

enum TenonPortKind { TenonScalar, TenonTensor, TenonMemRef };

/// An argument or a result, as the model declares it. What its type leaves open
/// is `INT64_MIN`.
typedef struct {
  /// A `TenonPortKind`.
  int64_t kind;
  /// As MLIR spells it, such as "f32", "i8" or "ui8".
  const char *element;
  int64_t elementBytes;
  int64_t rank;
  const int64_t *sizes;
  /// The layout, in elements.
  const int64_t *strides;
  int64_t offset;
} TenonPort;

/// Lives as long as its model is loaded.
typedef struct {
  const char *name;
  int64_t numArguments;
  const TenonPort *arguments;
  int64_t numResults;
  const TenonPort *results;
} TenonFunction;

/// An array in memory. A scalar has rank 0.
typedef struct {
  /// The element whose indices are all 0.
  void *data;
  /// A signless integer or an `index` takes either sign, "si32" or "ui32". A
  /// 4-bit integer, or a float of up to 8 bits, also takes its bits as "ui8".
  const char *element;
  int64_t rank;
  const int64_t *sizes;
  /// In bytes, and of any sign. Null stands for contiguous rows.
  const int64_t *strides;
  bool isReadOnly;
  /// Of a result, for `tenonFreeResult`.
  void *allocation;
} TenonArray;

/// Says why the last function that failed on this thread did so.
TENON_RUNTIME_EXPORTED const char *tenonGetLastError(void);

/// Returns null on failure. Each load has globals of its own. The file is
/// mapped, so replace it by renaming, as `tenon-run` does.
TENON_RUNTIME_EXPORTED TenonModel *tenonLoadModel(const char *path);

/// No call may be running. Results stay valid, but for their `element`.
TENON_RUNTIME_EXPORTED void tenonUnloadModel(TenonModel *model);

/// A null `name` stands for the only function, else `@main`, else `@forward`.
/// Returns null on failure.
TENON_RUNTIME_EXPORTED const TenonFunction *
tenonFindFunction(const TenonModel *model, const char *name);

/// Calls `function` on at most `threads` threads, or for 0, on as many as
/// OpenMP allows. An argument is copied only if its layout is not the model's,
/// and only one for a memref is ever written.
///
/// Fills `function->numResults` results, each with contiguous rows in memory of
/// its own. Returns false, and no result, if an argument doesn't fit, an
/// assertion fails or the code traps.
TENON_RUNTIME_EXPORTED bool tenonCall(const TenonFunction *function,
                                      const TenonArray *arguments,
                                      int64_t numArguments, TenonArray *results,
                                      int threads);

TENON_RUNTIME_EXPORTED void tenonFreeResult(TenonArray *result);

/// For a model that `count_values` has made count: adds the calls since the
/// last write to the profile at `path`, or for null to the one that the script
/// named. Returns false on failure, and keeps the counts.
TENON_RUNTIME_EXPORTED bool tenonWriteProfile(const TenonModel *model,
                                              const char *path);

#ifdef __cplusplus
}
#endif

#endif // TENON_CAPI_RUNTIME_H
