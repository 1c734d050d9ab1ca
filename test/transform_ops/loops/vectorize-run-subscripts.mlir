// Loops that update a buffer in place, so that each subscript has to be understood.

// RUN: %{python} %S/Inputs/compare.py %s 'vectorize %%marked' 'vectorize %%marked {sizes = [3]}'

func.func @measures_in_loop(%a: !m, %b: !m, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %any = memref.cast %a : !m to memref<?x?xi32>
  affine.for %i = 0 to %n {
    %size = memref.dim %any, %c1 : memref<?x?xi32>
    %last = arith.subi %size, %c1 : index
    %j = arith.subi %last, %i : index
    %v = memref.load %a[%c1, %j] : !m
    %square = arith.muli %v, %v : i32
    memref.store %square, %a[%c1, %j] : !m
  } {mark}
  return %k0 : i32
}

func.func @invariant_offset_in_loop(%a: !m, %b: !m, %n: index) -> i32 {
  %k5 = arith.constant 5 : i32
  %c1 = arith.constant 1 : index
  %narrow = arith.index_cast %n : index to i32
  affine.for %i = 0 to %n {
    %bits = arith.andi %narrow, %k5 : i32
    %offset = arith.index_cast %bits : i32 to index
    %j = arith.addi %offset, %i : index
    %v = memref.load %a[%c1, %j] : !m
    %square = arith.muli %v, %v : i32
    memref.store %square, %a[%c1, %j] : !m
  } {mark}
  return %k5 : i32
}

func.func @narrow_but_small(%a: !m, %b: !m, %n: index) -> i32 {
  %k1 = arith.constant 1 : i8
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 19 {
    %narrow = arith.index_cast %i : index to i8
    %twice = arith.shli %narrow, %k1 : i8
    %odd = arith.addi %twice, %k1 : i8
    %j = arith.index_cast %odd : i8 to index
    %v = memref.load %a[%c1, %j] : !m
    %square = arith.muli %v, %v : i32
    memref.store %square, %a[%c1, %j] : !m
  } {mark}
  return %k0 : i32
}

func.func @unsigned_guard(%a: !m, %b: !m, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  %c8 = arith.constant 8 : index
  affine.for %i = 0 to 40 {
    %is_early = arith.cmpi ult, %i, %c8 : index
    scf.if %is_early {
      %v = affine.load %a[0, %i] : !m
      affine.store %v, %a[0, 39 - %i] : !m
    }
  } {mark}
  return %k0 : i32
}

func.func @linearized(%a: !m, %b: !m, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  %c2 = arith.constant 2 : index
  %flat = memref.collapse_shape %a [[0, 1]] : !m into memref<1600xi32>
  affine.for %i = 0 to %n {
    %j = affine.linearize_index [%c2, %n, %i] by (3, 20, %n) : index
    %v = memref.load %flat[%j] : memref<1600xi32>
    %square = arith.muli %v, %v : i32
    memref.store %square, %flat[%j] : memref<1600xi32>
  } {mark}
  return %k0 : i32
}

func.func @delinearized(%a: !m, %b: !m, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  affine.for %i = 0 to %n {
    %at:2 = affine.delinearize_index %i into (7) : index, index
    %v = memref.load %a[%at#0, %at#1] : !m
    %square = arith.muli %v, %v : i32
    memref.store %square, %a[%at#0, %at#1] : !m
  } {mark}
  return %k0 : i32
}

func.func @delinearized_from_negative(%a: !m, %b: !m, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  %sum = affine.for %i = -9 to %n iter_args(%s = %k0) -> i32 {
    %size = affine.apply affine_map<()[n] -> (n + 2)>()[%n]
    %at:3 = affine.delinearize_index %i into (9, %size, 3) : index, index, index
    %mixed = affine.apply affine_map<(i, j, k) -> (i * 10000 + j * 100 + k)>(%at#0, %at#1, %at#2)
    %v = arith.index_cast %mixed : index to i32
    %next = arith.addi %s, %v : i32
    affine.yield %next : i32
  } {mark}
  return %sum : i32
}
