// A quick search for integers that meet a system of constraints.

#ifndef TENON_ANALYSIS_WITNESS_H
#define TENON_ANALYSIS_WITNESS_H

#include "tenon/analysis/Conjunction.h"

namespace tenon {

/// Whether a short search among small integers finds a solution; false proves
/// nothing. Subscripts with `mod` give systems that have many solutions, and on
/// which the exact test spends a millisecond.
bool findsWitness(const Conjunction &system);

} // namespace tenon

#endif // TENON_ANALYSIS_WITNESS_H
