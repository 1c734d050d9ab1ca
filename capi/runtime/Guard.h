// Turns a failed check, a failed assertion or a trap in compiled code into an
// error, on whichever thread it happens.

#ifndef TENON_CAPI_RUNTIME_GUARD_H
#define TENON_CAPI_RUNTIME_GUARD_H

#include "tenon/capi/runtime/Format.h"

namespace tenon::runtime {

/// On first use, also installs handlers for the signals of traps. They pass on
/// any signal that doesn't come from a guarded call.
Hooks getHooks();

/// Returns false, and sets the last error, if the call was stopped.
bool callGuarded(const Function &function, const int64_t *arguments,
                 int64_t *results, int threads);

} // namespace tenon::runtime

#endif // TENON_CAPI_RUNTIME_GUARD_H
