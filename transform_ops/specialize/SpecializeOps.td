include "interfaces/Rewrite.td"

defvar splitOptions = (ins
    Tenon_Option<ArrayAttr, "The values to test for. By default, those of the op's `pin_to_constants`.">:$constants,
    Tenon_Flag<"Copy the code only as far as the value's last use.">:$until_last_use,
    Tenon_Flag<"Take the value not to be poison, and so create no `llvm.freeze`.">:$assume_defined,
    Tenon_Option<I64Attr, "The most copies of any one op. By default, 256.">:$max_copies,
    Tenon_Option<I64Attr, "The most ops in all the copies for one target. By default, 1,000,000.">:$max_ops,
    Tenon_Option<StrAttr, "A file from `count_values`, to take the constants from. A relative path starts at the script's folder.">:$profile,
    Tenon_Option<AnyAttr, "The share of the profile's calls to cover, from 0 to 1. By default, 0.9.">:$share,
    Tenon_Option<AnyAttr, "The least share of the calls that earns a branch. By default, 0.02.">:$min_share);

defm SplitOnConstant : Tenon_Rewrite<"split_on_constant", "split",
    "Branches to copies of the code in which a value is a constant", [{
  Tests a value against each distinct constant, and makes the code that follows
  it one branch for each, plus a fallback for all other values. The target is a
  value handle, or an op with one result. `within` takes the ops that carry
  `pin_to_constants`, an attribute that the rewrite removes.

  ```mlir before
  func.func @scale(%x: i32, %factor: i32) -> i32 {
    %k = arith.addi %factor, %factor : i32
    %r = arith.muli %x, %k : i32
    return %r : i32
  }
  ```

  ```mlir script
  %k = transform.structured.match ops{["arith.addi"]} in %root : (!any) -> !any
  %branches, %fallback = transform.tenon.split_on_constant %k {constants = [8]}
    : (!any) -> (!any, !any)
  ```

  ```mlir after
  func.func @scale(%x: i32, %factor: i32) -> i32 {
    %k = arith.addi %factor, %factor : i32
    %tested = arith.constant 8 : i32
    %is_8 = arith.cmpi eq, %k, %tested : i32
    %r = scf.if %is_8 -> i32 {
      %branch = scf.execute_region -> i32 {
        %c8 = arith.constant 8 : i32
        %p = arith.muli %x, %c8 : i32
        scf.yield %p : i32
      }
      scf.yield %branch : i32
    } else {
      %fallback = scf.execute_region -> i32 {
        %p = arith.muli %x, %k : i32
        scf.yield %p : i32
      }
      scf.yield %fallback : i32
    }
    return %r : i32
  }
  ```

  Several constants give one `scf.index_switch`. Since MLIR bufferizes that
  wrongly if its tensors are written later, they give a chain of `scf.if` unless
  each tensor result is newly written and only returned.

  The value is an integer, an index, a float, or of a type that implements
  `PinnableTypeInterface`. Floats are compared by their bits. An entry without a
  type takes the value's. If the value may be poison, each test goes through
  `llvm.freeze`.

  The code that follows is the rest of the value's block and the blocks that it
  dominates. Those blocks stay outside if they hold exception handling, or pass
  tensors to more than one exit. `until_last_use` stops sooner, unless the value
  is used in another block or later affine ops depend on the copied code. Where
  nesting would cost an affine op its symbols, every branch and the fallback
  become functions, and the results name those.

  If the value is a `tensor.dim` or a `memref.dim`, the dimension is static in
  each branch, and so are the shapes that follow from it. Size arithmetic and
  `scf.if`s on it are folded there. For `until_last_use`, a use of the tensor or
  memref counts as a use of its size. Sizes that are computed from any other
  value, such as those of a tile from an `affine.min`, become static too.

  With a `profile`, the constants are the most frequent values in it, as many as
  cover `share` of the calls. The targets are then those of `count_values`, and
  a branch of a function tests several of its arguments together.
  [Profiles](../profiles.md) says how they are chosen. It warns if they fall
  short of `share`, and refuses a profile that has no counts of the target. One
  that can't be read stops the script.

  A branch keeps dynamic shapes if static ones would contradict each other, or if
  the size is 0, since MLIR rejects every slice of a static size of 0. It is a
  plain copy, without the constant, if that alone would lead to such shapes or
  make an op invalid, as a step of 0 does to an `scf.parallel`.

  It refuses an entry of another type or out of range, and names it. It refuses
  a region that can't hold a branch, such as that of `vector.mask` or of an
  unregistered op, and code that can't be copied: barriers and other collective
  ops, `musttail` calls, `llvm.invoke` and symbols.

  It refuses past `max_copies` or `max_ops`. Annotations in the copied code count
  as if they were honoured too, so of 30 in a row with one constant each, the
  last 8 are honoured.

  The original ops move to the fallback, and handles to them stay valid.
}], erasesTarget = false, options = splitOptions,
  produced = [Tenon_Handle<"branches", "The `scf.execute_region` of each distinct constant, in order.">,
              Tenon_Handle<"fallback", "The `scf.execute_region` for all other values.">,
              Tenon_Handle<"dispatch", "The `scf.if` or `scf.index_switch`.">],
  takesValues = true>;

