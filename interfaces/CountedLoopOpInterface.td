#ifndef TENON_INTERFACES_COUNTEDLOOPOPINTERFACE_TD
#define TENON_INTERFACES_COUNTEDLOOPOPINTERFACE_TD

include "mlir/IR/OpBase.td"

def Tenon_CountedLoopOpInterface : OpInterface<"CountedLoopOpInterface"> {
  let cppNamespace = "::tenon";
  let description = [{
    An op that runs its body once for each point of some ranges, and does
    nothing else. It promises that:

    - its first region is the body: one block, whose first arguments are the
      induction variables, one for each range;
    - the ranges come from its operands and attributes alone;
    - when the body runs, the step is positive, and adding it to the induction
      variable does not overflow.

    The analyses need no more. An op that implements it should also have
    `RecursiveMemoryEffects`.
  }];
  let methods = [
    InterfaceMethod<"Returns the range of each induction variable.",
      "::llvm::SmallVector<::tenon::CountedRange, 1>", "getRanges">,
  ];
}

def Tenon_ForLoopOpInterface : OpInterface<"ForLoopOpInterface"> {
  let cppNamespace = "::tenon";
  let description = [{
    A counted loop that the loop rewrites can rebuild. The op must also
    implement `CountedLoopOpInterface`, with one range. It promises that:

    - it runs its iterations in order, on one thread;
    - for each result it carries a value from one iteration to the next. The
      first ones are its last operands, the body takes them after the induction
      variable, and the body's terminator has the next ones as its operands;
    - it is valid with any number of carried values.

    Unless the op is an `affine.for`, each bound and step that these methods get
    is one value, and a step that was a constant stays one.
  }];
  let methods = [
    InterfaceMethod<[{
        Builds a loop of this kind whose body has its arguments, but no ops and
        no terminator.
      }],
      "::mlir::Operation *", "createEmptyLoop",
      (ins "::mlir::OpBuilder &":$builder, "const ::tenon::CountedRange &":$range,
           "::mlir::ValueRange":$inits)>,
    InterfaceMethod<"Builds the terminator of such a body.", "void", "createYield",
      (ins "::mlir::OpBuilder &":$builder, "::mlir::ValueRange":$values)>,
    InterfaceMethod<"Changes the bounds in place.", "void", "setBounds",
      (ins "const ::tenon::AppliedMap &":$lower, "const ::tenon::AppliedMap &":$upper)>,
  ];
}

#endif // TENON_INTERFACES_COUNTEDLOOPOPINTERFACE_TD
