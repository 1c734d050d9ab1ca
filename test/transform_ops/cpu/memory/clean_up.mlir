// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_clean_up -o %t
// RUN: FileCheck %s < %t
// RUN: %{execute} --compare %s < %t

// CHECK-LABEL: @runs_once
// CHECK-NEXT:    arith.constant 3
// CHECK-NEXT:    %[[R:.*]] = arith.muli
// CHECK-NEXT:    return %[[R]]
func.func @runs_once(%x: index) -> index {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.for %i = %c1 to %c2 step %c1 iter_args(%a = %x) -> index {
    %less = arith.cmpi ult, %i, %c2 : index
    %b = scf.if %less -> index {
      %three = arith.addi %i, %c2 : index
      %m = arith.muli %a, %three : index
      scf.yield %m : index
    } else {
      scf.yield %a : index
    }
    scf.yield %b : index
  }
  return %r : index
}

// What `canonicalize` gets wrong stays as it is.
// CHECK-LABEL:   @kept
// CHECK-COUNT-2:   arith.index_cast
// CHECK-COUNT-2:   arith.addi {{.*}} overflow<nsw>
func.func @kept(%i: index, %x: i8) -> (index, i8) {
  %narrow = arith.index_cast %i : index to i8
  %wide = arith.index_cast %narrow : i8 to index
  %c = arith.constant 100 : i8
  %a = arith.addi %x, %c overflow<nsw> : i8
  %b = arith.addi %a, %c overflow<nsw> : i8
  return %wide, %b : index, i8
}

// CHECK-LABEL: @loads_are_not_merged
// CHECK:         memref.load
// CHECK:         memref.store
// CHECK:         memref.load
func.func @loads_are_not_merged(%m: memref<i32>, %v: i32) -> (i32, i32) {
  %a = memref.load %m[] : memref<i32>
  memref.store %v, %m[] : memref<i32>
  %b = memref.load %m[] : memref<i32>
  return %a, %b : i32, i32
}

func.func @main() {
  %i = arith.constant 456 : index
  %x = arith.constant -120 : i8
  %r = call @runs_once(%i) : (index) -> index
  %k:2 = call @kept(%i, %x) : (index, i8) -> (index, i8)
  vector.print %r : index
  vector.print %k#0 : index
  vector.print %k#1 : i8
  return
}