defm Outline : Tenon_Rewrite<"outline", "outline",
    "Moves code to a private function, and calls that", [{
  Outlines the target, or with `through` a run of ops that starts at it, or with
  `arm` a branch of a conditional. Values from outside become arguments, except
  constants, which are copied in unless a tensor result may be a view of them.
  Values that are used later become results.
  `within` takes the ops that carry `tenon.outline = "name"`, an attribute that
  the rewrite removes.

  ```mlir before
  func.func @clamp(%x: i32, %limit: i32) -> i32 {
    %zero = arith.constant 0 : i32
    %low = arith.maxsi %x, %zero : i32
    %r = arith.minsi %low, %limit : i32
    return %r : i32
  }
  ```

  ```mlir script
  %max = transform.structured.match ops{["arith.maxsi"]} in %root : (!any) -> !any
  %function, %call = transform.tenon.outline %max {name = "relu"} : (!any) -> (!any, !any)
  ```

  ```mlir after
  func.func @clamp(%x: i32, %limit: i32) -> i32 {
    %zero = arith.constant 0 : i32
    %low = func.call @relu(%x) : (i32) -> i32
    %r = arith.minsi %low, %limit : i32
    return %r : i32
  }
  func.func private @relu(%x: i32) -> i32 {
    %zero = arith.constant 0 : i32
    %r = arith.maxsi %x, %zero : i32
    return %r : i32
  }
  ```

  The function is of the same kind as the one around the target, which must
  implement `OutlineHostOpInterface`, as `func.func` and `llvm.func` do. It goes
  beside that one, in the same symbol table. A name that is taken gets a number.

  It refuses if stack memory that the code allocates may be reached afterwards:
  if its address is yielded, stored, or passed to a callee that might keep it. It
  refuses a terminator, a result that a later affine op takes as a dimension, and
  the regions and ops that `split_on_constant` refuses. The script must run on
  the symbol table, not on the function alone.

  The ops move, and handles to them stay valid.
}], erasesTarget = false, options = (ins
    Tenon_Option<StrAttr, "The function's name. By default, that of `tenon.outline`, or else `HOST_outlined`.">:$name,
    Tenon_Option<I64Attr, "The arm to outline, of a target that implements `ConditionalOpInterface`. The default arm is last.">:$arm),
  produced = [Tenon_Handle<"function", "The new function.">,
              Tenon_Handle<"call", "The call to it.">],
  handles = [Tenon_Handle<"through", "A later op in the target's block: the last one to outline.">]>;

defm Pin : Tenon_Rewrite<"pin", "pin",
    "Branches to functions in which a value is a constant", [{
  Does what `split_on_constant` does, then outlines the branch of each constant
  as `HOST_pinned_CONSTANT`. A pinned dimension is static in the function's type.
  In a tiled loop, the function updates its tile in place: an argument that is a
  slice gets a `bufferization.buffer_layout`, so that it is not copied.

  ```mlir before
  func.func @negate(%x: tensor<?xf32>) -> tensor<?xf32> {
    %c0 = arith.constant 0 : index
    %n = tensor.dim {pin_to_constants = [8]} %x, %c0 : tensor<?xf32>
    %init = tensor.empty(%n) : tensor<?xf32>
    %y = linalg.negf ins(%x : tensor<?xf32>) outs(%init : tensor<?xf32>) -> tensor<?xf32>
    return %y : tensor<?xf32>
  }
  ```

  ```mlir script
  %functions = transform.tenon.pin %root {within} : (!any) -> !any
  ```

  ```mlir after
  func.func @negate(%x: tensor<?xf32>) -> tensor<?xf32> {
    %c0 = arith.constant 0 : index
    %n = tensor.dim %x, %c0 : tensor<?xf32>
    %c8 = arith.constant 8 : index
    %is_8 = arith.cmpi eq, %n, %c8 : index
    %r = scf.if %is_8 -> tensor<?xf32> {
      %static = tensor.cast %x : tensor<?xf32> to tensor<8xf32>
      %y = func.call @negate_pinned_8(%static) : (tensor<8xf32>) -> tensor<?xf32>
      scf.yield %y : tensor<?xf32>
    } else {
      %fallback = scf.execute_region -> tensor<?xf32> {
        %init = tensor.empty(%n) : tensor<?xf32>
        %y = linalg.negf ins(%x : tensor<?xf32>) outs(%init : tensor<?xf32>) -> tensor<?xf32>
        scf.yield %y : tensor<?xf32>
      }
      scf.yield %fallback : tensor<?xf32>
    }
    return %r : tensor<?xf32>
  }
  func.func private @negate_pinned_8(%x: tensor<8xf32>) -> tensor<?xf32> {
    %init = tensor.empty() : tensor<8xf32>
    %y = linalg.negf ins(%x : tensor<8xf32>) outs(%init : tensor<8xf32>) -> tensor<8xf32>
    %r = tensor.cast %y : tensor<8xf32> to tensor<?xf32>
    return %r : tensor<?xf32>
  }
  ```

  It refuses what `split_on_constant` or `outline` would, and has the limits of
  the first.
}], erasesTarget = false, options = splitOptions,
  produced = [Tenon_Handle<"functions", "The function of each distinct constant, in order.">,
              Tenon_Handle<"fallback", "The `scf.execute_region` for all other values, or its function where affine symbols need one.">,
              Tenon_Handle<"dispatch", "The `scf.if` or `scf.index_switch`.">],
  takesValues = true>;

