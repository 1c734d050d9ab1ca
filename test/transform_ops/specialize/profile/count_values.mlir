// RUN: %{stock-opt} %s --split-input-file --verify-diagnostics --transform-interpreter | FileCheck %s

// CHECK-LABEL: func.func @arguments(
// CHECK-SAME:    %[[FLAG:.*]]: i1, %[[X:.*]]: tensor<?x4x?xf32>, %{{.*}}: f32, %[[M:.*]]: memref<?xi8>, %[[K:.*]]: i8)
// CHECK:         tensor.dim %[[X]], %c0
// CHECK:         tensor.dim %[[X]], %c2
// CHECK:         memref.dim %[[M]], %c0
// CHECK:         arith.extui %[[FLAG]]
// CHECK:         arith.extsi %[[K]]
// CHECK-NEXT:    llvm.call @tenon.counter1({{.*}}) : (i64, i64, i64, i64, i64) -> ()
// CHECK-NEXT:    return
// CHECK-NOT:   llvm.call @tenon.counter2
// CHECK:       llvm.func @tenon_write_profile(%{{.*}}: !llvm.ptr) -> i32 {{.*}}tenon.profile_writer
// CHECK:       @tenon.counter1.file("tenon-profile.json\00")
// CHECK-NOT:   @tenon.counter2
func.func @arguments(%flag: i1, %x: tensor<?x4x?xf32>, %scale: f32, %m: memref<?xi8>, %k: i8) {
  return
}
func.func private @hidden(%k: i8) {
  return
}
func.func @nothing_to_count(%x: tensor<4xf32>, %scale: f32) {
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.tenon.count_values %root {within} : !transform.any_op
    transform.yield
  }
}

// -----

// The ops of one counter don't change the name of the next, and a payload's own declaration of C's function is used.
// CHECK-LABEL: func.func @chosen(
// CHECK:       llvm.func @unlink
// CHECK-NOT:   llvm.func @unlink
// CHECK:       llvm.func @mine(
// CHECK-NEXT:    llvm.mlir.constant
// CHECK-NEXT:    llvm.call @tenon.counter1.write
// CHECK-NEXT:    llvm.or
// CHECK-NEXT:    llvm.call @tenon.counter2.write
// CHECK:       result 0 of arith.index_cast (1 of 1): index
// CHECK:       block argument 0 of scf.for (1 of 1): index
func.func @chosen(%n: index, %k: i32) {
  %step = arith.index_cast %k : i32 to index
  scf.for %i = %n to %n step %step {
    %twice = arith.addi %i, %i : index
  }
  return
}
llvm.func @unlink(!llvm.ptr) -> i32
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any) {
    %cast = transform.structured.match ops{["arith.index_cast"]} in %root : (!any) -> !any
    %sum = transform.structured.match ops{["arith.addi"]} in %root : (!any) -> !any
    %i = transform.get_operand %sum[0] : (!any) -> !transform.any_value
    transform.tenon.count_values %root {within, writer = "mine"} : !any
    transform.tenon.count_values %cast {writer = "mine"} : !any
    transform.tenon.count_values %i {writer = "mine"} : !transform.any_value
    transform.yield
  }
}

// -----

// expected-warning @+2 {{cannot count the values: the function has no body}}
// expected-note @+1 {{the target is here}}
func.func private @declared(i32) attributes {aim}
// expected-warning @+2 {{no argument is an integer or has a dynamic size}}
// expected-note @+1 {{the target is here}}
func.func @unfit(%wide: i128, %x: tensor<4xf32>, %mask: vector<4xi1>, %v: vector<4xi32>) attributes {aim} {
  // expected-warning @+2 {{'i128' is not a signless integer or a float of up to 64 bits}}
  // expected-note @+1 {{the target is here}}
  %0 = arith.addi %wide, %wide {aim} : i128
  // expected-warning @+2 {{the op is not a function, and has 2 results}}
  // expected-note @+1 {{the target is here}}
  %1:2 = arith.mului_extended %wide, %wide {aim} : i128
  // expected-warning @+2 {{a region of 'vector.mask' is not known to take branches and calls}}
  // expected-note @+1 {{the target is in this op}}
  %2 = vector.mask %mask { vector.reduction <add>, %v {aim} : vector<4xi32> into i32 } : vector<4xi1> -> i32
  return
}
module {
  // expected-note @+1 {{by this}}
  func.func private @rename(i32)
  // expected-warning @+1 {{the counters call C's 'rename', but that name is taken}}
  func.func @clash(%k: i32) attributes {aim} {
    return
  }
}
module {
  // expected-warning @+2 {{the name 'tenon_write_profile' is taken; set 'writer'}}
  // expected-note @+1 {{by this}}
  func.func @tenon_write_profile(%k: i32) attributes {aim} {
    return
  }
}
gpu.module @device {
  // expected-warning @+2 {{the function is not directly in a 'builtin.module'}}
  // expected-note @+1 {{the target is here}}
  func.func @kernel(%k: i32) attributes {aim} {
    return
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %ops = transform.structured.match attributes {aim} in %root : (!transform.any_op) -> !transform.any_op
    transform.tenon.count_values %ops {warn_refused} : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @+1 {{option 'writer' must be a name that C allows}}
    transform.tenon.count_values %root {within, writer = "a b"} : !transform.any_op
    transform.yield
  }
}
