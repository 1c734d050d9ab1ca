// A quick search for integers that meet a system of constraints.

#ifndef TENON_ANALYSIS_INDEX_SOLUTIONSEARCH_H
#define TENON_ANALYSIS_INDEX_SOLUTIONSEARCH_H

#include "tenon/analysis/index/ConstraintSystem.h"

namespace tenon {

/// Whether a short search among small integers finds a solution; false proves
/// nothing. Subscripts with `mod` give systems that have many solutions, and on
/// which elimination spends a millisecond.
bool findsSmallSolution(const ConstraintSystem &system);

} // namespace tenon

#endif // TENON_ANALYSIS_INDEX_SOLUTIONSEARCH_H
