// Each entry point changes the nests, and the program prints the same as before.
// DEFINE: %{entry} = none
// DEFINE: %{compare} = tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/reorder-scripts.mlir \
// DEFINE:   --transform-interpreter=entry-point=%{entry} > %t && not cmp -s %t %t.before && %{execute} --compare %s < %t
// RUN: tenon-opt %s > %t.before
// REDEFINE: %{entry} = tile
// RUN: %{compare}
// REDEFINE: %{entry} = turn
// RUN: %{compare}
// REDEFINE: %{entry} = skew
// RUN: %{compare}
// REDEFINE: %{entry} = cut
// RUN: %{compare}
// REDEFINE: %{entry} = peel
// RUN: %{compare}
// REDEFINE: %{entry} = isolate
// RUN: %{compare}
// REDEFINE: %{entry} = copy
// RUN: %{compare}

!m = memref<12x12xi32>

func.func @triangle(%m: !m {llvm.noalias}, %in: !m, %n: index) {
  affine.for %i = 1 to %n {
    %first = affine.load %in[%i, %i] : !m
    affine.store %first, %m[%i, 0] : !m
    affine.for %j = 1 to affine_map<(i) -> (i + 1)>(%i) {
      %left = affine.load %m[%i, %j - 1] : !m
      %above = affine.load %m[%i - 1, %j] : !m
      %column = affine.load %in[%j, 3] : !m
      %product = arith.muli %left, %column : i32
      %sum = arith.subi %product, %above : i32
      affine.store %sum, %m[%i, %j] : !m
    }
  }
  return
}

func.func @steps(%m: !m, %n: i32) {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %fifth = arith.constant 5 : index
  scf.for %i = %c1 to %n step %c2 : i32 {
    scf.for %j = %i to %n step %c3 : i32 {
      %row = arith.index_cast %i : i32 to index
      %column = arith.index_cast %j : i32 to index
      %shared = memref.load %m[%row, %fifth] : !m
      %own = memref.load %m[%row, %column] : !m
      %sum = arith.addi %own, %shared : i32
      memref.store %sum, %m[%row, %column] : !m
    }
  }
  return
}

// Its iterations end at the greatest index, where a tile's bound would overflow.
func.func @at_the_end(%m: !m, %from: index, %to: index) {
  %c1 = arith.constant 1 : index
  scf.for %i = %from to %to step %c1 {
    scf.for %j = %i to %to step %c1 {
      %row = arith.subi %i, %from : index
      %column = arith.subi %j, %from : index
      %old = memref.load %m[%row, %column] : !m
      %new = arith.muli %old, %old : i32
      memref.store %new, %m[%row, %column] : !m
    }
  }
  return
}

func.func @main() {
  %m = memref.alloca() : !m
  %in = memref.alloca() : !m
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                  iterator_types = ["parallel", "parallel"]} outs(%m, %in : !m, !m) {
  ^bb0(%a: i32, %b: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %at = affine.apply affine_map<(i, j) -> (13 * i + j + 2)>(%i, %j)
    %v = arith.index_cast %at : index to i32
    linalg.yield %v, %v : i32, i32
  }
  %c0 = arith.constant 0 : index
  %c11 = arith.constant 11 : index
  %twelve = arith.constant 12 : i32
  %near = arith.constant 9223372036854775802 : index
  %greatest = arith.constant 9223372036854775807 : index
  call @triangle(%m, %in, %c0) : (!m, !m, index) -> ()
  call @triangle(%m, %in, %c11) : (!m, !m, index) -> ()
  call @steps(%m, %twelve) : (!m, i32) -> ()
  call @at_the_end(%m, %c0, %c11) : (!m, index, index) -> ()
  call @at_the_end(%m, %near, %greatest) : (!m, index, index) -> ()
  call @at_the_end(%m, %greatest, %c0) : (!m, index, index) -> ()
  %all = vector.transfer_read %m[%c0, %c0], %twelve : !m, vector<12x12xi32>
  vector.print %all : vector<12x12xi32>
  return
}
