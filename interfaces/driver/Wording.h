// How remarks and advice name rules, places and remedies.

#ifndef TENON_INTERFACES_DRIVER_WORDING_H
#define TENON_INTERFACES_DRIVER_WORDING_H

#include "tenon/interfaces/OpInterfaces.h"

namespace tenon {

/// See `RuleInfo::name`. Both twins have the same one.
std::string getRuleName(mlir::OperationName op, const Signature &signature);

/// "file:line:column", if the location has them.
std::string formatLocation(mlir::Location location);
/// "file:line:column: text".
std::string formatNote(const Refusal::Note &note);
/// As a script has it, less the type of a number.
std::string formatValue(mlir::Attribute value);
/// "unroll {factor = 4}". `options` may be null.
std::string formatStep(llvm::StringRef rule, mlir::DictionaryAttr options);
/// "skew {factor = 1} on file:line:column".
std::string formatRemedy(const Remedy &remedy);

} // namespace tenon

#endif // TENON_INTERFACES_DRIVER_WORDING_H
