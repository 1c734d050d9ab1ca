// What runs in place of the `apply` methods of four stock transform ops.

#ifndef TENON_INTERFACES_INTERPRETER_REPAIRS_H
#define TENON_INTERFACES_INTERPRETER_REPAIRS_H

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tenon {

/// Whether `step`, or a sequence that it leads to, holds a wanted op.
bool leadsTo(mlir::Operation *step,
             llvm::function_ref<bool(mlir::Operation *)> isWanted,
             mlir::SymbolTableCollection &symbols);

/// MLIR drops the reasons, and tries each alternative on a copy that is cut off
/// from the payload. Where one holds a Tenon op, each is an `Attempt`.
mlir::DiagnosedSilenceableFailure
applyRepaired(mlir::transform::AlternativesOp op,
              mlir::transform::TransformRewriter &rewriter,
              mlir::transform::TransformResults &results,
              mlir::transform::TransformState &state);

/// MLIR's walk crashes if an action erases or moves an op that it has yet to
/// visit. Where an action holds a Tenon rewrite, a `LiveWalk` takes its place.
mlir::DiagnosedSilenceableFailure
applyRepaired(mlir::transform::ForeachMatchOp op,
              mlir::transform::TransformRewriter &rewriter,
              mlir::transform::TransformResults &results,
              mlir::transform::TransformState &state);

/// MLIR crashes if a matcher fails definitely, so a Tenon matcher leaves that
/// to this function.
mlir::DiagnosedSilenceableFailure
applyRepaired(mlir::transform::CollectMatchingOp op,
              mlir::transform::TransformRewriter &rewriter,
              mlir::transform::TransformResults &results,
              mlir::transform::TransformState &state);

/// A pass tells the interpreter of nothing that it erases, which leaves the
/// handles of calling sequences dangling. Here they lose the ops that are gone.
mlir::DiagnosedSilenceableFailure
applyRepaired(mlir::transform::ApplyRegisteredPassOp op,
              mlir::transform::TransformRewriter &rewriter,
              mlir::transform::TransformResults &results,
              mlir::transform::TransformState &state);

} // namespace tenon

#endif // TENON_INTERFACES_INTERPRETER_REPAIRS_H
