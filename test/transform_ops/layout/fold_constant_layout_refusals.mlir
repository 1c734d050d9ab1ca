// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir \
// RUN:   --transform-interpreter=entry-point=try_fold --verify-diagnostics=only-expected

!t = tensor<2x2xi8>

func.func @sources(%x: !t) {
  // expected-warning @below {{cannot fold: the source is not a constant}}
  %0 = linalg.transpose ins(%x : !t) outs(%x : !t) permutation = [1, 0] {target}
  // expected-note @below {{the constant is here}}
  %elided = arith.constant dense_resource<__elided__> : !t
  // expected-warning @below {{the data of resource '__elided__' is elided}}
  %1 = linalg.transpose ins(%elided : !t) outs(%x : !t) permutation = [1, 0] {target}
  %short = arith.constant dense_resource<short> : !t
  // expected-warning @below {{the resource holds 3 bytes, but its type takes 4}}
  %2 = linalg.transpose ins(%short : !t) outs(%x : !t) permutation = [1, 0] {target}
  %sparse = arith.constant sparse<[[0, 1]], [5]> : !t
  // expected-warning @below {{the constant is not a 'dense' or 'dense_resource' tensor of numbers}}
  %3 = linalg.transpose ins(%sparse : !t) outs(%x : !t) permutation = [1, 0] {target}
  // expected-warning @below {{the target is not a pack or a transpose of a tensor}}
  %4 = linalg.add {target} ins(%short, %short : !t, !t) outs(%x : !t) -> !t
  %encoded = arith.constant dense<1> : tensor<2x2xi8, "encoded">
  // expected-warning @below {{a tensor is unranked or has an encoding}}
  %5 = linalg.transpose ins(%encoded : tensor<2x2xi8, "encoded">) outs(%x : !t) permutation = [1, 0] {target}
  return
}

func.func @packs(%pad: i8, %tile: index, %e: tensor<2x2xi8>, %any: tensor<?x?xi8>, %huge: tensor<1x4000000000000xi8>) {
  %splat = arith.constant dense<1> : tensor<3xi8>
  %zero = arith.constant 0 : i8
  // expected-warning @below {{the padding value is not a constant}}
  %0 = linalg.pack %splat padding_value(%pad : i8) inner_dims_pos = [0] inner_tiles = [2]
      into %e {target} : tensor<3xi8> -> tensor<2x2xi8>
  // expected-warning @below {{a tile size is not a positive constant}}
  %1 = linalg.pack %splat inner_dims_pos = [0] inner_tiles = [%tile] into %any {target} : tensor<3xi8> -> tensor<?x?xi8>
  // expected-warning @below {{padding would enlarge the constant by more than 268435456 bytes}}
  %2 = linalg.pack %splat padding_value(%zero : i8) inner_dims_pos = [0] inner_tiles = [4000000000000]
      into %huge {target} : tensor<3xi8> -> tensor<1x4000000000000xi8>
  %unknown = tensor.cast %splat : tensor<3xi8> to tensor<?xi8>
  // expected-note @below {{this op's result has that type}}
  %wrong = tensor.cast %unknown : tensor<?xi8> to tensor<4xi8>
  // expected-warning @below {{a type contradicts the shape of the constant}}
  %3 = linalg.pack %wrong inner_dims_pos = [0] inner_tiles = [2] into %e {target} : tensor<4xi8> -> tensor<2x2xi8>
  return
}

func.func @narrow_attribute(%e: tensor<1x4xi64>) {
  %w = arith.constant dense<[1, 2]> : tensor<2xi64>
  %pad = llvm.mlir.constant(-1 : i32) : i64
  // expected-warning @below {{the padding value is not a constant of the element type}}
  %0 = linalg.pack %w padding_value(%pad : i64) inner_dims_pos = [0] inner_tiles = [4]
      into %e {target} : tensor<2xi64> -> tensor<1x4xi64>
  return
}

// A module's body is a graph, where a search for the constant would not end.
// expected-warning @below {{no constant is within 16 ops}}
%cycle = linalg.transpose ins(%cycle : !t) outs(%cycle : !t) permutation = [1, 0] {target}

{-# dialect_resources: { builtin: { short: "0x01000000010203" } } #-}
