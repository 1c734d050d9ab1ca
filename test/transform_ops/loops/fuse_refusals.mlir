// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics -o %t
// RUN: sed '/^module/,$d' %s > %t.payload.mlir
// RUN: %{contract} %t.payload.mlir fuse

func.func @plain(%a: memref<8xindex>) {
  affine.for %i = 0 to 8 {
    affine.store %i, %a[%i] : memref<8xindex>
  }
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i] : memref<8xindex>
  } {accept}
  return
}

func.func @anti_dependence(%a: memref<9xindex>) {
  affine.for %i = 1 to 9 {
    // expected-note @below {{this may read an element}}
    %v = affine.load %a[0] : memref<9xindex>
  }
  // expected-warning @below {{cannot fuse: the consumer would overtake the producer}}
  affine.for %i = 0 to 8 {
    // expected-note @below {{which this may then write}}
    affine.store %i, %a[%i] : memref<9xindex>
  } {refuse}
  return
}

func.func @overlap(%a: memref<8xindex>, %b: memref<8xindex>) {
  affine.for %i = 0 to 8 {
    // expected-note @below {{this may write one buffer}}
    affine.store %i, %a[%i] : memref<8xindex>
  }
  // expected-warning @below {{if two buffers overlap; 'split_on_disjoint' tests that at run time}}
  affine.for %i = 0 to 8 {
    // expected-note @below {{this may write the other}}
    affine.store %i, %b[%i] : memref<8xindex>
  } {refuse}
  return
}

func.func @recurrence(%a: memref<9xindex>) {
  affine.for %i = 0 to 8 {
    // expected-note @below {{which this may then read}}
    %v = affine.load %a[%i] : memref<9xindex>
    // expected-note @below {{this may write an element}}
    affine.store %v, %a[%i + 1] : memref<9xindex>
  }
  // expected-warning @below {{one iteration of the producer depends on another}}
  affine.for %i = 0 to 8 {
    %v = affine.load %a[8 - %i] : memref<9xindex>
  } {refuse}
  return
}

func.func @visible_result(%a: memref<9xindex>) {
  affine.for %i = 0 to 9 {
    // expected-note @below {{this writes a buffer that is not local to the two loops}}
    affine.store %i, %a[%i] : memref<9xindex>
  }
  // expected-warning @below {{the loops' iterations do not pair up, and the producer cannot be recomputed}}
  affine.for %i = 0 to 8 step 2 {
    %v = affine.load %a[%i] : memref<9xindex>
  } {refuse}
  return
}

func.func @too_much() {
  %t = memref.alloca() : memref<13xindex>
  // expected-note @below {{this is the producer}}
  affine.for %i = 0 to 13 {
    affine.store %i, %t[12 - %i] : memref<13xindex>
  }
  // expected-warning @below {{it would recompute 400% of the producer, and 'max_recompute' is 200}}
  affine.for %i = 0 to 9 {
    %v = affine.load %t[%i] : memref<13xindex>
    %w = affine.load %t[%i + 4] : memref<13xindex>
  } {refuse}
  return
}

func.func @needs_result(%x: index) {
  %sum = affine.for %i = 0 to 8 iter_args(%s = %x) -> index {
    %next = arith.addi %s, %i : index
    affine.yield %next : index
  }
  // expected-warning @below {{the consumer needs a value that waits for the whole producer}}
  affine.for %i = 0 to 8 {
    // expected-note @below {{the value is used here}}
    vector.print %sum : index
  } {refuse}
  return
}

func.func @op_between(%a: memref<8xindex>, %x: index) {
  affine.for %i = 0 to 8 {
    affine.store %i, %a[%i] : memref<8xindex>
  }
  // expected-note @below {{this may write an element}}
  affine.store %x, %a[3] : memref<8xindex>
  // expected-warning @below {{an op between the loops must follow the producer and precede the consumer}}
  affine.for %i = 0 to 8 {
    // expected-note @below {{which this may then read}}
    %v = affine.load %a[%i] : memref<8xindex>
  } {refuse}
  return
}

func.func @validation(%ok: memref<8xi1>) {
  affine.for %i = 0 to 8 {
    %v = affine.load %ok[%i] : memref<8xi1>
    // expected-note @below {{this may stop the program}}
    cf.assert %v, "bad input"
  }
  // expected-warning @below {{the consumer would start before an op that may not return}}
  affine.for %i = 0 to 8 {
  } {refuse}
  return
}

func.func @unrelated(%n: index) {
  // expected-warning @below {{no loop precedes the target in its block}}
  // expected-note @below {{the target is here}}
  // expected-note @below {{this is the producer}}
  affine.for %i = 0 to 8 {
  } {refuse}
  // expected-warning @below {{the loops' iterations pair up neither by their bounds nor by their subscripts}}
  affine.for %i = 0 to %n {
  } {refuse}
  // expected-warning @below {{the target is not an 'scf.for' or an 'affine.for'}}
  // expected-note @below {{the target is here}}
  return {refuse}
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %targets = transform.structured.match attributes {refuse} in %root : (!transform.any_op) -> !transform.any_op
    transform.tenon.fuse %targets {warn_refused} : !transform.any_op
    transform.yield
  }
}
