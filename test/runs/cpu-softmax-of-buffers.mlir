// A softmax in place, down the columns of a dynamic buffer with masked entries.
func.func @f(%x: memref<?x2xf32>) {
  linalg.softmax dimension(0) ins(%x : memref<?x2xf32>) outs(%x : memref<?x2xf32>)
  return
}
// RUN: --input 2x2xf32=-inf,-3e38,5,-3e38
// EXPECT: argument 0: 2x2xf32=[0 0.5][1 0.5]
