// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics -o /dev/null

!any = !transform.any_op
!m = memref<64x64xi32>

func.func @dependences(%m: !m, %other: !m, %cube: memref<9x9xi32>) {
  // expected-warning @below {{cannot tile: the new order would reverse a dependence; skew by 2 first}}
  // expected-note @below {{this loop carries the dependence, at distance (1, -2)}}
  affine.for %i = 1 to 64 {
    affine.for %j = 0 to 62 {
      // expected-note @below {{which this may then read}}
      %v = affine.load %m[%i - 1, %j + 2] : !m
      // expected-note @below {{this may write an element}}
      affine.store %v, %m[%i, %j] : !m
    }
  } {tile}
  // expected-warning @below {{cannot interchange: the new order would reverse a dependence, if two buffers overlap; 'split_on_disjoint' tests that at run time}}
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      // expected-note @below {{this may read one buffer}}
      %v = affine.load %other[%i, %j] : !m
      // expected-note @below {{this may write the other}}
      affine.store %v, %m[%i, %j] : !m
    }
  } {turn}
  // expected-warning @below {{skew loop 1 by 1 times loop 0, then loop 2 by 1 times loop 0 first}}
  // expected-note @below {{this loop carries the dependence, at distance (1 to 3, -1, -1)}}
  affine.for %t = 0 to 4 {
    affine.for %i = 0 to 8 {
      affine.for %j = 0 to 8 {
        // expected-note @below {{which this may then read}}
        %v = affine.load %cube[%i + 1, %j + 1] : memref<9x9xi32>
        // expected-note @below {{this may write an element}}
        affine.store %v, %cube[%i, %j] : memref<9x9xi32>
      }
    }
  } {tile_three}
  return
}

func.func @imperfect(%m: !m, %x: i32) {
  // expected-warning @below {{its parts cannot run one after the other; 'fuse' them first}}
  // expected-note @below {{this loop carries the dependence, at distance (1 to 7)}}
  affine.for %t = 0 to 8 {
    affine.for %i = 0 to 64 {
      // expected-note @below {{which this may then write}}
      affine.store %x, %m[0, %i] : !m
    }
    affine.for %i = 0 to 64 {
      // expected-note @below {{this may read an element}}
      %v = affine.load %m[0, %i] : !m
      affine.store %v, %m[%t + 1, %i] : !m
    }
  } {tile}
  // expected-warning @below {{the nest is not perfect, and a value passes from one of its parts to another}}
  affine.for %i = 0 to 64 {
    // expected-note @below {{it is made here}}
    %v = affine.load %m[%i, 0] : !m
    affine.for %j = 0 to 64 {
      affine.store %v, %m[%i, %j] : !m
    }
  } {turn}
  // expected-warning @below {{the target is not a nest of 2 loops}}
  affine.for %i = 0 to 64 {
    // expected-note @below {{this one does not count, as it and the loop around it carry different values}}
    %sum = affine.for %j = 0 to 64 iter_args(%s = %x) -> i32 {
      affine.yield %s : i32
    }
    affine.store %sum, %m[%i, 0] : !m
  } {turn}
  // expected-warning @below {{a nest that carries values must be perfect; 'distribute' it first}}
  // expected-note @below {{the target is here}}
  %all = affine.for %i = 0 to 64 iter_args(%a = %x) -> i32 {
    affine.store %x, %m[%i, 0] : !m
    %row = affine.for %j = 0 to 64 iter_args(%b = %a) -> i32 {
      %next = arith.addi %b, %x : i32
      affine.yield %next : i32
    }
    affine.yield %row : i32
  } {turn}
  return
}

