// RUN: tenon-opt %s --split-input-file --verify-diagnostics \
// RUN:   --transform-preload-library=transform-library-paths=%S/Inputs/call.mlir --transform-interpreter -o /dev/null

func.func @second_user(%x: f32) -> (f32, f32) {
  // expected-note @below {{it is defined here}}
  %0 = math.exp %x {part} : f32
  // expected-warning @below {{cannot replace with a call: an inner result is still used elsewhere}}
  %1 = math.sin %0 {root} : f32
  // expected-note @below {{it is used here}}
  return %0, %1 : f32, f32
}

// -----

// expected-note @below {{it is declared here}}
func.func private @kernel(tensor<5xf32>) -> tensor<5xf32>

func.func @other_type(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-warning @below {{'@kernel' has type (tensor<5xf32>) -> tensor<5xf32>, but the call needs (tensor<4xf32>) -> tensor<4xf32>}}
  %0 = math.exp %x {root} : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// expected-note @below {{it is declared here}}
func.func private @kernel(tensor<4xf32>) -> tensor<4xf32>

func.func @unknown_size(%x: tensor<?xf32>) -> tensor<?xf32> {
  // expected-warning @below {{argument #0 is a tensor<?xf32>, which may not be a tensor<4xf32>; 'assume_shapes'}}
  %0 = math.exp %x {root} : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// expected-note @below {{it is declared here}}
func.func private @kernel(f32, memref<?x?xf32>)

func.func @gaps_between_rows(%x: f32, %m: memref<4x4xf32, strided<[8, 1]>>) {
  // expected-warning @below {{which may not be a memref<?x?xf32>}}
  linalg.fill {root} ins(%x : f32) outs(%m : memref<4x4xf32, strided<[8, 1]>>)
  return
}

// -----

// expected-note @below {{it is declared here}}
memref.global "private" @kernel : memref<f32>

func.func @not_a_function(%x: f32) -> f32 {
  // expected-warning @below {{'@kernel' is a 'memref.global', not a 'func.func'}}
  %0 = math.exp %x {root} : f32
  return %0 : f32
}

// -----

// expected-note @below {{it is declared here}}
func.func @kernel(%x: f32) -> f32 {
  %0 = call @reference(%x) : (f32) -> f32
  return %0 : f32
}

func.func @reference(%x: f32) -> f32 {
  // expected-warning @below {{'@kernel' runs the ops that it would replace}}
  %0 = math.exp %x {root} : f32
  return %0 : f32
}

// -----

func.func @store_between(%m: memref<f32>, %x: f32) -> f32 {
  // expected-note @below {{the inner op is here}}
  %0 = memref.load %m[] {part} : memref<f32>
  // expected-note @below {{it would move past this op}}
  memref.store %x, %m[] : memref<f32>
  // expected-warning @below {{an inner op's side effects would move past another's}}
  %1 = math.exp %0 {root} : f32
  return %1 : f32
}

// -----

func.func @write_past_load(%m: memref<f32>, %x: f32) -> f32 {
  // expected-note @below {{the inner op is here}}
  %0 = memref.atomic_rmw addf %x, %m[] {part} : (f32, memref<f32>) -> f32
  // expected-note @below {{it would move past this op}}
  %1 = memref.load %m[] : memref<f32>
  // expected-warning @below {{an inner op's side effects would move past another's}}
  %2 = arith.addf %0, %1 {root} : f32
  return %2 : f32
}

// -----

func.func @load_into_loop(%m: memref<f32>) {
  // expected-note @below {{the inner op is here}}
  %0 = memref.load %m[] {part} : memref<f32>
  affine.for %i = 0 to 4 {
    // expected-warning @below {{an inner op with side effects is not in the root's block}}
    %1 = math.exp %0 {root} : f32
    memref.store %1, %m[] : memref<f32>
  }
  return
}

// -----

func.func @affine_index(%m: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 4 {
    // expected-warning @below {{a call's result is not a valid affine index here}}
    %j = affine.apply affine_map<(d0) -> (d0 * 2)>(%i) {root}
    // expected-note @below {{this op needs one}}
    affine.store %x, %m[%j] : memref<8xf32>
  }
  return
}

// -----

func.func @affine_size(%n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 4 {
    // expected-warning @below {{a call's result is not a valid affine index here}}
    %m = memref.alloc(%n) {root} : memref<?xf32>
    %size = memref.dim %m, %c0 : memref<?xf32>
    // expected-note @below {{this op needs one}}
    affine.for %j = 0 to %size {
      affine.store %x, %m[%j] : memref<?xf32>
    }
  }
  return
}

// -----

func.func @affine_size_of_view(%m: memref<?xf32>, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 4 {
    // expected-warning @below {{a call's result is not a valid affine index here}}
    %twice = arith.addi %n, %n {root} : index
    %view = memref.subview %m[0] [%twice] [1] : memref<?xf32> to memref<?xf32, strided<[1]>>
    %size = memref.dim %view, %c0 : memref<?xf32, strided<[1]>>
    // expected-note @below {{this op needs one}}
    affine.for %j = 0 to %size {
      affine.store %x, %m[%j] : memref<?xf32>
    }
  }
  return
}

// -----

func.func @masked(%mask: vector<4xi1>, %v: vector<4xf32>) -> f32 {
  // expected-note @below {{the target is in this op}}
  %0 = vector.mask %mask {
    // expected-warning @below {{'vector.mask' cannot hold a call}}
    vector.reduction <add>, %v {root} : vector<4xf32> into f32
  } : vector<4xi1> -> f32
  return %0 : f32
}

// -----

func.func @terminator() {
  // expected-warning @below {{a call cannot stand for a terminator or a symbol}}
  // expected-note @below {{the target is here}}
  return {root}
}

// -----

// expected-warning @below {{the target is not in a function that can make calls}}
// expected-note @below {{the target is here}}
%0 = arith.constant {root} 0 : i32