let advisedWith = []<string> in
defm CountValues : Tenon_Rewrite<"count_values", "count the values",
    "Makes the program write a profile of the values that it meets", [{
  Counts how often each value occurs, so that `pin` can choose from them. Of a
  function it counts the arguments' dynamic sizes and integer scalars together.
  Any other target is a value handle, or an op with one result: a scalar, or a
  tensor or memref whose dynamic sizes are counted. `within` takes the public
  functions that have something to count.

  ```mlir file=count.mlir
  func.func @repeat(%x: tensor<?xf32>, %times: i32) -> tensor<?xf32> {
    return %x : tensor<?xf32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      transform.tenon.count_values %root {within, file = "calls.json"} : !transform.any_op
      transform.yield
    }
  }
  ```

  ```console
  $ tenon-run count.mlir --script count.mlir --input 8xf32 --input 3 --output _
  $ cat calls.json
  {"tenon_profile": 1, "records": [
  {"function": "repeat", "counted": ["size 0 of argument 0: tensor<?xf32>","argument 1: i32"], "counts": [
    {"values": [8, 3], "calls": 1}
  ], "other_calls": 0}
  ]}
  ```

  The counters and the code that writes them are added to the module, in the
  LLVM dialect, and need only the C library. Any number of threads may count.
  The program adds its counts to `file` when it exits or is unloaded, and when
  its host calls `int32_t tenon_write_profile(const char *path)`.
  [Profiles](../profiles.md) has the details, and the format.

  It refuses a scalar that is not an index, or a signless integer or a float of
  up to 64 bits, and a region that can't hold a call. It refuses a module that
  has the writer's name, or has another use for a name of the C library that the
  counters need, such as `fopen`. The script must run on the module.

  It erases nothing.
}], erasesTarget = false, options = (ins
    Tenon_Option<StrAttr, "Where the program writes, relative to its working directory; `\"\"` for only where its host says. By default, `tenon-profile.json`.">:$file,
    Tenon_Option<StrAttr, "The name of the function that writes the profile. By default, `tenon_write_profile`.">:$writer),
  produced = [Tenon_Handle<"counter", "The `llvm.call` that counts.">],
  takesValues = true>;

let advisedOn = ["call"] in
defm SpecializeCall : Tenon_Rewrite<"specialize_call", "specialize the call",
    "Calls a copy of the callee that has the constant arguments built in", [{
  Copies the callee, replaces the arguments that are constant scalars at the
  call, and redirects the call. Calls with the same constants share a copy. The
  callee itself stays as it is, for other callers and for whatever took its
  address. `within` takes every call that has a constant scalar argument, and
  with `skip_refused` also those in the copies.

  ```mlir before
  func.func @scale(%x: i32, %k: i32) -> i32 {
    %r = arith.muli %x, %k : i32
    return %r : i32
  }
  func.func @quadruple(%x: i32) -> i32 {
    %four = arith.constant 4 : i32
    %r = func.call @scale(%x, %four) : (i32, i32) -> i32
    return %r : i32
  }
  ```

  ```mlir script
  %call = transform.structured.match ops{["func.call"]} in %root : (!any) -> !any
  %copy = transform.tenon.specialize_call %call : (!any) -> !any
  ```

  ```mlir after
  func.func @scale(%x: i32, %k: i32) -> i32 {
    %r = arith.muli %x, %k : i32
    return %r : i32
  }
  func.func private @scale_x_4(%x: i32) -> i32 {
    %four = arith.constant 4 : i32
    %r = arith.muli %x, %four : i32
    return %r : i32
  }
  func.func @quadruple(%x: i32) -> i32 {
    %four = arith.constant 4 : i32
    %r = func.call @scale_x_4(%x) : (i32) -> i32
    return %r : i32
  }
  ```

  It folds nothing, so recursion meets no new constant and ends.

  It refuses an indirect or `musttail` call, and a callee that has no body, is
  variadic, may be replaced by the linker, lies in another symbol table, or does
  not implement `OutlineHostOpInterface`. It refuses constants that would make an
  op of the callee invalid, its shapes contradict each other, or one of them
  empty. It refuses past `max_copies` or `max_ops`. The script must run on the
  symbol table.

  The call changes in place.
}], erasesTarget = false, options = (ins
    Tenon_Option<ArrayAttr, "The positions of the arguments to build in. By default, all that are constant scalars.">:$arguments,
    Tenon_Option<I64Attr, "The most copies of one function for calls that are themselves in copies. By default, 256.">:$max_copies,
    Tenon_Option<I64Attr, "The most ops in all the copies that this op makes. By default, 1,000,000.">:$max_ops),
  produced = [Tenon_Handle<"copy", "The function that is now called.">]>;

