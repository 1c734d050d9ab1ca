defvar Tenon_UnrolledLoops = [
  Tenon_Handle<"main", "The loop over whole groups, unless no loop is left.">,
  Tenon_Handle<"remainder", "The loops for the other iterations, if any.">];

class Tenon_UnrollOptions<string defaultFactor> {
  dag options = (ins
    Tenon_Option<I64Attr, "The iterations in a group; " # defaultFactor #
                          " by default.">:$factor,
    Tenon_Flag<"Makes one group of all the iterations.">:$fully,
    Tenon_Option<I64Attr, "The most ops in the copies of one loop's body; "
                          "100000 by default.">:$budget);
}

let advisedOn = ["loop"] in
defm Unroll : Tenon_Rewrite<"unroll", "unroll",
    "Repeats a loop's body, by a factor or fully", [{
  Makes an `scf.for` or an `affine.for` run `factor` iterations at a time, and
  follows it with a remainder loop unless the factor is known to divide the trip
  count. A factor that reaches a constant trip count leaves no loop, and a loop
  that never runs is removed. Bounds and steps may be run-time values, unsigned
  or narrow: the new bounds never overflow. With `within`, the targets are the
  innermost loops.

  ```mlir before
  func.func @clear(%m: memref<5xf32>, %zero: f32) {
    affine.for %i = 0 to 5 {
      affine.store %zero, %m[%i] : memref<5xf32>
    }
    return
  }
  ```

  ```mlir script
  transform.tenon.unroll %root {within, factor = 2} : !any
  ```

  ```mlir after
  func.func @clear(%m: memref<5xf32>, %zero: f32) {
    affine.for %i = 0 to 4 step 2 {
      %next = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
      affine.store %zero, %m[%i] : memref<5xf32>
      affine.store %zero, %m[%next] : memref<5xf32>
    }
    affine.for %i = 4 to 5 {
      affine.store %zero, %m[%i] : memref<5xf32>
    }
    return
  }
  ```

  It refuses a factor below 1, copies past the budget, `fully` without a
  constant trip count, and a constant step whose product with the factor does
  not fit the loop's type when the trip count is not constant either.

  The induction variable has 2 to 64 bits, and constants in affine bounds are
  at most 2^60. An `affine.for` with several bounds stays affine by getting a
  remainder loop for each pair of them; at most one runs. Where its new bounds
  could overflow as affine expressions, `arith` computes them from symbols, or
  else an `affine.if` keeps the loop as it was for bounds beyond 2^61. A loop
  from `%n` to `%n + 4` unrolls fully, inside a test that the sum did not wrap.
}], erasesTarget = true, options = Tenon_UnrollOptions<"4">.options,
    produced = Tenon_UnrolledLoops>;

defvar Tenon_ReassociateOption = (ins
  Tenon_Flag<"Lets float reductions be reordered without `fastmath<reassoc>`.">:$reassociate);

let advisedOn = ["loop"] in
defm UnrollAndJam : Tenon_Rewrite<"unroll_and_jam", "unroll and jam",
    "Repeats an outer loop's body and merges the copies of its inner loops", [{
  Unrolls an `scf.for` or an `affine.for` as `transform.tenon.unroll` does, but
  the copies of each inner loop become one loop that does the work of all. An
  inner loop is only repeated if its bounds differ between the copies, or if it is
  in a branch other than an `scf.if` with no `else` that all copies take alike.
  A reduction that runs through an inner loop gets a partial
  result for each copy. With `within`, the targets are the outer loops of nests
  that are two or three levels high, or of the given height.

  ```mlir before
  func.func @clear(%m: memref<4x9xf32>, %zero: f32) {
    affine.for %i = 0 to 4 {
      affine.for %j = 0 to 9 {
        affine.store %zero, %m[%i, %j] : memref<4x9xf32>
      }
    }
    return
  }
  ```

  ```mlir script
  transform.tenon.unroll_and_jam %root {within, factor = 2} : !any
  ```

  ```mlir after
  func.func @clear(%m: memref<4x9xf32>, %zero: f32) {
    affine.for %i = 0 to 4 step 2 {
      %next = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
      affine.for %j = 0 to 9 {
        affine.store %zero, %m[%i, %j] : memref<4x9xf32>
        affine.store %zero, %m[%next, %j] : memref<4x9xf32>
      }
    }
    return
  }
  ```

  It refuses what `unroll` refuses, a loop with no inner loop to merge, accesses
  whose order would change, an op that may not return in or after a merged loop,
  and a carried value that an inner loop both needs and delays, unless that is a
  reduction that may be reordered.

  It merges loops down to 16 levels below the target.
}], erasesTarget = true,
    options = !con(Tenon_UnrollOptions<"2">.options, Tenon_ReassociateOption,
                   (ins Tenon_Option<I64Attr, "The levels of loops in the nests that `within` takes.">:$height)),
    produced = Tenon_UnrolledLoops>;

