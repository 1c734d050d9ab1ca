include "interfaces/Rewrite.td"

defm HasAttribute : Tenon_Matcher<"has_attribute",
    "Matches ops that carry an attribute", [{
  Succeeds if the target has the attribute `name`, and with `value`, if it has
  that value and type. The attribute may be the op's own or a discardable one,
  and the op may be unregistered. `within` finds all such ops in the target.

  ```mlir before
  func.func @sum(%a: i32, %b: i32) -> i32 {
    %s = arith.addi %a, %b {likely = [1, 8]} : i32
    return %s : i32
  }
  ```

  ```mlir script
  %lists, %ops = transform.tenon.match.has_attribute %root {within, name = "likely"}
    : (!any) -> (!transform.any_param, !any)
  transform.tenon.match.pin %ops with (constants = %lists) : (!any, !transform.any_param) -> ()
  ```

  A failure says whether the attribute is missing or what its value is.
}], options = (ins
    Tenon_Option<StrAttr, "The attribute's name. Required.">:$name,
    Tenon_Option<AnyAttr, "The value that it must have.">:$value),
  produced = [Tenon_Param<"found", "The attribute's value.">,
              Tenon_Handle<"ops", "The op that carries it.">]>;

defvar sizeOptions = (ins
    Tenon_Option<I64Attr, "The operand of a target op to look at. By default, its one result.">:$operand,
    Tenon_Option<I64Attr, "The dimension, counted from the end if negative. Without it, the value itself, which must be an index.">:$dim);

defm DimBounds : Tenon_Matcher<"dim_bounds",
    "Matches sizes that are sure to lie within bounds", [{
  Succeeds if Tenon can prove that a dimension is at least
  `lower` and at most `upper`. Either may be left out. The target is a value
  handle or an op.

  ```mlir before
  func.func @tile(%rest: index) -> tensor<?x16xf32> {
    %rows = affine.min affine_map<()[s0] -> (s0, 6)>()[%rest]
    %t = tensor.empty(%rows) : tensor<?x16xf32>
    return %t : tensor<?x16xf32>
  }
  ```

  ```mlir script
  %t = transform.structured.match ops{["tensor.empty"]} in %root : (!any) -> !any
  transform.tenon.match.dim_bounds %t {dim = 0, upper = 6} : !any
  ```

  A failure names the dimension and the bound that is known. The analysis looks
  at the nearest 128 values behind the size, and allows for arithmetic that
  wraps. It follows shapes through MLIR's `ValueBoundsOpInterface`.
}], options = !con(sizeOptions, (ins
    Tenon_Option<I64Attr, "The least size to accept.">:$lower,
    Tenon_Option<I64Attr, "The greatest size to accept.">:$upper)),
  produced = [Tenon_Param<"least", "The known lower bound, or else the least `i64`.">,
              Tenon_Param<"greatest", "The known upper bound, or else the greatest `i64`.">],
  takesValues = true>;

defm DimMultipleOf : Tenon_Matcher<"dim_multiple_of",
    "Matches sizes that are sure to be a multiple of a factor", [{
  Succeeds if Tenon can prove that a dimension is a multiple
  of `factor`. The target is a value handle or an op.

  ```mlir before
  func.func @padded(%n: index) -> tensor<?xf32> {
    %size = affine.apply affine_map<()[s0] -> ((s0 ceildiv 16) * 16)>()[%n]
    %t = tensor.empty(%size) : tensor<?xf32>
    return %t : tensor<?xf32>
  }
  ```

  ```mlir script
  %t = transform.structured.match ops{["tensor.empty"]} in %root : (!any) -> !any
  transform.tenon.match.dim_multiple_of %t {dim = 0, factor = 8} : !any
  ```

  A failure names the dimension. The limits are those of
  `transform.tenon.match.dim_bounds`.
}], options = !con(sizeOptions, (ins
    Tenon_Option<I64Attr, "The factor. Required, and positive.">:$factor)),
  takesValues = true>;

