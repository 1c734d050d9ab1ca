// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics -o /dev/null

!any = !transform.any_op
!m = memref<64xi32>

func.func private @unknown()

func.func @memory(%a: !m, %b: !m, %x: i32) {
  // expected-warning @below {{cannot vectorize: iterations in one vector depend on each other}}
  affine.for %i = 0 to 32 {
    // expected-note @below {{which this may then read}}
    %v = affine.load %a[%i] : !m
    // expected-note @below {{this may write an element}}
    affine.store %v, %a[%i + 7] : !m
  } {plain}
  // expected-warning @below {{if two buffers overlap; 'split_on_disjoint' tests that at run time}}
  affine.for %i = 0 to 32 {
    // expected-note @below {{this may read the other}}
    %v = affine.load %a[%i] : !m
    // expected-note @below {{this may write one buffer}}
    affine.store %v, %b[%i] : !m
  } {plain}
  // expected-warning @below {{later iterations would start before an op that may stop the loop}}
  affine.for %i = 0 to 32 {
    // expected-note @below {{this may not return}}
    func.call @unknown() : () -> ()
  } {plain}
  // expected-warning @below {{each lane would need a buffer of its own}}
  affine.for %i = 0 to 32 {
    // expected-note @below {{this allocates}}
    %own = memref.alloca() : !m
    affine.store %x, %own[0] : !m
  } {plain}
  return
}

func.func @wrapping(%a: !m, %x: i32) {
  %k7 = arith.constant 7 : i8
  %c0 = arith.constant 0 : index
  // The shifted index is 0 in every other iteration.
  // expected-warning @below {{iterations in one vector depend on each other}}
  affine.for %i = 0 to 32 {
    %narrow = arith.index_cast %i : index to i8
    %shifted = arith.shli %narrow, %k7 : i8
    %j = arith.index_castui %shifted : i8 to index
    // expected-note @below {{which this may then read}}
    %v = memref.load %a[%j] : !m
    // expected-note @below {{this may write an element}}
    memref.store %x, %a[%j] : !m
  } {plain}
  // expected-warning @below {{iterations in one vector depend on each other}}
  affine.for %i = 0 to 32 {
    %narrow = arith.index_cast %i : index to i2
    %j = arith.index_castui %narrow : i2 to index
    // expected-note @below {{which this may then read}}
    %v = memref.load %a[%j] : !m
    // expected-note @below {{this may write an element}}
    memref.store %x, %a[%j] : !m
  } {plain}
  // Without its sign, a negative index is above zero.
  // expected-warning @below {{iterations in one vector depend on each other}}
  affine.for %i = -32 to 0 {
    %is_above = arith.cmpi ugt, %i, %c0 : index
    scf.if %is_above {
      // expected-note @below {{which this may then read}}
      %v = affine.load %a[0] : !m
      // expected-note @below {{this may write an element}}
      affine.store %x, %a[0] : !m
    }
  } {plain}
  return
}