defvar Tenon_VectorizeOptions = !con((ins
    Tenon_Option<I64ArrayAttr, "The lanes for each loop from the target inwards; "
                               "0 leaves an inner loop scalar. By default, the "
                               "target's widest elements fill a vector register of the processor.">:$sizes,
    Tenon_Option<I64Attr, "The levels of loops in the nests that `within` takes; "
                          "one for each size by default.">:$height),
  Tenon_ReassociateOption);

let advisedOn = ["loop"] in
defm Vectorize : Tenon_Rewrite<"vectorize", "vectorize",
    "Runs the iterations of a loop nest in the lanes of vectors", [{
  Turns an `scf.for` or an `affine.for` into an `scf.for` over whole vectors,
  followed by one masked vector for the other iterations. Each positive entry of
  `sizes` is a dimension of the vectors, which may have any size;
  `transform.tenon.split_vector` takes them down to hardware vectors. Loops
  without a size run once for all lanes. With `within`, the targets are the
  nests of the given height that hold no vectors yet.

  ```mlir before
  func.func @square(%m: memref<16xf32>) {
    affine.for %i = 0 to 16 {
      %v = affine.load %m[%i] : memref<16xf32>
      %s = arith.mulf %v, %v : f32
      affine.store %s, %m[%i] : memref<16xf32>
    }
    return
  }
  ```

  ```mlir script
  transform.tenon.vectorize %root {within, sizes = [8]} : !any
  ```

  ```mlir after
  func.func @square(%m: memref<16xf32>) {
    %c0 = arith.constant 0 : index
    %c8 = arith.constant 8 : index
    %c16 = arith.constant 16 : index
    scf.for %i = %c0 to %c16 step %c8 {
      %v = vector.load %m[%i] : memref<16xf32>, vector<8xf32>
      %s = arith.mulf %v, %v : vector<8xf32>
      vector.store %s, %m[%i] : memref<16xf32>, vector<8xf32>
    }
    return
  }
  ```

  Bounds and steps may be run-time values. Values that are the same in all lanes
  stay scalars. Adjacent elements, in either direction, are one load or store;
  others are shuffled, gathered or accessed one by one. A branch that differs
  between lanes becomes masks, and a disabled lane neither traps nor touches
  memory. An op with no vector form, such as a call, runs lane by lane. Carried
  values must be reductions: sums, products, minima, maxima or bitwise ones,
  which may pass through branches and inner loops.

  It refuses accesses in one vector whose order would change, other carried
  values, float reductions that may not be reordered, inner loops whose bounds
  differ between lanes, values other than numbers that differ between lanes,
  allocations, ops that may not return, ops on vectors, and ops with regions
  other than `for` and `if`.

  A vector has at most 4 dimensions and 65536 lanes. Its rows times the loop's
  ops are at most 100000, and those nest at most 32 deep. Loops have
  `unroll`'s limits on the induction variable and on affine bounds.
}], erasesTarget = true, options = Tenon_VectorizeOptions, produced = [
  Tenon_Handle<"main", "The loop over whole vectors, unless there are none.">],
    facts = [Tenon_Param<"lanes", "For each loop that becomes a dimension of the vectors, as an array.">]>;