defm SplitOnDisjoint : Tenon_Rewrite<"split_on_disjoint",
    "split on disjoint buffers",
    "Branches to a copy in which buffers are known not to overlap", [{
  Tests at run time whether the buffers that the target accesses share any
  address. If not, a copy of the target runs, on new names for the buffers whose
  `tenon.disjoint` tags let Tenon's other rewrites reorder its accesses.
  Otherwise the target itself runs, and handles to it stay valid.

  ```mlir before
  func.func @copy(%a: memref<8xf32>, %b: memref<8xf32>) {
    affine.for %i = 0 to 8 {
      %v = affine.load %a[%i] : memref<8xf32>
      affine.store %v, %b[%i] : memref<8xf32>
    }
    return
  }
  ```

  ```mlir script
  %loop = transform.structured.match ops{["affine.for"]} in %root : (!any) -> !any
  %copy = transform.tenon.split_on_disjoint %loop : (!any) -> !any
  transform.tenon.match.parallel %copy : !any
  ```

  ```mlir after
  func.func @copy(%a: memref<8xf32>, %b: memref<8xf32>) {
    %a_begin = memref.extract_aligned_pointer_as_index %a : memref<8xf32> -> index
    %a_bytes = arith.constant 32 : index
    %a_end = arith.addi %a_begin, %a_bytes : index
    %b_begin = memref.extract_aligned_pointer_as_index %b : memref<8xf32> -> index
    %b_bytes = arith.constant 32 : index
    %b_end = arith.addi %b_begin, %b_bytes : index
    %below = arith.cmpi ule, %a_end, %b_begin : index
    %above = arith.cmpi ule, %b_end, %a_begin : index
    %disjoint = arith.ori %below, %above : i1
    scf.if %disjoint {
      %p = memref.assume_alignment %a, 1 {tenon.disjoint = distinct[0]<>} : memref<8xf32>
      %q = memref.assume_alignment %b, 1 {tenon.disjoint = distinct[1]<>} : memref<8xf32>
      affine.for %i = 0 to 8 {
        %v = affine.load %p[%i] : memref<8xf32>
        affine.store %v, %q[%i] : memref<8xf32>
      }
    } else {
      affine.for %i = 0 to 8 {
        %v = affine.load %a[%i] : memref<8xf32>
        affine.store %v, %b[%i] : memref<8xf32>
      }
    } {tenon.disjoint = [distinct[0]<>, distinct[1]<>]}
    return
  }
  ```

  The test covers each buffer that may overlap another, where one of the two is
  written. It compares the ranges from lowest to highest address, with offsets,
  strides of either sign and element sizes. Several views of one buffer are
  tested as that buffer, or against each other if no other buffer is in doubt.
  With `through`, temporaries that only the copied ops use move into both arms.
  `within` takes outermost loops.

  It refuses if there is nothing to test: the buffers are known to be distinct,
  are only read, are defined inside the target, have no strided layout, lie in
  different memory spaces, or have elements whose size depends on the target
  machine. It also refuses if an affine op would lose a symbol to the branch, and
  the regions and ops that `split_on_constant` refuses.

  It tests at most 16 buffers, and refuses past that. Views that interleave count
  as overlapping, and so do two tested buffers that are only read.

  The tags cover the tested elements alone, not what a callee reaches from them.
  A `memref.reinterpret_cast` is tested for itself, if its operands are known
  before the target. The tags promise nothing to other tools, so the buffers
  may be parts of one allocation. It erases nothing.
}], erasesTarget = false,
  produced = [Tenon_Handle<"copy", "The copy of the target that has distinct buffers.">,
              Tenon_Handle<"guard", "The `scf.if` that holds both versions.">],
  handles = [Tenon_Handle<"through", "A later op in the target's block. All ops up to it are copied under one test.">]>;
