// C++ constraints and rewrites that PDL patterns call by name. A host adds its
// own beside those of tenon.pdll:
//
//   tenon::registerPdlNatives(registry, [](tenon::PdlNatives &natives) {
//     natives.addConstraint("IsWeight", {{tenon::PdlKind::Value}},
//                           [](tenon::PdlCall &call) {
//                             return isWeight(call.getValue(0));
//                           });
//   });

#ifndef TENON_TRANSFORM_OPS_PATTERNS_PDLNATIVES_H
#define TENON_TRANSFORM_OPS_PATTERNS_PDLNATIVES_H

#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/IR/PatternMatch.h"
#include "tenon/interfaces/Refusal.h"
#include "llvm/ADT/StringMap.h"

#include <functional>
#include <optional>
#include <variant>

namespace tenon {

class CalleeTable;

/// What a native takes or gives. The last four are kinds of attribute.
enum class PdlKind {
  Attribute,
  Operation,
  Type,
  TypeRange,
  Value,
  ValueRange,
  String,
  Integer,
  Array,
  Dictionary,
};

using PdlTypes = llvm::SmallVector<mlir::Type, 4>;
using PdlValues = llvm::SmallVector<mlir::Value, 4>;

/// What a variable of a pattern holds, in the order of `PdlKind`.
using PdlValue = std::variant<mlir::Attribute, mlir::Operation *, mlir::Type,
                              PdlTypes, mlir::Value, PdlValues>;

/// One call of a native. The arguments are not null, and fit its signature.
struct PdlCall {
  mlir::Attribute getAttribute(unsigned position) const {
    return std::get<mlir::Attribute>(arguments[position]);
  }
  mlir::Operation *getOp(unsigned position) const {
    return std::get<mlir::Operation *>(arguments[position]);
  }
  mlir::Type getType(unsigned position) const {
    return std::get<mlir::Type>(arguments[position]);
  }
  mlir::TypeRange getTypes(unsigned position) const {
    return std::get<PdlTypes>(arguments[position]);
  }
  mlir::Value getValue(unsigned position) const {
    return std::get<mlir::Value>(arguments[position]);
  }
  mlir::ValueRange getValues(unsigned position) const {
    return std::get<PdlValues>(arguments[position]);
  }
  llvm::StringRef getString(unsigned position) const;
  int64_t getInteger(unsigned position) const;

  llvm::SmallVector<PdlValue, 3> arguments;
  /// The native appends one for each result in its signature.
  llvm::SmallVector<PdlValue, 1> results;

  // The rest is set for rewrites only.

  /// The pattern's ops that are still there.
  llvm::SmallVector<mlir::Operation *> matched;
  /// The location for new ops.
  mlir::LocationAttr location;
  CalleeTable *callees = nullptr;
};

struct PdlSignature {
  llvm::SmallVector<PdlKind> arguments;
  llvm::SmallVector<PdlKind> results = {};
  /// Says what is wrong with an attribute argument, beyond its kind. Constants
  /// are checked when the pattern is loaded.
  std::function<std::optional<Refusal>(unsigned position, mlir::Attribute)>
      checkAttribute = nullptr;

  /// Checks an argument, and converts between a value or type and a range of
  /// one, which PDLL does not tell apart.
  std::optional<Refusal> fitArgument(unsigned position, PdlValue &value) const;
  std::optional<Refusal> fitArguments(PdlCall &call) const;
  std::optional<Refusal> fitResults(PdlCall &call) const;
};

struct PdlConstraint {
  PdlSignature signature;
  /// Changes nothing. It may be asked about any op, before the rest of the
  /// pattern is known to match.
  std::function<bool(PdlCall &)> holds;
};

struct PdlRewrite {
  PdlSignature signature;
  /// Makes its changes through the rewriter, which is set just before the root.
  /// A refusal is a definite failure of the transform op.
  std::function<std::optional<Refusal>(PdlCall &, mlir::RewriterBase &)> apply;
  /// Optional, and changes nothing. It is asked before the pattern's rewrite
  /// starts, if the match gives all the arguments, and a refusal drops the
  /// match.
  std::function<std::optional<Refusal>(const PdlCall &)> check = nullptr;
  /// Promises that new ops go at the insertion point and name only symbols that
  /// exist, and that only op arguments are replaced, by values of their types.
  /// It saves verifying the function.
  bool isLocal = false;
};

/// The natives of one context. Names that start with "Tenon" are reserved.
class PdlNatives : public mlir::transform::TransformDialectData<PdlNatives> {
public:
  explicit PdlNatives(mlir::MLIRContext *context)
      : TransformDialectData(context) {}

  static const PdlNatives &get(mlir::MLIRContext *context);

  void addConstraint(llvm::StringRef name, PdlSignature signature,
                     decltype(PdlConstraint::holds) holds) {
    constraints[name] = {std::move(signature), std::move(holds)};
  }
  /// Returns the entry, so that its optional members can be set.
  PdlRewrite &addRewrite(llvm::StringRef name, PdlSignature signature,
                         decltype(PdlRewrite::apply) apply) {
    return rewrites[name] = {std::move(signature), std::move(apply)};
  }

  Verdict<const PdlConstraint *> findConstraint(llvm::StringRef name) const;
  Verdict<const PdlRewrite *> findRewrite(llvm::StringRef name) const;

private:
  llvm::StringMap<PdlConstraint> constraints;
  llvm::StringMap<PdlRewrite> rewrites;
};

/// Has `add` called for each context that is made from `registry`.
void registerPdlNatives(mlir::DialectRegistry &registry,
                        void (*add)(PdlNatives &));

/// As PDLL spells it, or "a string attribute" and the like.
llvm::StringRef getPdlKindName(PdlKind kind);

/// Whether a variable of a PDL `type` can hold a `kind`.
bool canHold(mlir::Type type, PdlKind kind);

} // namespace tenon

MLIR_DECLARE_EXPLICIT_TYPE_ID(tenon::PdlNatives)

#endif // TENON_TRANSFORM_OPS_PATTERNS_PDLNATIVES_H
