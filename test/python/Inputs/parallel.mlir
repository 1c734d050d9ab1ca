func.func private @gettid() -> i32

// Says which thread ran each iteration. The iteration %bad fails.
func.func @who(%threads: memref<?xi32>, %bad: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %threads, %c0 : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%size) step (%c1) {
    %ok = arith.cmpi ne, %i, %bad : index
    cf.assert %ok, "100% bad"
    %thread = func.call @gettid() : () -> i32
    memref.store %thread, %threads[%i] : memref<?xi32>
  }
  return
}

func.func @share(%total: i32, %parts: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %parts, %c0 : memref<?xi32>
  %sum = scf.parallel (%i) = (%c0) to (%size) step (%c1) init (%zero) -> i32 {
    %part = memref.load %parts[%i] : memref<?xi32>
    %share = arith.divsi %total, %part : i32
    scf.reduce(%share : i32) {
    ^bb0(%a: i32, %b: i32):
      %c = arith.addi %a, %b : i32
      scf.reduce.return %c : i32
    }
  }
  return %sum : i32
}