defm Parallel : Tenon_Matcher<"parallel",
    "Matches loops whose iterations can run in any order", [{
  Succeeds if no iteration of the loop writes what another reads or writes, and
  none passes a value to the next. It follows subscripts through `affine` and
  `arith` computations, `mod` and `floordiv` by constants, and views. It takes
  account of bounds, steps, the conditions of `affine.if` and `scf.if`, every
  lane of a vector access, and the effects of callees.

  ```mlir before
  func.func @copy_even_to_odd(%a: memref<16xf32>) {
    affine.for %i = 0 to 16 step 2 {
      %v = affine.load %a[%i] : memref<16xf32>
      affine.store %v, %a[%i + 1] : memref<16xf32>
    }
    return
  }
  ```

  ```mlir script
  %loop = transform.structured.match ops{["affine.for"]} in %root : (!any) -> !any
  transform.tenon.match.parallel %loop : !any
  ```

  A failure names the two accesses. What the analysis cannot decide counts as a
  dependence, and so does the order of prints and assertions. Buffer arguments
  may overlap unless `llvm.noalias` or `memref.distinct_objects` says otherwise.

  It compares at most 65,536 pairs of accesses for one loop, and fails past
  that. It allows for arithmetic that wraps.
}], options = (ins
    Tenon_Flag<"Look only at effects, not at the values that the loop carries.">:$ignore_iter_args,
    Tenon_Flag<"Take buffers not to overlap where `split_on_disjoint` could test it.">:$assume_disjoint)>;

defm Independent : Tenon_Matcher<"independent",
    "Matches ops that have no dependence on other ops", [{
  Succeeds if the target and each other op of `of` touch no element in common,
  unless both only read it; if at most one of the two is seen outside memory;
  and if neither takes a result of the other as an operand. An op stands for all
  the ops in it. Two ops in a loop are compared within one iteration of it.

  ```mlir before
  func.func @halves(%a: memref<16xf32>, %x: f32) {
    affine.for %i = 0 to 8 {
      affine.store %x, %a[%i] : memref<16xf32>
    }
    affine.for %i = 8 to 16 {
      affine.store %x, %a[%i] : memref<16xf32>
    }
    return
  }
  ```

  ```mlir script
  %loops = transform.structured.match ops{["affine.for"]} in %root : (!any) -> !any
  transform.tenon.match.independent %loops with (of = %loops) : (!any, !any) -> ()
  ```

  A failure names the two accesses. The analysis and its limits are those of
  `transform.tenon.match.parallel`. Ops between the two are not considered.
}], options = (ins
    Tenon_Flag<"Take buffers not to overlap where `split_on_disjoint` could test it.">:$assume_disjoint),
  handles = [Tenon_Handle<"of", "The ops to compare each target with. With none, every target matches.">]>;

defm KernelSignature : Tenon_Matcher<"signature",
    "Matches a kernel by its structure and its shape", [{
  A kernel is a region that `group` made, or an outermost loop. Its *signature*
  is a line of text that is the same for the same work in any model, whatever the
  names and the values of the weights. `tenon-run --tune` writes scripts that find
  kernels by it. `within` finds all the kernels in the target that have it.

  | Kernel | The signature has |
  |---|---|
  | a region | its kind; then for each op that reduces, or else for the last op, the shapes, the types, the indices, and which inputs are constants |
  | a loop | the extent of each loop in the nest, and a digest of the ops, their types and their indices |

  ```mlir before
  func.func @clear(%m: memref<8x32xf32>, %zero: f32) {
    affine.for %i = 0 to 8 {
      affine.for %j = 0 to 32 {
        affine.store %zero, %m[%i, %j] : memref<8x32xf32>
      }
    }
    return
  }
  ```

  ```mlir script
  %kernels, %signatures = transform.tenon.match.signature %root {within}
    : (!any) -> (!any, !transform.any_param)
  transform.annotate %kernels "signature" = %signatures : !any, !transform.any_param
  ```

  ```mlir after
  func.func @clear(%m: memref<8x32xf32>, %zero: f32) {
    affine.for %i = 0 to 8 {
      affine.for %j = 0 to 32 {
        affine.store %zero, %m[%i, %j] : memref<8x32xf32>
      }
    } {signature = "loops: 8(32) 5419d169"}
    return
  }
  ```

  A failure says that the op is no kernel, or what its signature is.
}], options = (ins
    Tenon_Option<StrAttr, "The signature that it must have; by default any.">:$equals),
  produced = [Tenon_Handle<"kernel", "The kernel.">,
              Tenon_Param<"signature", "Its signature.">]>;

