// RUN: tenon-opt %s --split-input-file --transform-interpreter --verify-diagnostics -o /dev/null

// Subscripts that could wrap, in loops that are parallel all the same.
!m = memref<?xindex>
func.func @ordinary(%a: !m {llvm.noalias}, %n: index, %k: index, %p: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c64 = arith.constant 64 : index
  scf.for %i = %k to %n step %c3 {
    %next = arith.addi %i, %c1 : index
    %v = memref.load %a[%next] : !m
    memref.store %v, %a[%i] : !m
  }
  scf.for %i = %k to %n step %c1 {
    %scaled = arith.muli %i, %c3 : index
    %first = arith.addi %scaled, %k : index
    %second = arith.addi %first, %c1 : index
    %v = memref.load %a[%second] : !m
    memref.store %v, %a[%first] : !m
  }
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %c64 step %c1 {
      %row = arith.muli %i, %c64 : index
      %at = arith.addi %row, %j : index
      scf.if %p {
        memref.store %j, %a[%at] : !m
      }
    }
  }
  scf.for %t = %c0 to %n step %c64 {
    %full = arith.addi %t, %c64 : index
    %end = arith.minsi %full, %n : index
    scf.for %i = %t to %end step %c1 {
      %at = arith.muli %i, %c64 : index
      memref.store %i, %a[%at] : !m
    }
  }
  scf.for %i = %c0 to %n step %c1 {
    %keep = arith.cmpi ne, %i, %k : index
    scf.if %keep {
      %at = arith.muli %i, %c3 : index
      memref.store %i, %a[%at] : !m
    }
  }
  scf.for unsigned %i = %c0 to %n step %c1 {
    %at = arith.addi %i, %k : index
    memref.store %i, %a[%at] : !m
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %loops = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.tenon.match.parallel %loops : !transform.any_op
    transform.yield
  }
}

// -----

// As an unsigned number, the bound may be huge.
func.func @unsigned_loop(%n: index) {
  %c0 = arith.constant 0 : index
  %step = arith.constant 0x4000000000000000 : index
  %end = affine.min affine_map<(d0) -> (d0, 4)>(%n)
  scf.for unsigned %i = %c0 to %end step %step {
    // expected-note @below {{the target is here}}
    %t = tensor.empty(%i) : tensor<?xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %t = transform.structured.match ops{["tensor.empty"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{dimension 0 has no known upper bound}}
    transform.tenon.match.dim_bounds %t {dim = 0, upper = 3} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @products(%n: index) {
  %c3 = arith.constant 3 : index
  %exact = arith.muli %n, %c3 overflow<nsw> : index
  %wrapping = arith.muli %n, %c3 : index
  %a = tensor.empty(%exact) : tensor<?xf32>
  // expected-note @below {{the target is here}}
  %b = tensor.empty(%wrapping) : tensor<?xf32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %t = transform.structured.match ops{["tensor.empty"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{dimension 0 is not known to be a multiple of 3}}
    transform.tenon.match.dim_multiple_of %t {dim = 0, factor = 3} : !transform.any_op
    transform.yield
  }
}

// -----

// Sizes are followed through slices and through a loop that carries a tensor.
func.func @tiles(%t: tensor<?xf32>, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %n step %c8 {
    %size = affine.min affine_map<(i)[n] -> (n - i, 8)>(%i)[%n]
    %tile = tensor.extract_slice %t[%i] [%size] [1] : tensor<?xf32> to tensor<?xf32>
    scf.for %j = %c0 to %n step %c8 iter_args(%carried = %tile) -> tensor<?xf32> {
      %filled = linalg.fill ins(%x : f32) outs(%carried : tensor<?xf32>) -> tensor<?xf32>
      scf.yield %filled : tensor<?xf32>
    }
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.tenon.match.dim_bounds %fill {dim = 0, lower = 1, upper = 8} : !transform.any_op
    transform.yield
  }
}
