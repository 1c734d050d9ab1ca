// The message that `tenonGetLastError` returns.

#ifndef TENON_CAPI_RUNTIME_LASTERROR_H
#define TENON_CAPI_RUNTIME_LASTERROR_H

#include <string>

namespace tenon::runtime {

inline thread_local std::string lastError;

/// Returns false, for the caller to pass on.
inline bool setError(std::string message) {
  lastError = std::move(message);
  return false;
}

} // namespace tenon::runtime

#endif // TENON_CAPI_RUNTIME_LASTERROR_H
