// Watches the steps of a script as the interpreter takes them.

#ifndef TENON_TOOLS_RUN_DEBUG_STEPS_H
#define TENON_TOOLS_RUN_DEBUG_STEPS_H

#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace tenon::tools {

/// One run of a script op that may change the payload. An op that only runs
/// others, such as `include` or `foreach`, is not a step, and those are.
struct Step {
  /// From 1.
  size_t number;
  mlir::Operation *op;
  /// The ops that led to it, outermost first.
  llvm::ArrayRef<mlir::Operation *> callers;
  bool hasEmptyTarget;

  /// Known afterwards.
  double seconds = 0;
  bool succeeded = false;
};

/// Sees each step of any script in the payload's context, for as long as it
/// lives. There can be only one at a time. A crash then names its step.
class StepObserver {
public:
  explicit StepObserver(mlir::ModuleOp payload);
  virtual ~StepObserver();
  StepObserver(const StepObserver &) = delete;
  StepObserver &operator=(const StepObserver &) = delete;

protected:
  virtual void before(const Step &) {}
  virtual void after(const Step &) {}
  /// The steps from `first` on were in an alternative that has now failed.
  virtual void undone(size_t first) {}

  /// The payload as it stands, if the alternatives under way succeed.
  mlir::OwningOpRef<mlir::ModuleOp> copyPayload() const;

private:
  using Concept = mlir::transform::TransformOpInterface::Concept;

  /// A `transform.alternatives`, which works on copies of its scopes.
  struct Trial {
    mlir::Operation *op;
    llvm::SmallVector<mlir::Operation *> scopes, copies;
    size_t firstStep = 0;
  };

  mlir::DiagnosedSilenceableFailure
  watch(mlir::Operation *op, mlir::transform::TransformState &state,
        llvm::function_ref<mlir::DiagnosedSilenceableFailure()> apply);
  mlir::DiagnosedSilenceableFailure
  watchStep(mlir::Operation *op, mlir::transform::TransformState &state,
            llvm::function_ref<mlir::DiagnosedSilenceableFailure()> apply);

  mlir::ModuleOp payload;
  llvm::DenseMap<Concept *, decltype(Concept::apply)> originals;
  llvm::SmallVector<mlir::Operation *> callers;
  llvm::SmallVector<Trial> trials;
  size_t stepCount = 0;
  bool isInStep = false;
};

/// Whether the two differ in nothing but locations.
bool isSamePayload(mlir::ModuleOp first, mlir::ModuleOp second);

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_DEBUG_STEPS_H
