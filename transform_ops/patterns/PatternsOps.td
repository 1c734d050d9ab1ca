include "interfaces/Rewrite.td"

defvar Tenon_PdlOptions = (ins
  Tenon_Option<StrAttr, "A `.pdll` file, or PDL as text or bytecode, relative "
      "to the script. Without it, the patterns are the script's own.">:$file,
  Tenon_Option<ArrayAttr, "The names of the patterns to use, or of modules of "
      "them; all by default.">:$patterns,
  Tenon_Option<StrArrayAttr, "More folders for a `.pdll` file to include "
      "from, relative to the script.">:$include_dirs,
  Tenon_Flag<"Tries only the target as a root, not the ops in it.">:$root_only);

defm ApplyPdl : Tenon_Rewrite<"apply_pdl", "apply patterns",
    "Applies PDLL or PDL patterns within an op", [{
  Rewrites the matches whose root is the target or lies in it, from the last op
  to the first, until no pattern matches. Of the patterns that match one root,
  that of highest benefit applies. Ops that a rewrite leaves unused are erased.
  Handles follow the replacements, and none is consumed. With `within`, each
  root is a target. `docs/patterns.md` describes pattern files and natives.

  ```mlir before
  func.func @f(%x: f32) -> f32 {
    %0 = arith.negf %x : f32
    %1 = math.absf %0 : f32
    return %1 : f32
  }
  ```

  ```mlir script
  pdl.pattern @abs_of_negated : benefit(1) {
    %x = operand
    %type = type
    %negate = operation "arith.negf"(%x : !pdl.value) -> (%type : !pdl.type)
    %negated = result 0 of %negate
    %abs = operation "math.absf"(%negated : !pdl.value) -> (%type : !pdl.type)
    rewrite %abs {
      %new = operation "math.absf"(%x : !pdl.value) -> (%type : !pdl.type)
      replace %abs with %new
    }
  }
  transform.tenon.apply_pdl %root {patterns = [@abs_of_negated]} : !any
  ```

  ```mlir after
  func.func @f(%x: f32) -> f32 {
    %0 = math.absf %x : f32
    return %0 : f32
  }
  ```

  It refuses a target in which no pattern matches. A match is passed over, with
  a remark, if its rewrite is known beforehand to fail. The patterns are
  rehearsed first, and it refuses if a rewrite then stops halfway or makes
  invalid IR, or if they don't converge. Patterns that can't be loaded stop
  the script, with an error at their own line. Whether a pattern keeps the
  program's meaning is up to its author.

  It makes at most `max_rewrites` rewrites and 100 sweeps. One op's patterns
  hold at most 10000 PDL ops, and each at most 1000. `mlir-pdll` gets 60 seconds
  and 1 GB.
}], erasesTarget = false,
    options = !con(Tenon_PdlOptions, (ins
      Tenon_Flag<"Makes one sweep, over the ops that were there at the "
                 "start.">:$once,
      Tenon_Option<I64Attr, "The most rewrites for one target; by default 1000, "
                            "plus 10 for each op in it.">:$max_rewrites)),
    produced = [
      Tenon_Handle<"created", "The new ops that are still there.">,
      Tenon_Param<"count", "The number of rewrites, for each target.">]>;

defm PdlRoots : Tenon_Matcher<"pdl_roots",
    "Yields the ops that PDLL or PDL patterns match", [{
  Finds the matches whose root is the target or lies in it, in program order,
  with an op after those nested in it. The patterns' rewrites are ignored. It
  succeeds, with empty handles, where nothing matches.

  ```mlir before
  func.func @f(%x: f32, %y: f32) -> f32 {
    %0 = arith.mulf %x, %x : f32
    %1 = arith.mulf %0, %y : f32
    return %1 : f32
  }
  ```

  ```mlir script
  pdl.pattern @square : benefit(1) {
    %x = operand
    %type = type
    %op = operation "arith.mulf"(%x, %x : !pdl.value, !pdl.value) -> (%type : !pdl.type)
    rewrite %op with "unused"
  }
  %squares = transform.tenon.match.pdl_roots %root : (!any) -> !any
  transform.annotate %squares "square" : !any
  ```

  ```mlir after
  func.func @f(%x: f32, %y: f32) -> f32 {
    %0 = arith.mulf %x, %x {square} : f32
    %1 = arith.mulf %0, %y : f32
    return %1 : f32
  }
  ```

  It refuses patterns that can't be loaded, and has the limits of
  `transform.tenon.apply_pdl` on them.
}], options = Tenon_PdlOptions, produced = [
      Tenon_Handle<"roots", "The root of each match.">,
      Tenon_Handle<"inner", "The other ops of the matches.">,
      Tenon_Param<"names", "The name of each root's pattern.">]>;

