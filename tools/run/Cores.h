// Shares out the machine's cores between runs that time code.

#ifndef TENON_TOOLS_RUN_CORES_H
#define TENON_TOOLS_RUN_CORES_H

#include <vector>

namespace tenon::tools {

/// Tells OpenMP, which must not be loaded yet, to pin its threads to cores that
/// no other run has claimed, and claims them until this process ends. Returns
/// the first CPU of each. It pins nothing if too few are free, or if the
/// environment has its own wishes.
std::vector<int> pinToFreeCores();

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_CORES_H
