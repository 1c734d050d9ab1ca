// DEFINE: %{cpu} = triple = "x86_64", cpu = "haswell"
// DEFINE: %{select} = %{python} %S/../Inputs/rewrite.py %s select_dot '%{cpu}, emulate' \
// DEFINE:   | FileCheck %s --check-prefix=EMULATED --implicit-check-not=call_intrinsic
// RUN: %{select}
// RUN: %{contract} %s select_dot '%{cpu}'
// REDEFINE: %{cpu} = triple = "x86_64", cpu = "znver4"
// RUN: %{select}
// REDEFINE: %{cpu} = triple = "aarch64", cpu = "neoverse-n1"
// RUN: %{select}

// EMULATED-NOT: vector.contract
// EMULATED:     @refusals

#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>
#matmul = {indexing_maps = [#mk, #kn, #mn], iterator_types = ["parallel", "parallel", "reduction"]}

func.func @odd_sizes(%x: tensor<3x7xi8>, %w: tensor<7x7xi8>, %y: tensor<3x7xi32>) -> tensor<3x7xi32> {
  %c0 = arith.constant 0 : index
  %byte = arith.constant 0 : i8
  %word = arith.constant 0 : i32
  %a = vector.transfer_read %x[%c0, %c0], %byte : tensor<3x7xi8>, vector<3x7xi8>
  %b = vector.transfer_read %w[%c0, %c0], %byte : tensor<7x7xi8>, vector<7x7xi8>
  %c = vector.transfer_read %y[%c0, %c0], %word : tensor<3x7xi32>, vector<3x7xi32>
  %wide_a = arith.extsi %a : vector<3x7xi8> to vector<3x7xi32>
  %wide_b = arith.extsi %b : vector<7x7xi8> to vector<7x7xi32>
  %signed = vector.contract #matmul %wide_a, %wide_b, %c {accept} : vector<3x7xi32>, vector<7x7xi32> into vector<3x7xi32>
  %ua = arith.extui %a : vector<3x7xi8> to vector<3x7xi32>
  %ub = arith.extui %b : vector<7x7xi8> to vector<7x7xi32>
  %unsigned = vector.contract #matmul %ua, %ub, %signed {accept} : vector<3x7xi32>, vector<7x7xi32> into vector<3x7xi32>
  %r = vector.transfer_write %unsigned, %y[%c0, %c0] : vector<3x7xi32>, tensor<3x7xi32>
  return %r : tensor<3x7xi32>
}

func.func private @refusals(%b: vector<4x4xi8>, %i: vector<4x4xi32>, %v: vector<4xi8>, %s: i32,
    %large: vector<128x128xi8>, %sums: vector<128x128xi32>) {
  // expected-warning @below {{the op is not of 8-bit or signed 16-bit integers into i32}}
  %0 = vector.contract #matmul %i, %i, %i {refuse} : vector<4x4xi32>, vector<4x4xi32> into vector<4x4xi32>
  // expected-warning @below {{the op must add into a vector}}
  %1 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
      iterator_types = ["reduction"]} %v, %v, %s {refuse} : vector<4xi8>, vector<4xi8> into i32
  // expected-warning @below {{the op has over 262144 products}}
  %2 = vector.contract #matmul %large, %large, %sums {refuse} : vector<128x128xi8>, vector<128x128xi8> into vector<128x128xi32>
  // expected-warning @below {{the target is not a vector.contract}}
  %3 = arith.addi %s, %s {refuse} : i32
  return
}