defm NativeConstraint : Tenon_Matcher<"native",
    "Asks a native PDL constraint about an op or a value", [{
  Succeeds if a constraint of `tenon.pdll`, or one that the host has added, holds
  for each target. This lets a matcher made of transform ops see into regions.
  An op stands for its result where the constraint takes a value.

  ```mlir before
  func.func @f(%x: tensor<8xf32>) -> tensor<8xf32> {
    %0 = linalg.add ins(%x, %x : tensor<8xf32>, tensor<8xf32>)
                    outs(%x : tensor<8xf32>) -> tensor<8xf32>
    return %0 : tensor<8xf32>
  }
  ```

  ```mlir script
  %op = transform.structured.match ops{["linalg.add"]} in %root : (!any) -> !any
  transform.tenon.match.native %op {constraint = "TenonComputes", arguments = ["mul"]} : !any
  ```

  ```text error
  no match: 'TenonComputes' does not hold
  ```

  It also refuses an unknown name, and arguments that the constraint doesn't
  take.
}], options = (ins
      Tenon_Option<StrAttr, "The name of the constraint.">:$constraint,
      Tenon_Option<ArrayAttr, "Its attributes and types, which follow the "
                              "target.">:$arguments),
    takesValues = true>;

defm ReplaceWithCall : Tenon_Rewrite<"replace_with_call", "replace with a call",
    "Replaces an op, and ops that feed it, by a call", [{
  Replaces each target, and the ops of `inner` that feed it directly or through
  one another, by a call to `callee`, which must compute the same. Their inputs
  are counted from left to right in the expression, with repeats: an op's
  operands, then the values other than constants that its regions capture. By
  default the call passes them all, except tensors that a linalg op overwrites.
  Ops that are left unused are erased.

  A missing callee is declared with dynamic sizes, so that it serves every
  shape. Arguments and results are cast to the callee's type.

  ```mlir before
  func.func @f(%x: tensor<8xf32>) -> tensor<8xf32> {
    %0 = math.exp %x : tensor<8xf32>
    %1 = arith.addf %0, %x : tensor<8xf32>
    return %1 : tensor<8xf32>
  }
  ```

  ```mlir script
  %add = transform.structured.match ops{["arith.addf"]} in %root : (!any) -> !any
  %exp = transform.get_producer_of_operand %add[0] : (!any) -> !any
  transform.tenon.replace_with_call %add with (inner = %exp)
    {callee = @kernel, arguments = [0]} : (!any, !any) -> ()
  ```

  ```mlir after
  func.func private @kernel(tensor<?xf32>) -> tensor<?xf32>
  func.func @f(%x: tensor<8xf32>) -> tensor<8xf32> {
    %any = tensor.cast %x : tensor<8xf32> to tensor<?xf32>
    %0 = call @kernel(%any) : (tensor<?xf32>) -> tensor<?xf32>
    %1 = tensor.cast %0 : tensor<?xf32> to tensor<8xf32>
    return %1 : tensor<8xf32>
  }
  ```

  It refuses when:

  - an inner result is still used elsewhere, though constants, `tensor.empty`,
    `tensor.dim`, `tensor.splat` and `linalg.fill` stay for their other users;
  - the callee has a type that casts can't reach, or another than `type`;
  - an argument is not known, through up to 8 casts, to have a size or layout
    that the callee asks for;
  - an inner op's side effects would move out of their block, by more than 1000
    ops, or past another's, unless both only read;
  - the callee would come to call itself;
  - a call can't stand where the target does, as when an affine bound or
    subscript comes from its result;
  - the declaration would lie outside the op that the script runs on.
}], erasesTarget = true, options = (ins
      Tenon_Option<AnyAttrOf<[FlatSymbolRefAttr, StrAttr]>,
                   "The function to call.">:$callee,
      Tenon_Option<AnyAttrOf<[I64ArrayAttr, DenseI64ArrayAttr]>,
                   "The positions of the inputs to pass.">:$arguments,
      Tenon_Option<TypeAttr, "The callee's function type.">:$type,
      Tenon_Flag<"Declares the callee with `llvm.emit_c_interface`, so that its "
                 "C name is `_mlir_ciface_` and `callee`.">:$c_interface,
      Tenon_Flag<"Declares that the callee only reads the tensors that are no "
                 "op's destination, so that bufferization need not copy "
                 "them.">:$read_only,
      Tenon_Flag<"Casts arguments to sizes and layouts that they are not known "
                 "to have.">:$assume_shapes,
      Tenon_Option<StrArrayAttr, "With `within`, the names of the ops to "
                                 "replace.">:$ops),
    produced = [Tenon_Handle<"calls", "The calls.">,
                Tenon_Handle<"callees", "The functions that they call.">],
    handles = [Tenon_Handle<"inner", "Ops that go with the targets they feed.">]>;
