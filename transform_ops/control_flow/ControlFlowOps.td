include "interfaces/Rewrite.td"

defvar Tenon_MovedOps = [
  Tenon_Handle<"moved", "The ops that moved, each after those that it uses.">];

defvar Tenon_LiftFacts = [
    Tenon_Param<"depth", "The most loops and conditionals that one op leaves.">,
    Tenon_Param<"moved", "How many ops move.">];

let advisedOn = ["conditional"] in
defm Hoist : Tenon_Rewrite<"hoist", "hoist",
    "Moves the ops that are safe to speculate out of a conditional", [{
  Moves ops out of the arms of an `scf.if`, an `affine.if`, an
  `scf.index_switch` or any other op with `ConditionalOpInterface`. An op moves
  if it has no effect, cannot trap, and uses nothing that stays. The others stay
  and hold nothing else back. An op in a nested conditional moves as far as it
  can, but never out of a loop or any other region. With `within`, the targets
  are the outermost conditionals.

  ```mlir before
  func.func @share(%ok: i1, %a: i32, %b: i32) -> i32 {
    %r = scf.if %ok -> i32 {
      %square = arith.muli %a, %a : i32
      %part = arith.divui %square, %b : i32
      scf.yield %part : i32
    } else {
      scf.yield %a : i32
    }
    return %r : i32
  }
  ```

  ```mlir script
  transform.tenon.hoist %root {within} : !any
  ```

  ```mlir after
  func.func @share(%ok: i1, %a: i32, %b: i32) -> i32 {
    %square = arith.muli %a, %a : i32
    %r = scf.if %ok -> i32 {
      %part = arith.divui %square, %b : i32
      scf.yield %part : i32
    } else {
      scf.yield %a : i32
    }
    return %r : i32
  }
  ```

  It refuses if no op can move, with the reason for the first that is held back.
  A nested conditional moves whole only if its condition cannot be poison, and a
  loop only if no body in it runs more than 4096 times.
}], erasesTarget = false, options = (ins
    Tenon_Option<I64Attr, "The most ops that move for one target, first come "
                          "first served. Constants are free. No limit by "
                          "default.">:$budget),
    produced = Tenon_MovedOps,
    facts = Tenon_LiftFacts>;

let advisedOn = ["loop"] in
defm HoistInvariants : Tenon_Rewrite<"hoist_invariants", "hoist",
    "Moves invariant ops out of a loop, and adds no trap", [{
  Moves the ops that give the same result in each iteration out of an `scf.for`,
  `scf.while`, `scf.parallel`, `scf.forall`, `affine.for`, `affine.parallel` or
  any other op with `LoopLikeOpInterface`. An op in a nested loop leaves as many
  loops as it can. With `within`, the targets are the outermost loops.

  An op that may trap, reads memory or calls a function moves only if it was
  sure to run: it is under no branch, nothing before it can stop the iteration,
  and the loop is proven to run, or `guard` is given. Nothing in the loop may
  write or free what it reads, through any view, alias or call.

  ```mlir before
  func.func @sum(%n: index, %a: i32, %b: i32) -> i32 {
    %r = affine.for %i = 0 to %n iter_args(%s = %a) -> i32 {
      %square = arith.muli %a, %a : i32
      %rest = arith.remui %square, %b : i32
      %next = arith.addi %s, %rest : i32
      affine.yield %next : i32
    }
    return %r : i32
  }
  ```

  ```mlir script
  transform.tenon.hoist_invariants %root {within, guard} : !any
  ```

  ```mlir after
  func.func @sum(%n: index, %a: i32, %b: i32) -> i32 {
    %c0 = arith.constant 0 : index
    %runs = arith.cmpi slt, %c0, %n : index
    %r = scf.if %runs -> i32 {
      %square = arith.muli %a, %a : i32
      %rest = arith.remui %square, %b : i32
      %sum = affine.for %i = 0 to %n iter_args(%s = %a) -> i32 {
        %next = arith.addi %s, %rest : i32
        affine.yield %next : i32
      }
      scf.yield %sum : i32
    } else {
      scf.yield %a : i32
    }
    return %r : i32
  }
  ```

  It refuses if no op can move, with the reason for the first invariant op that
  is held back. Ops that write or allocate never move. A guard is added only
  where an op needs it, and that op stops inside it. There is none for the body
  of an `scf.while`, or for an `affine.parallel` with results. In a loop of at
  most 512 ops, 32 reads are compared with the writes element by element. Beyond
  that, any write to the same buffer holds a read back.
}], erasesTarget = false, options = (ins
    Tenon_Flag<"Puts a loop that may not run under a test that it does.">:$guard,
    Tenon_Flag<"Also takes invariant ops from under the loop's conditionals, if "
               "they are safe to speculate.">:$through_conditionals),
    produced = Tenon_MovedOps,
    facts = Tenon_LiftFacts>;

