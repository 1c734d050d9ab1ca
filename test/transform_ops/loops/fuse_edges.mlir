// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_fuse_loops -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: %{execute} %t.mlir --compare %s

// The bound has an affine form only by way of a cast.
// CHECK-LABEL: @cast_bound(
// CHECK: memref.alloc() : memref<1xindex>
func.func @cast_bound(%count: i32) {
  %n = arith.index_cast %count : i32 to index
  %t = memref.alloc(%n) : memref<?xindex>
  affine.for %i = 0 to %n {
    affine.store %i, %t[%i] : memref<?xindex>
  }
  affine.for %i = 0 to %n {
    %v = affine.load %t[symbol(%n) - 1 - %i] : memref<?xindex>
    vector.print %v : index
  }
  return
}

// CHECK-LABEL: @stencil_in_time_loop(
// CHECK: memref.alloca() : memref<3xindex>
func.func @stencil_in_time_loop(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %t = memref.alloca() : memref<16xindex>
  %last = arith.subi %n, %c1 : index
  scf.for %step = %c0 to %c2 step %c1 {
    scf.for %i = %c0 to %n step %c1 {
      %v = arith.addi %i, %step : index
      memref.store %v, %t[%i] : memref<16xindex>
    }
    scf.for %i = %c1 to %last step %c1 {
      %left = arith.subi %i, %c1 : index
      %right = arith.addi %i, %c1 : index
      %l = memref.load %t[%left] : memref<16xindex>
      %r = memref.load %t[%right] : memref<16xindex>
      %v = arith.muli %l, %r : index
      vector.print %v : index
    }
  }
  return
}

// The last transfer relies on the size of %t for its padding.
// CHECK-LABEL: @padded_read(
// CHECK: memref.alloc() : memref<5xindex>
// CHECK-COUNT-2: affine.for
// CHECK-NOT: affine.for
func.func @padded_read(%pad: index) {
  %t = memref.alloc() : memref<5xindex>
  affine.for %i = 0 to 5 {
    affine.store %i, %t[%i] : memref<5xindex>
  }
  affine.for %i = 0 to 5 step 2 {
    %v = vector.transfer_read %t[%i], %pad : memref<5xindex>, vector<2xindex>
    vector.print %v : vector<2xindex>
  }
  return
}

// CHECK-LABEL: @flat_consumer(
// CHECK: memref.alloc() : memref<1x1xindex>
func.func @flat_consumer() {
  %t = memref.alloc() : memref<3x4xindex>
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 4 {
      %v = arith.subi %j, %i : index
      affine.store %v, %t[%i, %j] : memref<3x4xindex>
    }
  }
  affine.for %k = 0 to 12 {
    %v = affine.load %t[%k floordiv 4, %k mod 4] : memref<3x4xindex>
    vector.print %v : index
  }
  return
}

// CHECK-LABEL: @unsigned_wraps(
// CHECK-COUNT-2: scf.for
func.func @unsigned_wraps(%from: i8, %to: i8, %by: i8) {
  %sum = scf.for unsigned %i = %from to %to step %by iter_args(%s = %from) -> i8 : i8 {
    %next = arith.addi %s, %i : i8
    scf.yield %next : i8
  }
  scf.for %i = %from to %to step %by : i8 {
    vector.print %i : i8
  }
  vector.print %sum : i8
  return
}

// Each loop measures the buffer for itself, as those made from linalg ops do.
// CHECK-LABEL: @measured_twice(
// CHECK: memref.alloc() : memref<1xindex>
// CHECK: scf.for
// CHECK-NOT: scf.for
// CHECK: return
func.func @measured_twice(%m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %m, %c0 : memref<?xindex>
  %t = memref.alloc(%n) : memref<?xindex>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %i, %t[%i] : memref<?xindex>
  }
  %zero = arith.constant 0 : index
  %again = memref.dim %m, %zero : memref<?xindex>
  scf.for %i = %c0 to %again step %c1 {
    %v = memref.load %t[%i] : memref<?xindex>
    vector.print %v : index
  }
  return
}

// CHECK-LABEL: @measures_other_dimension(
// CHECK-COUNT-2: affine.for
func.func @measures_other_dimension(%m: memref<?x?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : memref<?x?xindex>
  %columns = memref.dim %m, %c1 : memref<?x?xindex>
  affine.for %i = 0 to %rows {
    affine.store %i, %m[%i, 0] : memref<?x?xindex>
  }
  affine.for %i = 0 to %columns {
    %v = affine.load %m[%i, 0] : memref<?x?xindex>
    vector.print %v : index
  }
  return
}

func.func @main() {
  %none = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  %c5 = arith.constant 5 : index
  %from = arith.constant 125 : i8
  %to = arith.constant -126 : i8
  %by = arith.constant 1 : i8
  call @cast_bound(%none) : (i32) -> ()
  call @cast_bound(%three) : (i32) -> ()
  call @stencil_in_time_loop(%c5) : (index) -> ()
  call @padded_read(%c5) : (index) -> ()
  call @flat_consumer() : () -> ()
  %c3 = arith.constant 3 : index
  %row = memref.alloca(%c5) : memref<?xindex>
  %grid = memref.alloca(%c5, %c3) : memref<?x?xindex>
  call @measured_twice(%row) : (memref<?xindex>) -> ()
  call @measures_other_dimension(%grid) : (memref<?x?xindex>) -> ()
  call @unsigned_wraps(%from, %to, %by) : (i8, i8, i8) -> ()
  return
}
