// Learns what no analysis can tell, by rewriting and then discarding that.

#ifndef TENON_INTERFACES_DRIVER_REHEARSAL_H
#define TENON_INTERFACES_DRIVER_REHEARSAL_H

#include "tenon/interfaces/driver/Application.h"

namespace tenon {

/// The failure, if any, that committing `request` would end in. It is not
/// definite, since the payload is untouched.
std::optional<Failure> rehearseOnCopy(const Request &request);

/// The same, in time that goes with the changes. See `commitsCanBeUndone`.
std::optional<Failure> rehearseInPlace(const Request &request);

} // namespace tenon

#endif // TENON_INTERFACES_DRIVER_REHEARSAL_H
