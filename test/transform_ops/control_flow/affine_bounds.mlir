// An index is known to be in bounds by the bounds of an affine loop.

// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics -o /dev/null

func.func @extract(%c: i1, %t: tensor<?xi32>, %other: index) {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %t, %c0 : tensor<?xi32>
  affine.for %i = 0 to min affine_map<()[a, b] -> (a, b)>()[%other, %size] {
    scf.if %c {
      %v = tensor.extract %t[%i] : tensor<?xi32>
      vector.print %v : i32
    }
  }
  affine.parallel (%i, %j) = (0, 1) to (symbol(%other), symbol(%size) + 1) {
    %before = affine.apply affine_map<(j) -> (j - 1)>(%j)
    scf.if %c {
      %v = tensor.extract %t[%before] : tensor<?xi32>
      vector.print %v : i32
    }
    // expected-warning @below {{could go out of bounds}}
    scf.if %c {
      // expected-note @below {{an index is not known to be in bounds here}}
      %v = tensor.extract %t[%j] : tensor<?xi32>
      vector.print %v : i32
    }
    // expected-warning @below {{could go out of bounds}}
    scf.if %c {
      // expected-note @below {{an index is not known to be in bounds here}}
      %v = tensor.extract %t[%i] : tensor<?xi32>
      vector.print %v : i32
    }
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.hoist %root {within, warn_refused} : !transform.any_op
    transform.yield
  }
}