func.func @carried(%a: !m, %x: i32, %f: f32, %t: tensor<4xi32>) {
  // expected-warning @below {{a float reduction would be reordered; 'fastmath<reassoc>' or the option 'reassociate' allows that}}
  %0 = affine.for %i = 0 to 32 iter_args(%s = %f) -> f32 {
    // expected-note @below {{this is the reduction}}
    %next = arith.addf %s, %f : f32
    affine.yield %next : f32
  } {plain}
  // expected-warning @below {{a value carried between iterations is not a reduction}}
  %1 = affine.for %i = 0 to 32 iter_args(%s = %x) -> i32 {
    %next = arith.addi %s, %x : i32
    // expected-note @below {{this uses it before the loop has ended}}
    affine.store %next, %a[%i] : !m
    affine.yield %next : i32
  } {plain}
  // expected-warning @below {{is not a reduction}}
  %2 = affine.for %i = 0 to 32 iter_args(%s = %x) -> i32 {
    %scaled = arith.muli %s, %x : i32
    // expected-note @below {{this accumulates in a second way}}
    %next = arith.addi %scaled, %x : i32
    affine.yield %next : i32
  } {plain}
  // expected-warning @below {{is not a reduction}}
  %3 = affine.for %i = 0 to 32 iter_args(%s = %x) -> i32 {
    // expected-note @below {{this uses it twice}}
    %next = arith.addi %s, %s : i32
    affine.yield %next : i32
  } {plain}
  // expected-warning @below {{is not a reduction}}
  %4 = affine.for %i = 0 to 32 iter_args(%s = %x) -> i32 {
    %v = affine.load %a[%i] : !m
    %keep = arith.cmpi eq, %v, %x : i32
    %more = arith.addi %s, %v : i32
    // expected-note @below {{this may drop what was accumulated}}
    %next = arith.select %keep, %more, %x : i32
    affine.yield %next : i32
  } {plain}
  // expected-warning @below {{is not a reduction}}
  %5 = affine.for %i = 0 to 32 iter_args(%s = %x) -> i32 {
    // expected-note @below {{this uses it before the loop has ended}}
    %next = arith.subi %x, %s : i32
    affine.yield %next : i32
  } {plain}
  // expected-warning @below {{is not a reduction}}
  // expected-note @below {{this loop does not accumulate into it}}
  %6 = affine.for %i = 0 to 32 iter_args(%s = %x) -> i32 {
    %v = affine.load %a[%i] : !m
    affine.yield %v : i32
  } {plain}
  // expected-warning @below {{is not a reduction}}
  // expected-note @below {{this loop carries more than numbers}}
  %7 = affine.for %i = 0 to 4 iter_args(%s = %t) -> tensor<4xi32> {
    %next = tensor.insert %x into %s[%i] : tensor<4xi32>
    affine.yield %next : tensor<4xi32>
  } {plain}
  return
}

func.func @kinds(%a: !m, %x: i32, %pairs: memref<8xcomplex<f32>>, %z: complex<f32>) {
  // expected-warning @below {{an inner loop's bounds differ between lanes}}
  affine.for %i = 0 to 8 {
    // expected-note @below {{this is the inner loop}}
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
    }
  } {plain}
  // expected-warning @below {{a value of type complex<f32> cannot be a lane of a vector}}
  affine.for %i = 0 to 8 {
    // expected-note @below {{this needs one for each iteration}}
    affine.store %z, %pairs[%i] : memref<8xcomplex<f32>>
  } {plain}
  // expected-warning @below {{the loop already works on vectors}}
  affine.for %i = 0 to 8 {
    // expected-note @below {{as this does}}
    %v = vector.load %a[%i] : !m, vector<4xi32>
  } {plain}
  // expected-warning @below {{'scf.execute_region' has no vector form}}
  affine.for %i = 0 to 8 {
    // expected-note @below {{it is here}}
    scf.execute_region {
      scf.yield
    }
  } {plain}
  // expected-warning @below {{size number 2 needs exactly one loop directly inside the loop before it}}
  // expected-note @below {{this is the loop before it}}
  affine.for %i = 0 to 8 {
  } {nested}
  // expected-warning @below {{vectors have at most 65536 lanes}}
  // expected-note @below {{the target is here}}
  affine.for %i = 0 to 8 {
  } {huge}
  return
}

// Rows are safe side by side, and so are columns, but not both at once.
func.func @skewed(%m: memref<64x64xi32>) {
  // expected-warning @below {{iterations in one vector depend on each other}}
  affine.for %i = 0 to 32 {
    affine.for %j = 0 to 32 {
      // expected-note @below {{which this may then read}}
      %v = affine.load %m[%i, %j] : memref<64x64xi32>
      // expected-note @below {{this may write an element}}
      affine.store %v, %m[%i + 1, %j + 1] : memref<64x64xi32>
    }
  } {nested}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %plain = transform.structured.match attributes {plain} in %root : (!any) -> !any
    transform.tenon.vectorize %plain {warn_refused, sizes = [8]} : !any
    %nested = transform.structured.match attributes {nested} in %root : (!any) -> !any
    transform.tenon.vectorize %nested {warn_refused, sizes = [2, 4]} : !any
    %huge = transform.structured.match attributes {huge} in %root : (!any) -> !any
    transform.tenon.vectorize %huge {warn_refused, sizes = [9223372036854775807]} : !any
    transform.yield
  }
}
