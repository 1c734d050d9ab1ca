// No access passes an atomic op, whatever its buffer.
// RUN: tenon-opt %s -o %t
// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_hoist | diff %t -
// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_forward_stores | diff %t -
// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_fuse_loops | diff %t -
// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_vectorize_loops | diff %t -

!m = memref<8xi32>

func.func private @signal(%flag: memref<i32>, %x: i32) {
  %old = memref.atomic_rmw addi %x, %flag[] : (i32, memref<i32>) -> i32
  return
}

func.func @poll(%flag: memref<i32> {llvm.noalias}, %data: memref<i32> {llvm.noalias}, %out: !m {llvm.noalias},
                %x: i32) {
  affine.for %i = 0 to 8 {
    func.call @signal(%flag, %x) : (memref<i32>, i32) -> ()
    %v = memref.load %data[] : memref<i32>
    affine.store %v, %out[%i] : !m
  }
  return
}

func.func @read_before(%flag: memref<i32> {llvm.noalias}, %data: memref<i32> {llvm.noalias}, %x: i32, %c: i1) -> i32 {
  %v = memref.load %data[] : memref<i32>
  %old = memref.atomic_rmw addi %x, %flag[] : (i32, memref<i32>) -> i32
  %r = scf.if %c -> i32 {
    scf.yield %v : i32
  } else {
    scf.yield %old : i32
  }
  return %r : i32
}

func.func @exchange(%data: memref<i32> {llvm.noalias}, %x: i32, %y: i32) -> i32 {
  memref.store %x, %data[] : memref<i32>
  llvm.fence seq_cst
  %v = memref.load %data[] : memref<i32>
  memref.store %y, %data[] : memref<i32>
  return %v : i32
}

func.func @publish(%flags: !m {llvm.noalias}, %data: !m {llvm.noalias}, %x: i32) {
  affine.for %i = 0 to 8 {
    %last = affine.load %data[0] : !m
    %next = arith.addi %last, %x : i32
    affine.store %next, %data[0] : !m
  }
  affine.for %i = 0 to 8 {
    %old = memref.atomic_rmw addi %x, %flags[%i] : (i32, !m) -> i32
  }
  return
}
