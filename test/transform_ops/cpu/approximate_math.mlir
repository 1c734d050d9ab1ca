// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/lowering_scripts.mlir \
// RUN:   --transform-interpreter=entry-point=approximate --verify-diagnostics=only-expected | FileCheck %s
// RUN: %{contract} %s approximate_math ''
// RUN: %{python} %S/Inputs/math_sweep.py %t haswell 16411
// RUN: %{python} %S/Inputs/math_sweep.py %t x86-64 16411

module attributes {tenon.target_triple = "x86_64", tenon.target_cpu = "haswell"} {
// CHECK-LABEL: @short_exp
// CHECK-COUNT-8: math.fma {{.*}} : vector<8xf32>
// CHECK-NOT:     math.
// CHECK:         return
func.func @short_exp(%x: vector<8xf32>) -> vector<8xf32> {
  %y = math.exp %x {accept, tenon.at_most_zero} : vector<8xf32>
  return %y : vector<8xf32>
}

// CHECK-LABEL: @without_fma
// CHECK-NOT:     math.
// CHECK:         return
func.func @without_fma(%x: f32) -> f32 attributes {tenon.target_cpu = "x86-64"} {
  %y = math.exp %x fastmath<fast> {accept} : f32
  return %y : f32
}

// CHECK-LABEL: @narrow
// CHECK:         arith.extf {{.*}} to vector<2x4xf32>
// CHECK:         llvm.freeze {{.*}} : vector<8xi1>
// CHECK:         scf.if
// CHECK:         arith.truncf {{.*}} to vector<2x4xbf16>
func.func @narrow(%x: vector<2x4xbf16>) -> vector<2x4xbf16> {
  %y = math.sin %x {accept} : vector<2x4xbf16>
  return %y : vector<2x4xbf16>
}

// CHECK-LABEL: @constants
// CHECK:         %[[SQUARE:.*]] = arith.mulf %arg0, %arg0
// CHECK:         %[[QUARTER:.*]] = arith.constant dense<2.500000e-01>
// CHECK:         arith.mulf %[[SQUARE]], %[[QUARTER]]
func.func @constants(%x: vector<4xf32>) -> vector<4xf32> {
  %two = arith.constant 2 : i64
  %twos = vector.broadcast %two : i64 to vector<4xi64>
  %square = math.fpowi %x, %twos {accept} : vector<4xf32>, vector<4xi64>
  %four = arith.constant dense<4.0> : vector<4xf32>
  %y = arith.divf %square, %four {refuse} : vector<4xf32>
  return %y : vector<4xf32>
}

func.func @refused(%x: f32, %wide: f64, %tensor: tensor<4xf32>, %scalable: vector<2x[4]xf32>) {
  %half = arith.constant 0.5 : f32
  %huge = arith.constant 3.0e38 : f32
  // expected-warning @below {{cannot approximate: f64 is not a scalar or a vector of f32, f16 or bf16}}
  %0 = math.exp %wide {refuse} : f64
  // expected-warning @below {{tensor<4xf32> is not a scalar or a vector}}
  %1 = math.exp %tensor {refuse} : tensor<4xf32>
  // expected-warning @below {{the vector is scalable and has several dimensions}}
  %2 = math.cos %scalable {refuse} : vector<2x[4]xf32>
  // expected-warning @below {{the exponent is not a whole constant from -64 to 64}}
  %3 = math.powf %x, %half {refuse} : f32
  // expected-warning @below {{the exponent is not a whole constant from -64 to 64}}
  %4 = math.powf %x, %x {refuse} : f32
  // expected-warning @below {{the divisor is not a constant of a size from 1 to 2^126}}
  %5 = arith.divf %x, %half {refuse} : f32
  // expected-warning @below {{the divisor is not a constant of a size from 1 to 2^126}}
  %6 = arith.divf %x, %huge {refuse} : f32
  %7 = math.atan %x {refuse} : f32
  return
}
}
