// Declares compiled functions to C and C++.

#ifndef TENON_TOOLS_RUN_CHEADER_H
#define TENON_TOOLS_RUN_CHEADER_H

#include "tenon/tools/run/Prototype.h"

namespace tenon::tools {

/// What MLIR puts before the name of a function's C interface.
inline constexpr llvm::StringLiteral cInterfacePrefix = "_mlir_ciface_";

/// Returns the text of a header with the C interfaces of `functions`, and the
/// functions that write a profile.
llvm::Expected<std::string>
makeCHeader(llvm::ArrayRef<Prototype> functions,
            llvm::ArrayRef<llvm::StringRef> profileWriters);

/// The symbol of the function's C interface, as an identifier that C can spell.
std::string getExportedName(const Prototype &function);

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_CHEADER_H
