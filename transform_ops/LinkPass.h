// `linkStrategies` as a pass, for scripts that go to a host that links nothing.

#ifndef TENON_TRANSFORM_OPS_LINKPASS_H
#define TENON_TRANSFORM_OPS_LINKPASS_H

namespace tenon {

/// Adds `--tenon-link-strategies`, whose input is a script.
void registerLinkPass();

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LINKPASS_H