let advisedOn = ["conditional"] in
defm Sink : Tenon_Rewrite<"sink", "sink",
    "Moves the ops that only one arm uses into that arm", [{
  Takes the ops before a conditional in its block, and the ops in its arms, and
  moves each into the innermost arm that holds all its users. An op never enters
  a loop or any other region, and a read never passes an op that may write or
  free its buffer. Constants stay. With `within`, the targets are the outermost
  conditionals.

  ```mlir before
  func.func @swap(%use: i1, %cell: memref<i32>, %x: i32) -> i32 {
    %old = memref.load %cell[] : memref<i32>
    %product = arith.muli %old, %x : i32
    memref.store %x, %cell[] : memref<i32>
    %r = scf.if %use -> i32 {
      scf.yield %product : i32
    } else {
      scf.yield %x : i32
    }
    return %r : i32
  }
  ```

  ```mlir script
  transform.tenon.sink %root {within} : !any
  ```

  ```mlir after
  func.func @swap(%use: i1, %cell: memref<i32>, %x: i32) -> i32 {
    %old = memref.load %cell[] : memref<i32>
    memref.store %x, %cell[] : memref<i32>
    %r = scf.if %use -> i32 {
      %product = arith.muli %old, %x : i32
      scf.yield %product : i32
    } else {
      scf.yield %x : i32
    }
    return %r : i32
  }
  ```

  It refuses if no op can move. An op stays if it does more than read and
  compute, if it may not return, or if an affine op needs it at the top level as
  a symbol; after 256 uses the search takes it that one does. A read passes at
  most 256 writes to other buffers, and a conditional does not sink to where it
  would nest more than 16 deep.
}], erasesTarget = false, produced = Tenon_MovedOps>;

defm ToSelect : Tenon_Rewrite<"to_select", "convert to selects",
    "Replaces a conditional with its arms and selects", [{
  Runs all the arms of a conditional, and picks each result with `arith.select`.
  The conditionals in its arms become selects too. With `within`, the targets
  are all the conditionals, outer first, so nested ones need `skip_refused`.

  ```mlir before
  func.func @step(%up: i1, %a: i32, %b: i32) -> i32 {
    %r = scf.if %up -> i32 {
      %sum = arith.addi %a, %b : i32
      scf.yield %sum : i32
    } else {
      scf.yield %a : i32
    }
    return %r : i32
  }
  ```

  ```mlir script
  transform.tenon.to_select %root {within} : !any
  ```

  ```mlir after
  func.func @step(%up: i1, %a: i32, %b: i32) -> i32 {
    %sum = arith.addi %a, %b : i32
    %r = arith.select %up, %sum, %a : i32
    return %r : i32
  }
  ```

  It refuses if an op in an arm is not safe to speculate, if the arms are over
  the budget, or if an affine op needs a result as a symbol that a select would
  not be.
}], erasesTarget = true, options = (ins
    Tenon_Option<I64Attr, "The most ops in all the arms. Constants are free. No "
                          "limit by default.">:$budget),
    produced = [Tenon_Handle<"selects", "The new `arith.select` ops.">],
    facts = [Tenon_Param<"cost", "The ops in all the arms, as `budget` counts them.">]>;

defm Unswitch : Tenon_Rewrite<"unswitch", "unswitch",
    "Moves invariant conditionals outside their loop", [{
  Turns a loop around an invariant conditional into that conditional around one
  copy of the loop for each arm. The ops that compute the condition move with
  it, and all conditionals with the same operands are decided at once. Aimed at
  a loop, it goes on with each copy while the budget lasts. Aimed at a
  conditional, it takes only that one out of its nearest loop, and handles into
  that loop then name the last copy. With `within`, the targets are all the
  loops, inner first, so nested ones need `skip_refused`.

  ```mlir before
  func.func @sum(%m: memref<8xi32>, %clear: i1, %zero: i32) -> i32 {
    %r = affine.for %i = 0 to 8 iter_args(%s = %zero) -> i32 {
      %v = affine.load %m[%i] : memref<8xi32>
      scf.if %clear {
        affine.store %zero, %m[%i] : memref<8xi32>
      }
      %next = arith.addi %s, %v : i32
      affine.yield %next : i32
    }
    return %r : i32
  }
  ```

  ```mlir script
  transform.tenon.unswitch %root {within} : !any
  ```

  ```mlir after
  func.func @sum(%m: memref<8xi32>, %clear: i1, %zero: i32) -> i32 {
    %r = scf.if %clear -> i32 {
      %cleared = affine.for %i = 0 to 8 iter_args(%s = %zero) -> i32 {
        %v = affine.load %m[%i] : memref<8xi32>
        affine.store %zero, %m[%i] : memref<8xi32>
        %next = arith.addi %s, %v : i32
        affine.yield %next : i32
      }
      scf.yield %cleared : i32
    } else {
      %kept = affine.for %i = 0 to 8 iter_args(%s = %zero) -> i32 {
        %v = affine.load %m[%i] : memref<8xi32>
        %next = arith.addi %s, %v : i32
        affine.yield %next : i32
      }
      scf.yield %kept : i32
    }
    return %r : i32
  }
  ```

  A condition that may be poison is tested only where the loop would have tested
  it: if the loop may not run, an `arith.select` zeroes it there, and an
  `affine.if` becomes an `scf.if`. If such a conditional is under another
  branch, or after an op that may not return, it is refused without `freeze`.

  It also refuses if no condition is invariant and safe to compute before the
  loop, if the copies are over the budget, or if it would copy a barrier or
  another collective op while threads may differ on the condition. It gives a
  loop up after 16 of its invariant conditionals are refused.
}], erasesTarget = true, options = (ins
    Tenon_Option<I64Attr, "The most ops that the copies of one loop add; 1000 "
                          "by default. Arms move, so they do not count.">:$budget,
    Tenon_Flag<"Allows `llvm.freeze` on a condition that may be poison.">:$freeze),
    produced = [
      Tenon_Handle<"conditionals", "The new conditionals, outer first.">,
      Tenon_Handle<"loops", "The loops under them.">],
    facts = [
      Tenon_Param<"depth", "In how many loops, up to 16, the first condition is invariant, from its own loop outwards.">,
      Tenon_Param<"added", "The ops that unswitching on that condition adds, as `budget` counts them.">]>;
