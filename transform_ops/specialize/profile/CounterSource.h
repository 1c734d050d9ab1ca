// The code that counts values and writes a profile, as text in the LLVM
// dialect. It needs only the C library.

#ifndef TENON_TRANSFORM_OPS_SPECIALIZE_PROFILE_COUNTERSOURCE_H
#define TENON_TRANSFORM_OPS_SPECIALIZE_PROFILE_COUNTERSOURCE_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tenon::counter_source {

/// Declarations of the C functions that the rest calls.
extern const llvm::StringLiteral library;

/// A part of `getShared`, whose `$NAME`s that function fills in.
extern const llvm::StringLiteral writing;

/// What all the counters of a module share. It defines `sharedName`.
std::string getShared();
constexpr llvm::StringLiteral sharedName = "tenon.counts.add";

/// Defines `i32 NAME(ptr path)`, which only returns 0 so far, and has it called
/// at exit.
std::string getWriter(llvm::StringRef name);

/// Defines `NAME(i64, ...)`, which counts `width` numbers together, and
/// `i32 NAME.write(ptr path)`. Their record in the profile starts with the JSON
/// members `heading`, and goes to `file` if the path is null.
std::string getCounter(llvm::StringRef name, size_t width,
                       llvm::StringRef heading, llvm::StringRef file);

} // namespace tenon::counter_source

#endif // TENON_TRANSFORM_OPS_SPECIALIZE_PROFILE_COUNTERSOURCE_H
