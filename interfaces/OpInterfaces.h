// The interfaces through which the driver sees a Tenon op.

#ifndef TENON_INTERFACES_OPINTERFACES_H
#define TENON_INTERFACES_OPINTERFACES_H

#include "mlir/IR/OpDefinition.h"
#include "tenon/interfaces/AnyRule.h"

namespace tenon {

enum class ResultKind { Handle, Param };

/// What an op's TableGen record says of it.
struct Signature {
  /// Starts the message of each refusal, such as "cannot hoist".
  llvm::StringRef failure;
  llvm::SmallVector<ResultKind> results;
  /// The options that `with` binds to handles rather than params.
  llvm::SmallVector<llvm::StringRef> handleOptions;
  bool takesValues;
  /// Whether the rule rewrites, so that its targets must not overlap.
  bool rewrites;
  llvm::StringRef summary;
  llvm::SmallVector<llvm::StringRef> resultNames;
  /// See the fields of these names in Rewrite.td.
  llvm::SmallVector<llvm::StringRef> advisedOn, advisedWith;
};

// The attributes that every op has.
constexpr llvm::StringLiteral boundNamesAttrName = "bound_names";
constexpr llvm::StringLiteral withinAttrName = "within";
constexpr llvm::StringLiteral skipRefusedAttrName = "skip_refused";
constexpr llvm::StringLiteral warnRefusedAttrName = "warn_refused";

/// `with (options = %dictionary)` gives several options at once.
constexpr llvm::StringLiteral allOptionsName = "options";

/// Whether `name` is an option of the op's rule that takes no handle.
bool isParamOption(mlir::OperationName op, llvm::StringRef name);

} // namespace tenon

#include "tenon/interfaces/OpInterfaces.h.inc"

#endif // TENON_INTERFACES_OPINTERFACES_H
