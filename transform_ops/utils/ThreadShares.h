// The attributes with which a parallel loop asks for threads.

#ifndef TENON_TRANSFORM_OPS_UTILS_THREADSHARES_H
#define TENON_TRANSFORM_OPS_UTILS_THREADSHARES_H

#include "llvm/ADT/StringRef.h"

namespace tenon {

/// How the threads share out the iterations: one of the two values below.
constexpr llvm::StringLiteral sharesName = "tenon.shares";
/// Each thread gets one stretch of them.
constexpr llvm::StringLiteral equalShares = "equal";
/// A thread that is free takes the next few.
constexpr llvm::StringLiteral sharesOnDemand = "on_demand";

/// With fewer iterations than this, the loop stays on the calling thread.
constexpr llvm::StringLiteral minIterationsName = "tenon.min_iterations";

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_UTILS_THREADSHARES_H
