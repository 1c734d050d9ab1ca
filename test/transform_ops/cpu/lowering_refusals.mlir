// RUN: not tenon-opt %s --split-input-file --transform-interpreter=entry-point=tenon_lower_buffers 2>&1 >/dev/null \
// RUN:   | FileCheck %s --implicit-check-not=error:

// CHECK: error: cannot lower vectors: vector<512x512xf32> is past the limit of 65536 lanes
// CHECK: lowering_refusals.mlir:{{.*}} note: this op has such a vector
func.func @large(%v: vector<512x512xf32>) -> vector<512x512xf32> {
  return %v : vector<512x512xf32>
}

// -----

// CHECK: error: cannot lower vectors: vector<[4]xf32> is scalable, and 'x86-64' has no such vectors
func.func @scalable(%v: vector<[4]xf32>) -> vector<[4]xf32>
    attributes {tenon.target_triple = "x86_64", tenon.target_cpu = "x86-64"} {
  return %v : vector<[4]xf32>
}

// -----

// CHECK: error: cannot expand: libm takes one lane at a time, and the vector is scalable
func.func @lanes(%v: vector<[4]xf32>) -> vector<[4]xf32> attributes {tenon.target_triple = "aarch64"} {
  %y = math.erf %v : vector<[4]xf32>
  return %y : vector<[4]xf32>
}

// -----

// CHECK: error: cannot expand: the op needs libm's 'erff128'
// CHECK: note: this symbol has that name
func.func @erff128(%x: f128) -> f128 {
  %y = math.erf %x : f128
  return %y : f128
}

// -----

// CHECK: error: cannot expand: a rounding mode needs an operand of at most 64 bits
func.func @rounding(%x: f128) -> f32 {
  %y = arith.truncf %x upward : f128 to f32
  return %y : f32
}

// -----

// CHECK: error: cannot lower to branches: 'memref.generic_atomic_rmw' must keep one block
func.func @atomic(%m: memref<i32>, %c: i1, %x: i32) {
  memref.generic_atomic_rmw %m[] : memref<i32> {
  ^bb0(%old: i32):
    %new = scf.if %c -> i32 { scf.yield %old : i32 } else { scf.yield %x : i32 }
    memref.atomic_yield %new : i32
  }
  return
}

// -----

// CHECK: error: cannot convert to LLVM: 'affine.for' is outside any function
affine.for %i = 0 to 3 {}

// -----

// CHECK: error: cannot convert to LLVM: '@free' would take the place of the library's function
func.func @free() {
  return
}

// -----

// CHECK: error: cannot convert to LLVM: resource 'short' has 4 bytes, and memref<2xf32> takes 8
memref.global constant @w : memref<2xf32> = dense_resource<short>
{-# dialect_resources: {builtin: {short: "0x0400000000000040"}} #-}

// -----

// CHECK: error: no match: 'memref.dma_wait' of type (memref<1xi32>, index, index) -> () has no form in LLVM
func.func @dma(%tag: memref<1xi32>, %i: index) {
  memref.dma_wait %tag[%i], %i : memref<1xi32>
  return
}

// -----

// CHECK: error: no match: no conversion of type (i32) -> f32 is known
func.func @cast(%x: i32) -> f32 {
  %y = builtin.unrealized_conversion_cast %x : i32 to f32
  return %y : f32
}
