#ifndef TENON_TRANSFORM_OPS_SPECIALIZE_STACKESCAPE_H
#define TENON_TRANSFORM_OPS_SPECIALIZE_STACKESCAPE_H

#include "mlir/IR/SymbolTable.h"
#include "tenon/transform_ops/specialize/CodeSpan.h"

namespace tenon {

/// Says how code after `span` might reach stack memory that it allocates, if it
/// might. Follows views, branches, regions and the callees in `table`.
std::optional<Refusal> findStackEscape(const CodeSpan &span,
                                       const mlir::SymbolTable &table);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_SPECIALIZE_STACKESCAPE_H
