// RUN: tenon-opt %s --transform-interpreter | FileCheck %s

// The first target's rewrite takes the second along, and leaves it nothing to do.
// CHECK-LABEL: func.func @chain(
// CHECK-NEXT:    scf.if %arg1
// CHECK-NEXT:      scf.if %arg0
// CHECK-NEXT:        arith.muli
func.func @chain(%c: i1, %d: i1, %x: i32) {
  %square = arith.muli %x, %x : i32
  %r = scf.if %c -> i32 {
    scf.yield %square : i32
  } else {
    scf.yield %x : i32
  } {second}
  scf.if %d {
    vector.print %r : i32
  } {first}
  return
}

!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any) {
    %first = transform.structured.match attributes {first} in %root : (!any) -> !any
    %second = transform.structured.match attributes {second} in %root : (!any) -> !any
    %both = transform.merge_handles %first, %second : !any
    transform.tenon.match.sink %both : !any
    transform.tenon.sink %both : !any
    transform.yield
  }
}
