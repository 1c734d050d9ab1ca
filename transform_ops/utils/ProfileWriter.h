// The function by which a host has counted code write its profile.

#ifndef TENON_TRANSFORM_OPS_UTILS_PROFILEWRITER_H
#define TENON_TRANSFORM_OPS_UTILS_PROFILEWRITER_H

#include "llvm/ADT/StringRef.h"

namespace tenon {

/// Marks an `llvm.func` that C declares as `int32_t NAME(const char *path)`.
constexpr llvm::StringLiteral profileWriterMark = "tenon.profile_writer";

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_UTILS_PROFILEWRITER_H
