// The least and the greatest value of an integer, wherever it is used, unless
// it is poison. A query looks at a bounded number of definitions and keeps no
// state.

#ifndef TENON_ANALYSIS_INDEX_CONSTANTRANGES_H
#define TENON_ANALYSIS_INDEX_CONSTANTRANGES_H

#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "tenon/interfaces/AppliedMap.h"

namespace tenon {

/// The range of an integer, or of all the elements of a vector or a tensor.
mlir::ConstantIntRanges inferRange(mlir::Value value);

enum class Extreme { Least, Greatest };

/// The range of the least or of the greatest result.
mlir::ConstantIntRanges inferRange(const AppliedMap &applied,
                                   Extreme extreme = Extreme::Least);

/// Whether the signed result of an `arith` sum, difference, product or left
/// shift is exact, by its flags or by the ranges of its operands.
bool cannotWrap(mlir::Operation *op);

} // namespace tenon

#endif // TENON_ANALYSIS_INDEX_CONSTANTRANGES_H
