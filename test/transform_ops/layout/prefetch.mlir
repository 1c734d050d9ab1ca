// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/prefetch.mlir \
// RUN:   --transform-interpreter --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: %{execute} --compare %s < %t
// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/prefetch.mlir \
// RUN:   --transform-interpreter=entry-point=streams_only 2>&1 | FileCheck %s --check-prefix=STREAMS
// STREAMS:      cannot prefetch: the loop reads no stream
// STREAMS:      func.func @through_view
// STREAMS-NOT:  memref.prefetch
// STREAMS:      func.func @shared_stream
// STREAMS:      memref.prefetch
// RUN: %{contract} %s prefetch 'distance = 2'

// CHECK-LABEL: @through_view(
// CHECK-SAME:    %[[M:[a-z0-9]*]]: memref<?x?xf32>
// CHECK:         scf.for %[[I:.*]] = %
// CHECK:           scf.for %[[J:.*]] = %
// CHECK:             %[[AHEAD:.*]] = arith.constant 2 : index
// CHECK:             %[[NEXT:.*]] = arith.addi %[[I]], %[[AHEAD]]
// CHECK:             memref.dim %[[M]]
// CHECK:             %[[BELOW:.*]] = arith.minsi %[[NEXT]]
// CHECK:             %[[ROW:.*]] = arith.maxsi %[[BELOW]]
// CHECK:             memref.prefetch %[[M]][%[[ROW]], %[[J]]], read, locality<2>
// CHECK-NOT:         memref.prefetch
// CHECK:         return
func.func @through_view(%m: memref<?x?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %row = memref.subview %m[%i, 0] [1, %n] [1, 1] : memref<?x?xf32> to memref<?xf32, strided<[1], offset: ?>>
    scf.for %j = %c0 to %n step %c1 {
      %v = memref.load %row[%j] : memref<?xf32, strided<[1], offset: ?>>
      %again = memref.load %row[%j] : memref<?xf32, strided<[1], offset: ?>>
      vector.print %v : f32
    } {accept}
  }
  return
}

// Two repeats share a panel of 64 elements, so each takes 32 of the next one.
// CHECK-LABEL: @shared_stream
// CHECK:         %[[FLAT:.*]] = memref.reinterpret_cast {{.*}} to memref<256xf32>
// CHECK:         arith.constant 32 : index
// CHECK:         scf.for
// CHECK:           memref.prefetch %[[FLAT]][%{{.*}}], read, locality<2>
// CHECK-LABEL: @lone_stream
// CHECK:           memref.prefetch {{.*}} locality<3>
func.func @shared_stream(%m: memref<4x4x16xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  scf.for %panel = %c0 to %c4 step %c1 {
    scf.for %repeat = %c0 to %c2 step %c1 {
      scf.for %k = %c0 to %c4 step %c1 {
        %v = vector.load %m[%panel, %k, %c0] : memref<4x4x16xf32>, vector<16xf32>
        vector.print %v : vector<16xf32>
      }
    }
  }
  return
}

func.func @lone_stream(%m: memref<64x16xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %n step %c1 {
    %v = vector.load %m[%k, %c0] : memref<64x16xf32>, vector<16xf32>
  }
  return
}

// CHECK-LABEL: @repeated_in_a_branch
// CHECK:           memref.prefetch {{.*}} locality<2>
func.func @repeated_in_a_branch(%m: memref<64x16xf32>, %n: index, %p: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %repeat = %c0 to %n step %c1 {
    scf.if %p {
      scf.for %k = %c0 to %n step %c1 {
        %v = vector.load %m[%k, %c0] : memref<64x16xf32>, vector<16xf32>
      }
    }
  }
  return
}

func.func @two_streams(%m: memref<2x64x16xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-warning @below {{the loop reads several streams once}}
  scf.for %k = %c0 to %n step %c1 {
    %v = vector.load %m[%c0, %k, %c0] : memref<2x64x16xf32>, vector<16xf32>
    %w = vector.load %m[%c1, %k, %c0] : memref<2x64x16xf32>, vector<16xf32>
  }
  return
}

func.func @refused(%m: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    // expected-warning @below {{cannot prefetch: no outer loop moves what the loop reads}}
    scf.for %j = %c0 to %n step %c1 {
      // expected-note @below {{this read is the same in each outer iteration}}
      %v = memref.load %m[%j] : memref<?xf32>
    } {refuse}
    // expected-warning @below {{the loop reads no buffer at a place that moves with it}}
    scf.for %j = %c0 to %n step %c1 {
      %v = memref.load %m[%i] : memref<?xf32>
    }
    // expected-warning @below {{a constant step}}
    scf.for %j = %c0 to %n step %n {
      %v = memref.load %m[%j] : memref<?xf32>
    }
  }
  return
}

memref.global "private" constant @small : memref<2x2xf32> = dense<[[1., 2.], [3., 4.]]>
memref.global "private" constant @panels : memref<4x4x16xf32> = dense<5.0>

func.func @main() {
  %c2 = arith.constant 2 : index
  %small = memref.get_global @small : memref<2x2xf32>
  %dynamic = memref.cast %small : memref<2x2xf32> to memref<?x?xf32>
  call @through_view(%dynamic, %c2) : (memref<?x?xf32>, index) -> ()
  %panels = memref.get_global @panels : memref<4x4x16xf32>
  call @shared_stream(%panels) : (memref<4x4x16xf32>) -> ()
  return
}