defm VectorizeIfDisjoint : Tenon_Matcher<"vectorize_if_disjoint",
    "Matches loops that only a possible overlap keeps from being vectorized", [{
  Takes the options of `transform.tenon.vectorize`, and succeeds on a loop of
  the height that `within` would take if `vectorize` refuses it, but would accept
  the copy that `transform.tenon.split_on_disjoint` makes of it.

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
  transform.tenon.match.vectorize_if_disjoint %loop : !any
  transform.annotate %loop "needs_test" : !any
  ```

  ```mlir after
  func.func @copy(%a: memref<8xf32>, %b: memref<8xf32>) {
    affine.for %i = 0 to 8 {
      %v = affine.load %a[%i] : memref<8xf32>
      affine.store %v, %b[%i] : memref<8xf32>
    } {needs_test}
    return
  }
  ```
}], options = Tenon_VectorizeOptions>;

defm LowerTransfer : Tenon_Rewrite<"lower_transfer", "lower the transfer",
    "Turns a vector transfer into loads or stores that stay in bounds", [{
  Replaces a `vector.transfer_read` or `vector.transfer_write` with one access
  for each row of the vector in memory. A row of adjacent elements is a
  `vector.load` or `vector.store`, masked if the transfer has a mask or may be
  out of bounds, at either end. Other rows, and those of tensors and of elements
  that are not whole bytes, go element by element. Permutations and broadcasts
  happen in registers. A `vector.mask` around the transfer goes with it, and may
  be the target.

  ```mlir before
  func.func @column(%m: memref<8x4xf32>, %i: index, %pad: f32) -> vector<4x2xf32> {
    %v = vector.transfer_read %m[%i, %i], %pad
        {in_bounds = [true, true], permutation_map = affine_map<(d0, d1) -> (d1, 0)>}
        : memref<8x4xf32>, vector<4x2xf32>
    return %v : vector<4x2xf32>
  }
  ```

  ```mlir script
  transform.tenon.lower_transfer %root {within} : !any
  ```

  ```mlir after
  func.func @column(%m: memref<8x4xf32>, %i: index, %pad: f32) -> vector<4x2xf32> {
    %row = vector.load %m[%i, %i] : memref<8x4xf32>, vector<4xf32>
    %rows = vector.broadcast %row : vector<4xf32> to vector<2x4xf32>
    %v = vector.transpose %rows, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
    return %v : vector<4x2xf32>
  }
  ```

  It refuses scalable vectors, a transfer that reinterprets the buffer's element
  type, elements that are not floats or signless integers, and a buffer of
  vectors under a `vector.mask`.

  A vector has at most 4096 rows of 65536 lanes.
}], erasesTarget = true>;

defm SplitVector : Tenon_Rewrite<"split_vector", "split the vector",
    "Turns an op on a virtual vector into ops on hardware vectors", [{
  Replaces an elementwise op, a `vector.load` or a `vector.store`, masked or
  not, with copies that each work on a 1-D vector of at most `lanes` lanes. The
  pieces pass directly between ops that are split together; canonicalization
  then removes the code that joins them. Loops go on carrying whole vectors.
  With `within`, the targets are the ops of those kinds on larger vectors.

  ```mlir before
  func.func @negate(%v: vector<1x8xf32>) -> vector<1x8xf32> {
    %n = arith.negf %v : vector<1x8xf32>
    return %n : vector<1x8xf32>
  }
  ```

  ```mlir script
  transform.tenon.split_vector %root {within, lanes = 8} : !any
  ```

  ```mlir after
  func.func @negate(%v: vector<1x8xf32>) -> vector<1x8xf32> {
    %row = vector.extract %v[0] : vector<8xf32> from vector<1x8xf32>
    %piece = arith.negf %row : vector<8xf32>
    %empty = arith.constant dense<0.0> : vector<1x8xf32>
    %n = vector.insert %piece, %empty [0] : vector<8xf32> into vector<1x8xf32>
    return %n : vector<1x8xf32>
  }
  ```

  It refuses other ops, scalable vectors, ops inside a `vector.mask`, and
  accesses whose lanes are not adjacent elements of whole bytes.

  An op becomes at most 4096 pieces.
}], erasesTarget = true, options = (ins
    Tenon_Option<I64Attr, "The lanes of a hardware vector; 8 by default.">:$lanes)>;
