// Each kind of value that a profile can name. Inputs/0.3/kinds.json is what @main wrote in that release.
func.func @shapes(%x: tensor<?xi32>, %y: tensor<?xi32>, %seed: i64, %negate: i1, %unused: i8) -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %size = tensor.dim %x, %c0 : tensor<?xi32>
  %init = tensor.empty(%size) : tensor<?xi32>
  %sum = linalg.add ins(%x, %y : tensor<?xi32>, tensor<?xi32>) outs(%init : tensor<?xi32>) -> tensor<?xi32>
  %first = tensor.extract %sum[%c0] : tensor<?xi32>
  %low = arith.trunci %seed : i64 to i32
  %mixed = arith.addi %first, %low : i32
  %negated = arith.subi %zero, %mixed : i32
  %result = arith.select %negate, %negated, %mixed : i32
  return %result : i32
}

func.func private @"sca\22lars"(%k: i8, %f: f32) -> f32 {
  %twice = arith.addi %k, %k {chosen} : i8
  %minus = arith.negf %f {chosen} : f32
  %real = arith.sitofp %twice : i8 to f32
  %product = arith.mulf %real, %minus : f32
  return %product : f32
}

func.func private @slices(%x: tensor<?xi32>, %size: index) -> index {
  %c0 = arith.constant 0 : index
  %slice = tensor.extract_slice %x[0] [%size] [1] {chosen} : tensor<?xi32> to tensor<?xi32>
  %length = tensor.dim %slice, %c0 : tensor<?xi32>
  return %length : index
}

// Of 100 calls, 70 have 4 elements and negate, 24 have 2, and 6 have 3.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c70 = arith.constant 70 : index
  %c94 = arith.constant 94 : index
  %c100 = arith.constant 100 : index
  %k = arith.constant -3 : i8
  %f = arith.constant 1.5 : f32
  scf.for %i = %c0 to %c100 step %c1 {
    %is_early = arith.cmpi ult, %i, %c70 : index
    %is_late = arith.cmpi uge, %i, %c94 : index
    %rare = arith.select %is_late, %c3, %c2 : index
    %size = arith.select %is_early, %c4, %rare : index
    %element = arith.index_cast %i : index to i32
    %seed = arith.index_cast %i : index to i64
    %x = tensor.splat %element[%size] : tensor<?xi32>
    %0 = func.call @shapes(%x, %x, %seed, %is_early, %k) : (tensor<?xi32>, tensor<?xi32>, i64, i1, i8) -> i32
    %1 = func.call @"sca\22lars"(%k, %f) : (i8, f32) -> f32
    %2 = func.call @slices(%x, %size) : (tensor<?xi32>, index) -> index
    vector.print %0 : i32
    vector.print %1 : f32
    vector.print %2 : index
  }
  return
}
