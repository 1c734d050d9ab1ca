"""chain.py COUNT: a function of COUNT products, on any number of rows. Each keeps its input."""

import sys

count = int(sys.argv[1])
rows, square = "tensor<?x256xf32>", "tensor<256x256xf32>"
print(f"""func.func @chain(%x0: {rows}, %w: {square}, %out: memref<?x256xf32>) {{
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x0, %c0 : {rows}
  %empty = tensor.empty(%n) : {rows}
  %init = linalg.fill ins(%zero : f32) outs(%empty : {rows}) -> {rows}""")
for i in range(count):
    print(f"  %x{i + 1} = linalg.matmul ins(%x{i}, %w : {rows}, {square}) outs(%init : {rows}) -> {rows}")
print(f"""  bufferization.materialize_in_destination %x{count} in restrict writable %out
    : ({rows}, memref<?x256xf32>) -> ()
  return
}}""")