func.func @bodies(%f: f32, %holds: i1) {
  // expected-warning @below {{reassoc}}
  %all = affine.for %i = 0 to 64 iter_args(%a = %f) -> f32 {
    %row = affine.for %j = 0 to 64 iter_args(%b = %a) -> f32 {
      // expected-note @below {{this is the reduction}}
      %next = arith.addf %b, %f : f32
      affine.yield %next : f32
    }
    affine.yield %row : f32
  } {turn}
  // expected-warning @below {{later iterations would start before an op that may stop the loop}}
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      // expected-note @below {{this may not return}}
      cf.assert %holds, "no"
    }
  } {turn}
  return
}

func.func @bounds(%m: !m, %x: i32, %n: index, %small: i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-warning @below {{a bound is not linear in the outer induction variables, or is too large}}
  scf.for %i = %c0 to %n step %c1 {
    %square = arith.muli %i, %i : index
    // expected-note @below {{this is the loop}}
    scf.for %j = %c0 to %square step %c1 {
    }
  } {tile}
  // expected-warning @below {{a step is not a constant of at most 2^32}}
  // expected-note @below {{this is the loop}}
  scf.for %i = %c0 to %n step %n {
  } {peel}
  // expected-warning @below {{the lower bounds of a loop are not a whole number of steps apart}}
  // expected-note @below {{this is the loop}}
  affine.for %i = max affine_map<()[n] -> (n, 0)>()[%n] to 64 step 2 {
  } {peel}
  %one = arith.constant 1 : i8
  %large = arith.constant 200 : i8
  // expected-warning @below {{a bound of an unsigned loop may have its top bit set}}
  // expected-note @below {{this is the loop}}
  scf.for unsigned %i = %one to %large step %one : i8 {
  } {peel}
  // expected-warning @below {{cannot skew: a new bound could be beyond 2^60}}
  // expected-note @below {{the target is here}}
  affine.for %i = 0 to 288230376151711744 {
    affine.for %j = 0 to 8 {
    }
  } {skew}
  // expected-warning @below {{the bounds of an 'affine.for' cannot follow the induction variable of another kind of loop}}
  scf.for %i = %c0 to %n step %c1 {
    // expected-note @below {{this is the inner loop}}
    affine.for %j = 0 to 8 {
    }
  } {skew}
  // expected-warning @below {{cannot skew: the target is not a nest of 2 loops}}
  // expected-note @below {{the target is here}}
  affine.for %i = 0 to 8 {
  } {skew}
  return
}

func.func @distribute(%a: !m {llvm.noalias}, %b: !m, %x: i32) {
  // expected-warning @below {{cannot distribute: the body is one statement}}
  // expected-note @below {{the target is here}}
  affine.for %i = 0 to 64 {
    affine.store %x, %a[0, %i] : !m
  } {distribute}
  // expected-warning @below {{cannot distribute: the statements depend on each other in a cycle}}
  // expected-note @below {{this loop carries the dependence, at distance (1)}}
  affine.for %i = 1 to 64 {
    // expected-note @below {{which this may then read}}
    %before = affine.load %b[0, %i - 1] : !m
    affine.store %before, %a[0, %i] : !m
    %v = affine.load %a[0, %i] : !m
    // expected-note @below {{this may write an element}}
    affine.store %v, %b[0, %i] : !m
  } {distribute}
  return
}

func.func @isolate(%m: !m, %x: i32) {
  // expected-warning @below {{no iteration depends on another through memory}}
  // expected-note @below {{the target is here}}
  affine.for %i = 0 to 64 {
    affine.store %x, %m[0, %i] : !m
  } {isolate}
  // expected-warning @below {{more than one iteration has a part in the dependences}}
  affine.for %i = 3 to 64 {
    // expected-note @below {{which this may then read; the target carries that, at distance 3}}
    %v = affine.load %m[0, %i - 3] : !m
    // expected-note @below {{this may write an element}}
    affine.store %v, %m[0, %i] : !m
  } {isolate}
  return
}

