// RUN: not tenon-opt %s --split-input-file --transform-interpreter=entry-point=tenon_lower_tosa 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error:

// CHECK: error: cannot lower TOSA: in 'tosa.custom', 'blur' of 'acme' has no meaning that TOSA defines
func.func @custom(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK: refusals.mlir:[[@LINE+1]]:{{.*}} note: the op is here
  %r = tosa.custom %x {operator_name = "blur", domain_name = "acme", implementation_attrs = ""} : (tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

// CHECK: error: {{.*}}in 'tosa.abs', the rank of tensor<*xf32> is not known
func.func @unranked(%x: tensor<*xf32>) -> tensor<*xf32> {
  %r = tosa.abs %x : (tensor<*xf32>) -> tensor<*xf32>
  return %r : tensor<*xf32>
}

// -----

// CHECK: error: {{.*}}in 'tosa.exp', the elements must be floats
func.func @integers(%x: tensor<2xi32>) -> tensor<2xi32> {
  %r = tosa.exp %x : (tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

// CHECK: error: {{.*}}in 'tosa.clz', the elements must be integers
func.func @floats(%x: tensor<2xf32>) -> tensor<2xf32> {
  %r = tosa.clz %x : (tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

// CHECK: error: {{.*}}in 'tosa.add', tensor<3xf32> cannot be broadcast
func.func @hidden_sizes(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<?xf32> {
  %a = tosa.abs %x : (tensor<2xf32>) -> tensor<?xf32>
  %r = tosa.add %a, %y : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// CHECK: error: {{.*}}in 'tosa.matmul', the sizes 2 and 3 must be equal
func.func @depths(%x: tensor<1x2x2xf32>, %y: tensor<1x3x2xf32>, %zp: tensor<1xf32>) -> tensor<1x2x2xf32> {
  %a = tosa.abs %x : (tensor<1x2x2xf32>) -> tensor<1x2x?xf32>
  %r = tosa.matmul %a, %y, %zp, %zp : (tensor<1x2x?xf32>, tensor<1x3x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2xf32>
  return %r : tensor<1x2x2xf32>
}

// -----

// CHECK: error: {{.*}}in 'tosa.reduce_sum', tensor<2xf32> has no axis 3
func.func @hidden_rank(%x: tensor<2xf32>) -> tensor<*xf32> {
  %a = tosa.abs %x : (tensor<2xf32>) -> tensor<*xf32>
  %r = tosa.reduce_sum %a {axis = 3 : i32} : (tensor<*xf32>) -> tensor<*xf32>
  return %r : tensor<*xf32>
}

// -----

// CHECK: error: {{.*}}in 'tosa.slice', the slice is not inside tensor<4xf32>
func.func @slice(%x: tensor<4xf32>) -> tensor<3xf32> {
  %three = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.slice %x, %three, %three : (tensor<4xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// -----

// CHECK: error: {{.*}}in 'tosa.table', the table must be a row of 256 entries
func.func @table(%x: tensor<4xi8>, %table: tensor<64xi8>) -> tensor<4xi8> {
  %r = tosa.table %x, %table : (tensor<4xi8>, tensor<64xi8>) -> tensor<4xi8>
  return %r : tensor<4xi8>
}

// -----

// CHECK: error: {{.*}}in 'tosa.const_shape', a shape is only lowered as part of a TOSA op
func.func @returned_shape() -> !tosa.shape<1> {
  %r = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !tosa.shape<1>
  return %r : !tosa.shape<1>
}

// -----

// CHECK: error: {{.*}}in 'tosa.variable', the variable must hold numbers in a static shape
tosa.variable @state : tensor<?xf32>

// -----

// CHECK: error: cannot use storage types: 'bufferization.materialize_in_destination' may need what a quantized type means
!q = !quant.uniform<i8:f32, 0.5>
func.func @unknown_reader(%x: tensor<2xi8>) {
  %q = tosa.cast %x : (tensor<2xi8>) -> tensor<2x!q>
  %r = bufferization.materialize_in_destination %q in %q : (tensor<2x!q>, tensor<2x!q>) -> tensor<2x!q>
  return
}

// -----

// CHECK: error: cannot lower a quantized cast: tensor<*x!quant.uniform<i8:f32, 5.000000e-01>> is not a ranked tensor
!q = !quant.uniform<i8:f32, 0.5>
func.func @unknown_rank(%q: tensor<*x!q>) -> tensor<*xf32> {
  %r = quant.dcast %q : tensor<*x!q> to tensor<*xf32>
  return %r : tensor<*xf32>
}

// -----

// CHECK: error: cannot lower softmax: the elements of tensor<2xi32> are not floats
func.func @softmax(%x: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.softmax dimension(0) ins(%x : tensor<2xi32>) outs(%x : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
