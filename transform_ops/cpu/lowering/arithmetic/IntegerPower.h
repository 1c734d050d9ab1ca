// Powers whose exponent is known only at run time.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_INTEGERPOWER_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_INTEGERPOWER_H

#include "tenon/transform_ops/cpu/math/Formula.h"

namespace tenon {

/// Multiplies two numbers, each given as its parts.
using Multiply = llvm::function_ref<llvm::SmallVector<Term>(
    llvm::ArrayRef<Term>, llvm::ArrayRef<Term>)>;

/// Makes a loop over the bits of the unsigned `exponent`.
llvm::SmallVector<Term> raiseBySquaring(llvm::ArrayRef<Term> base,
                                        llvm::ArrayRef<Term> one, Term exponent,
                                        Multiply multiply);

/// Takes the integer `x` as signed.
Term isNegative(Term x);

/// `math.ipowi` and `math.fpowi`.
Term raiseInteger(Term base, Term exponent);
Term raiseFloat(Term base, Term exponent);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_INTEGERPOWER_H
