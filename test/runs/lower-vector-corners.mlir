// Vector ops that MLIR's own lowering gets wrong, or leaves as they are.
#lhs = affine_map<(i, j, k) -> (i, k)>
#rhs = affine_map<(i, j, k) -> (k, j)>
#acc = affine_map<(i, j, k) -> (i, j)>
func.func @f(%bits: memref<4xi1>, %m: memref<4x4xf32>, %one: index, %huge: index)
    -> (i8, f32, f32, i1, f32, f32, f32, i32, f32, f32) {
  %c0 = arith.constant 0 : index
  // Each i1 has a byte.
  %mask = vector.load %bits[%c0] : memref<4xi1>, vector<4xi1>
  %bytes = arith.extui %mask : vector<4xi1> to vector<4xi8>
  %count = vector.reduction <add>, %bytes : vector<4xi8> into i8
  // A masked maximum of negative numbers, in a row that is chosen at run time.
  %rows = vector.load %m[%c0, %c0] : memref<4x4xf32>, vector<4x4xf32>
  %row = vector.extract %rows[%one] : vector<4xf32> from vector<4x4xf32>
  %negated = arith.negf %row : vector<4xf32>
  %max = vector.mask %mask { vector.reduction <maximumf>, %negated : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %columns = vector.transpose %rows, [1, 0] : vector<4x4xf32> to vector<4x4xf32>
  %moved = vector.extract %columns[%one, 3] : f32 from vector<4x4xf32>
  // The bound's low 32 bits are zero.
  %all = vector.create_mask %huge : vector<4xi1>
  %last = vector.extract %all[3] : i1 from vector<4xi1>
  %put = vector.insert %negated, %rows[%one] : vector<4xf32> into vector<4x4xf32>
  %inserted = vector.extract %put[1, 2] : f32 from vector<4x4xf32>
  %largest = vector.contract {indexing_maps = [#lhs, #rhs, #acc], kind = #vector.kind<maximumf>,
      iterator_types = ["parallel", "parallel", "reduction"]} %rows, %rows, %rows
      : vector<4x4xf32>, vector<4x4xf32> into vector<4x4xf32>
  %product = vector.extract %largest[0, 1] : f32 from vector<4x4xf32>
  %halves = arith.truncf %rows : vector<4x4xf32> to vector<4x4xbf16>
  %mixed = vector.contract {indexing_maps = [#lhs, #rhs, #acc], iterator_types = ["parallel", "parallel", "reduction"]}
      %halves, %halves, %rows : vector<4x4xbf16>, vector<4x4xbf16> into vector<4x4xf32>
  %dot = vector.extract %mixed[0, 1] : f32 from vector<4x4xf32>
  // This one is too large to unroll.
  %whole = arith.extui %count : i8 to i32
  %square = vector.broadcast %whole : i32 to vector<32x32xi32>
  %large = vector.contract {indexing_maps = [#lhs, #rhs, #acc], iterator_types = ["parallel", "parallel", "reduction"]}
      %square, %square, %square : vector<32x32xi32>, vector<32x32xi32> into vector<32x32xi32>
  %corner = vector.extract %large[31, 31] : i32 from vector<32x32xi32>
  %steps = vector.step : vector<64xindex>
  %numbers = arith.index_cast %steps : vector<64xindex> to vector<64xi32>
  %reals = arith.sitofp %numbers : vector<64xi32> to vector<64xf32>
  %eight = vector.shape_cast %reals : vector<64xf32> to vector<8x8xf32>
  %turned = vector.transpose %eight, [1, 0] : vector<8x8xf32> to vector<8x8xf32>
  %far = vector.extract %turned[%one, 6] : f32 from vector<8x8xf32>
  %zero = arith.constant dense<0.0> : vector<4xf32>
  %grid = vector.broadcast %mask : vector<4xi1> to vector<4x4xi1>
  %sums = vector.mask %grid { vector.multi_reduction <add>, %rows, %zero [1] : vector<4x4xf32> to vector<4xf32> }
      : vector<4x4xi1> -> vector<4xf32>
  %sum = vector.extract %sums[1] : f32 from vector<4xf32>
  return %count, %max, %moved, %last, %inserted, %product, %dot, %corner, %far, %sum
      : i8, f32, f32, i1, f32, f32, f32, i32, f32, f32
}
// RUN: --input 4xi1=0,1,1,1 --input 4x4xf32=0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15 --input 1 --input 4294967296 --output - --output - --output - --output - --output - --output - --output - --output - --output - --output - --output _ --output _
// EXPECT: result 0: i8=3
// EXPECT: result 1: f32=-5
// EXPECT: result 2: f32=13
// EXPECT: result 3: i1=1
// EXPECT: result 4: f32=-6
// EXPECT: result 5: f32=39
// EXPECT: result 6: f32=63
// EXPECT: result 7: i32=291
// EXPECT: result 8: f32=49
// EXPECT: result 9: f32=18
