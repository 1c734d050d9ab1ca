// Loops, switches, views and atomic updates that MLIR's own lowering gets wrong, or leaves as they are.
memref.global "private" constant @turn : memref<2xcomplex<f32>> = dense<(1.0, 2.0)>
memref.global "private" constant @nibbles : memref<3xi4, 1> = dense<[1, -2, 7]>
func.func private @malloc(%x: index) -> index attributes {no_inline} {
  return %x : index
}
func.func @erf(%x: f64, %step: i8, %huge: index, %back: index, %rounds: index) -> (f64, i8, i8, f32, f32, f32, index, i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %top = arith.constant 127 : i8
  // The function itself has the name of libm's.
  %y = math.erf %x : f64
  %trips = scf.for %i = %zero to %top step %step iter_args(%n = %zero) -> i8 : i8 {
    %next = arith.addi %n, %one : i8
    scf.yield %next : i8
  }
  %chosen = scf.index_switch %huge -> i8
  case 0 { scf.yield %zero : i8 }
  default { scf.yield %one : i8 }

  %m = memref.alloc() : memref<2xf32, 3>
  %three = arith.constant 3.0 : f32
  linalg.fill ins(%three : f32) outs(%m : memref<2xf32, 3>)
  %old = memref.atomic_rmw mulf %three, %m[%c0] : (f32, memref<2xf32, 3>) -> f32
  %reversed = memref.reinterpret_cast %m to offset: [1], sizes: [2], strides: [%back]
      : memref<2xf32, 3> to memref<2xf32, strided<[?], offset: 1>, 3>
  %nine = memref.load %reversed[%c1] : memref<2xf32, strided<[?], offset: 1>, 3>
  memref.dealloc %m : memref<2xf32, 3>
  %numbers = memref.get_global @turn : memref<2xcomplex<f32>>
  %z = memref.load %numbers[%c1] : memref<2xcomplex<f32>>
  %im = complex.im %z : complex<f32>

  %step_size = arith.index_cast %step : i8 to index
  %total = scf.for %i = %c0 to %rounds step %c1 iter_args(%sum = %c0) -> index {
    %scratch = memref.alloca(%step_size) : memref<?xindex>
    %cell = arith.remui %i, %step_size : index
    memref.store %c1, %scratch[%c0] : memref<?xindex>
    memref.store %c1, %scratch[%cell] : memref<?xindex>
    %first = memref.load %scratch[%c0] : memref<?xindex>
    %term = func.call @malloc(%first) : (index) -> index
    %next = arith.addi %sum, %term : index
    scf.yield %next : index
  }
  %small = memref.get_global @nibbles : memref<3xi4, 1>
  %lanes = vector.load %small[%c0] : memref<3xi4, 1>, vector<3xi4>
  %wide = arith.extsi %lanes : vector<3xi4> to vector<3xi8>
  %six = vector.reduction <add>, %wide : vector<3xi8> into i8
  return %y, %trips, %chosen, %old, %nine, %im, %total, %six : f64, i8, i8, f32, f32, f32, index, i8
}
// RUN: --input -100 --input 100 --input 4294967296 --input -1 --input 1000000
// EXPECT: result 0: f64=-1
// EXPECT: result 1: i8=2
// EXPECT: result 2: i8=1
// EXPECT: result 3: f32=3
// EXPECT: result 4: f32=9
// EXPECT: result 5: f32=2
// EXPECT: result 6: index=1000000
// EXPECT: result 7: i8=6
