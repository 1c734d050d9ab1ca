// What the driver and the repaired stock ops share while one script runs.

#ifndef TENON_INTERFACES_INTERPRETER_SCRIPTSTATE_H
#define TENON_INTERFACES_INTERPRETER_SCRIPTSTATE_H

#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"

namespace tenon {

class Attempt;
class LiveWalk;
struct Remark;

struct ScriptState : mlir::transform::TransformState::Extension {
  explicit ScriptState(mlir::transform::TransformState &state)
      : Extension(state) {}

  static ScriptState &of(mlir::transform::TransformState &state) {
    auto *known = state.getExtension<ScriptState>();
    return known ? *known : state.addExtension<ScriptState>();
  }

  using Extension::replacePayloadOp;
  using Extension::replacePayloadValue;

  /// The op that bounds what rewrites may change.
  mlir::Operation *getRoot() const;
  /// Emits them, or leaves them with the attempt.
  void report(llvm::ArrayRef<Remark> remarks) const;

  /// The innermost alternative that is being tried, if any.
  Attempt *attempt = nullptr;
  /// Those of the `foreach_match` ops that are under way.
  llvm::SmallVector<LiveWalk *> walks;
  /// Whether a `collect_matching` is under way.
  bool isCollecting = false;
  /// Whether one of its matchers has reported an error that ends the script.
  bool isBroken = false;
};

} // namespace tenon

MLIR_DECLARE_EXPLICIT_TYPE_ID(tenon::ScriptState)

#endif // TENON_INTERFACES_INTERPRETER_SCRIPTSTATE_H
