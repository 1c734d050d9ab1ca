// Repairs to four of MLIR's own transform ops, which go wrong on scripts that
// keep the transform dialect's rules. docs/contract.md describes them.

#ifndef TENON_INTERFACES_INTERPRETER_H
#define TENON_INTERFACES_INTERPRETER_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tenon {

/// Each family of Tenon's ops calls this, so only a host that registers nothing
/// but rules of its own needs to.
void registerInterpreterRepairs(mlir::DialectRegistry &registry);

} // namespace tenon

#endif // TENON_INTERFACES_INTERPRETER_H
