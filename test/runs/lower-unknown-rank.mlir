// Buffers of unknown rank are copied and reshaped, and tf32 is an argument.
func.func @f(%a: memref<*xi1>, %b: memref<*xi1>, %sizes: memref<?xindex>, %m: memref<4xf32>, %t: tf32)
    -> (memref<*xf32>, tf32) {
  memref.copy %a, %b : memref<*xi1> to memref<*xi1>
  %view = memref.reshape %m(%sizes) : (memref<4xf32>, memref<?xindex>) -> memref<*xf32>
  %twice = arith.addf %t, %t : tf32
  return %view, %twice : memref<*xf32>, tf32
}
// APPLY: tenon_lower_to_llvm