func.func @copy_tile(%in: !m {llvm.noalias}, %m: !m, %at: memref<64xindex>, %holds: i1, %huge: memref<65536x65536xi8>) {
  // expected-warning @below {{cannot copy a tile: the loop may change an element before it reads it}}
  // expected-note @below {{this loop carries the dependence, at distance (1)}}
  affine.for %i = 1 to 64 {
    // expected-note @below {{which this may then read}}
    %v = affine.load %m[%i - 1, 0] {read} : !m
    // expected-note @below {{this may write an element}}
    affine.store %v, %m[%i, 0] : !m
  } {copy}
  // expected-warning @below {{a read has something other than at most 8 loops around it}}
  affine.for %i = 0 to 64 {
    scf.if %holds {
      // expected-note @below {{it is this}}
      %v = affine.load %in[%i, 0] {read} : !m
    }
  } {copy}
  // expected-warning @below {{a read is not a load of one number, or arithmetic on loads}}
  affine.for %i = 0 to 60 {
    // expected-note @below {{it is this}}
    %v = vector.load %in[%i, %i] {read} : !m, vector<4xi32>
  } {copy}
  // expected-warning @below {{the address of a read does not follow from the induction variables, or never moves}}
  affine.for %i = 0 to 64 {
    affine.store %i, %at[0] : memref<64xindex>
    %j = affine.load %at[0] : memref<64xindex>
    // expected-note @below {{it is this}}
    %v = memref.load %in[%i, %j] {read} : !m
  } {copy}
  // expected-warning @below {{the elements that a read takes have gaps that no loop can follow}}
  affine.for %i = 0 to 8 {
    affine.for %j = affine_map<(i) -> (4 * i)>(%i) to affine_map<(i) -> (4 * i + 2)>(%i) {
      // expected-note @below {{it is this}}
      %v = affine.load %in[%j, 0] {read} : !m
    }
  } {copy}
  // expected-warning @below {{a buffer would have more than 2^28 elements}}
  affine.for %i = 0 to 65536 {
    affine.for %j = 0 to 65536 {
      // expected-note @below {{it is for this}}
      %v = affine.load %huge[%j, %i] {read} : memref<65536x65536xi8>
    }
  } {copy}
  // expected-warning @below {{none of the reads is in the target}}
  // expected-note @below {{the target is here}}
  affine.for %i = 0 to 64 {
  } {copy}
  // expected-warning @below {{no tile is read again in each iteration; name the loads in 'reads'}}
  // expected-note @below {{the target is here}}
  affine.for %i = 0 to 64 {
  } {copy_any}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %tile = transform.structured.match attributes {tile} in %root : (!any) -> !any
    transform.tenon.tile %tile {warn_refused, sizes = [8, 8]} : !any
    %tile_three = transform.structured.match attributes {tile_three} in %root : (!any) -> !any
    transform.tenon.tile %tile_three {warn_refused, sizes = [2, 2, 2]} : !any
    %turn = transform.structured.match attributes {turn} in %root : (!any) -> !any
    transform.tenon.interchange %turn {warn_refused} : !any
    %peel = transform.structured.match attributes {peel} in %root : (!any) -> !any
    transform.tenon.peel %peel {warn_refused, first = 1} : !any
    %skew = transform.structured.match attributes {skew} in %root : (!any) -> !any
    transform.tenon.skew %skew {warn_refused, factor = 16} : !any
    %distribute = transform.structured.match attributes {distribute} in %root : (!any) -> !any
    transform.tenon.distribute %distribute {warn_refused} : !any
    %isolate = transform.structured.match attributes {isolate} in %root : (!any) -> !any
    transform.tenon.isolate %isolate {warn_refused} : !any
    %copy_any = transform.structured.match attributes {copy_any} in %root : (!any) -> !any
    transform.tenon.copy_tile %copy_any {warn_refused} : !any
    %copy = transform.structured.match attributes {copy} in %root : (!any) -> !any
    %reads = transform.structured.match attributes {read} in %root : (!any) -> !any
    transform.tenon.copy_tile %copy with (reads = %reads) {warn_refused} : (!any, !any) -> ()
    transform.yield
  }
}
