// Arithmetic without `nsw` wraps. Each strategy must keep what @main prints.
// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_forward_stores | %{execute} --compare %s
// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_fuse_loops | %{execute} --compare %s
// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_vectorize_loops | %{execute} --compare %s
// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_unroll_loops | %{execute} --compare %s
// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_jam_loops | %{execute} --compare %s

!m = memref<8xindex>

// 3 has an inverse modulo 2^64, so the subscripts can be equal.
func.func @multiples(%m: !m, %x: index, %y: index) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %first = arith.muli %x, %c3 : index
  %scaled = arith.muli %y, %c3 : index
  %second = arith.addi %scaled, %c1 : index
  memref.store %c1, %m[%first] : !m
  memref.store %c3, %m[%second] : !m
  %v = memref.load %m[%first] : !m
  vector.print %v : index
  return
}

// Every iteration has the subscript 0.
func.func @long_steps(%m: !m) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %step = arith.constant 0x1000000000000000 : index
  %end = arith.constant 0x6000000000000000 : index
  scf.for %i = %c0 to %end step %step {
    %at = arith.muli %i, %c16 : index
    %v = memref.load %m[%at] : !m
    %w = arith.addi %v, %c1 : index
    memref.store %w, %m[%at] : !m
  }
  %v = memref.load %m[%c0] : !m
  vector.print %v : index
  return
}

func.func @short_loops(%from: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %near = arith.addi %from, %c3 : index
  %far = arith.addi %from, %c9 : index
  %a = scf.for %i = %from to %near step %c1 iter_args(%s = %c0) -> index {
    %t = arith.addi %s, %c1 : index
    scf.yield %t : index
  }
  %b = scf.for %i = %from to %far step %c1 iter_args(%s = %c0) -> index {
    %t = arith.addi %s, %c1 : index
    scf.yield %t : index
  }
  %c = affine.for %i = %from to %near iter_args(%s = %c0) -> index {
    %t = arith.addi %s, %c1 : index
    affine.yield %t : index
  }
  vector.print %a : index
  vector.print %b : index
  vector.print %c : index
  return
}

// The loops have one length, unless a bound wraps.
func.func @unequal_loops(%m: !m, %from: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %to = arith.addi %from, %c4 : index
  scf.for %i = %from to %to step %c1 {
    %at = arith.subi %i, %from : index
    memref.store %i, %m[%at] : !m
  }
  scf.for %i = %c0 to %c4 step %c1 {
    %v = memref.load %m[%i] : !m
    vector.print %v : index
  }
  return
}

// The inner bounds rest on a dimension, so `arith` cannot compute new ones.
func.func @triangle(%shift: index, %to: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = affine.for %i = 0 to 3 iter_args(%outer = %c0) -> index {
    %r = affine.for %j = affine_map<(i)[s] -> (i + s)>(%i)[%shift] to %to iter_args(%s = %outer) -> index {
      %t = arith.addi %s, %c1 : index
      affine.yield %t : index
    }
    affine.yield %r : index
  }
  vector.print %count : index
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c11 = arith.constant 11 : index
  %third = arith.constant 0x5555555555555555 : index
  %high = arith.constant 9223372036854775805 : index
  %low = arith.constant -9223372036854775807 : index
  %m = memref.alloca() : !m
  linalg.fill ins(%c11 : index) outs(%m : !m)
  call @multiples(%m, %c0, %third) : (!m, index, index) -> ()
  call @long_steps(%m) : (!m) -> ()
  call @short_loops(%c2) : (index) -> ()
  call @short_loops(%high) : (index) -> ()
  call @unequal_loops(%m, %c2) : (!m, index) -> ()
  call @unequal_loops(%m, %high) : (!m, index) -> ()
  call @triangle(%c2, %c11) : (index, index) -> ()
  call @triangle(%c0, %low) : (index, index) -> ()
  call @triangle(%high, %low) : (index, index) -> ()
  return
}
