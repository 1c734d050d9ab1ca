#include "tenon/interfaces/interpreter/ScriptState.h"

#include "tenon/interfaces/interpreter/Attempt.h"

MLIR_DEFINE_EXPLICIT_TYPE_ID(tenon::ScriptState)

namespace tenon {

mlir::Operation *ScriptState::getRoot() const {
  return attempt ? attempt->getRoot() : getTransformState().getTopLevel();
}

void ScriptState::report(llvm::ArrayRef<Remark> remarks) const {
  if (attempt)
    return llvm::append_range(attempt->remarks, remarks);
  for (const Remark &remark : remarks)
    remark.emit();
}

} // namespace tenon
