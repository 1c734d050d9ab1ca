// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir \
// RUN:   --transform-interpreter=entry-point=bufferize --verify-diagnostics=only-expected \
// RUN:   --allow-unregistered-dialect -o /dev/null

// expected-warning @below {{cannot bufferize: other.op is in the way: it has no form on buffers}}
module attributes {test.case} {
  func.func @f(%t: tensor<2xf32>) {
    "other.op"(%t) : (tensor<2xf32>) -> ()
    return
  }
}

// expected-warning @below {{arith.addf is in the way: it works on whole tensors}}
module attributes {test.case} {
  func.func @f(%t: tensor<2xf32>) {
    %r = arith.addf %t, %t : tensor<2xf32>
    return
  }
}

#sparse = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
// expected-warning @below {{it has a sparse tensor}}
module attributes {test.case} {
  func.func private @f(tensor<2xf32, #sparse>)
}

// expected-warning @below {{a function on tensors is used as a value}}
module attributes {test.case} {
  func.func private @f((tensor<2xf32>) -> ())
}

// expected-warning @below {{it is not in a function}}
module attributes {test.case} {
  %t = tensor.empty() : tensor<2xf32>
}

// expected-warning @below {{its layout or memory space is not that of a contiguous buffer}}
module attributes {test.case} {
  func.func @f(%t: tensor<2xf32>) {
    %m = bufferization.to_buffer %t : tensor<2xf32> to memref<2xf32, strided<[3]>>
    return
  }
}

module attributes {test.case} {
  // expected-warning @below {{cannot decompose: the global's size may change}}
  ml_program.global public mutable @history(dense<1.5> : tensor<3xf32>) : tensor<?xf32>
  // expected-warning @below {{cannot decompose: a global of type vector<2xf32> has no form as a buffer}}
  ml_program.global private mutable @lanes(dense<1.5> : vector<2xf32>) : vector<2xf32>
  // expected-warning @below {{cannot decompose: the resource 'short' has 1 bytes, but tensor<4xi1> takes 4}}
  memref.global "private" constant @mask : memref<4xi1> = dense_resource<short>
}

{-# dialect_resources: {builtin: {short: "0x0100000001"}} #-}