defm ChoiceMatcher : Tenon_Matcher<"choice",
    "Reads a size that was chosen for the kernel around an op", [{
  The dictionary `tenon.choices`, on the target or on the nearest op around it that
  has one, holds what a tuned script chose for that kernel. This op gives the entry
  `name` as a param, so that one op of a script can treat each kernel in its own way.

  ```mlir before
  func.func @clear(%m: memref<8xf32>, %zero: f32) attributes {tenon.choices = {unroll = 2}} {
    affine.for %i = 0 to 8 {
      affine.store %zero, %m[%i] : memref<8xf32>
    }
    return
  }
  ```

  ```mlir script
  %loops = transform.structured.match ops{["affine.for"]} in %root : (!any) -> !any
  %factors = transform.tenon.match.choice %loops {name = "unroll", otherwise = 4}
    : (!any) -> !transform.any_param
  transform.annotate %loops "factor" = %factors : !any, !transform.any_param
  ```

  ```mlir after
  func.func @clear(%m: memref<8xf32>, %zero: f32) attributes {tenon.choices = {unroll = 2}} {
    affine.for %i = 0 to 8 {
      affine.store %zero, %m[%i] : memref<8xf32>
    } {factor = 2}
    return
  }
  ```

  It fails if there is no such entry and no `otherwise`.
}], options = (ins
    Tenon_Option<StrAttr, "The entry's name. Required.">:$name,
    Tenon_Option<AnyAttr, "The value where nothing was chosen.">:$otherwise),
  produced = [Tenon_Param<"value", "The entry, or `otherwise`.">]>;

defm FindRemedy : Tenon_Matcher<"remedy",
    "Finds the step that removes the cause of a refusal", [{
  Asks `rewrite` about each target. Where it is refused, and the remedy is to
  apply the rewrite `by`, the results say to which op and with which options.
  Without `by`, the remedy looked for is `rewrite` itself with more options.
  `within` takes the ops that it would take for `rewrite`.

  ```mlir before
  func.func @fill(%m: memref<?xi32>, %n: index, %a: i32, %b: i32) {
    affine.for %i = 0 to %n {
      %q = arith.divui %a, %b : i32
      affine.store %q, %m[%i] : memref<?xi32>
    }
    return
  }
  ```

  ```mlir script
  %loops, %options = transform.tenon.match.remedy %root {within, rewrite = "hoist_invariants"}
    : (!any) -> (!any, !transform.any_param)
  transform.tenon.hoist_invariants %loops with (options = %options) : (!any, !transform.any_param) -> ()
  ```

  ```mlir after
  func.func @fill(%m: memref<?xi32>, %n: index, %a: i32, %b: i32) {
    %c0 = arith.constant 0 : index
    %runs = arith.cmpi slt, %c0, %n : index
    scf.if %runs {
      %q = arith.divui %a, %b : i32
      affine.for %i = 0 to %n {
        affine.store %q, %m[%i] : memref<?xi32>
      }
    }
    return
  }
  ```

  It gives only steps that apply, and one at most for each op. A target that is
  not refused, or has no such remedy, adds nothing to the results. It fails only
  for a malformed option.
}], options = (ins
    Tenon_Option<StrAttr, "The rewrite to ask, such as `fuse`. Required.">:$rewrite,
    Tenon_Option<DictionaryAttr, "Its options.">:$rewrite_options,
    Tenon_Option<StrAttr, "The rewrite that the remedy applies.">:$by),
  produced = [Tenon_Handle<"targets", "The op that each step aims at.">,
              Tenon_Param<"options", "The options of each step, as a dictionary.">,
              Tenon_Handle<"handles", "For a step with an option that takes a handle, such as `through`, its op.">]>;
