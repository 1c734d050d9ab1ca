// RUN: tenon-opt %s --transform-interpreter | FileCheck %s
// DEFINE: %{try} = %s | not tenon-opt --transform-interpreter=entry-point=ask 2>&1 | FileCheck %s --check-prefix
// RUN: sed 's/{asked}/{read}/' %{try}=READ
// READ: error: {{.*}}another linalg op reads the result
// RUN: sed 's/{asked}/{in_forall}/' %{try}=FORALL
// FORALL: error: {{.*}}the op is in a parallel loop already
// RUN: sed 's/{asked}/{on_buffers}/' %{try}=BUFFERS
// BUFFERS: error: {{.*}}the op is not a linalg op on ranked tensors
// RUN: sed 's/{asked}/{rows}/' %{try}=KIND
// KIND: error: {{.*}}the kernel's kind is 'normalization'
// RUN: sed -e 's/{asked}/{rows}/' -e 's/"attention"/"pooling"/' %{try}=OPTION
// OPTION: error: {{.*}}option 'kind' must be elementwise, reduction, normalization, contraction, convolution or attention

!any = !transform.any_op
!param = !transform.any_param
!t = tensor<512x1024xf32>
!row = tensor<512xf32>

module attributes {transform.with_named_sequence} {
  // A tile never cuts a row that is needed twice, or a sum.
  // CHECK-LABEL: @normalization
  // CHECK-NOT:     sizes
  // CHECK:         linalg.sub {rows, sizes = array<i64: {{[1-9][0-9]*}}, 0>}
  func.func @normalization(%x: !t, %start: !row) -> !t {
    %sum = linalg.reduce { arith.addf } ins(%x : !t) outs(%start : !row) dimensions = [1] {read}
    %sums = linalg.broadcast ins(%sum : !row) outs(%x : !t) dimensions = [1]
    %0 = linalg.sub {rows} ins(%x, %sums : !t, !t) outs(%x : !t) -> !t
    return %0 : !t
  }

  // CHECK-LABEL: @reduction
  // CHECK:         sizes = array<i64: {{[1-9][0-9]*}}, 0>
  func.func @reduction(%x: !t, %start: !row) -> !row {
    %0 = linalg.reduce { arith.addf } ins(%x : !t) outs(%start : !row) dimensions = [1]
    return %0 : !row
  }

  // CHECK-LABEL: @transpose
  // CHECK:         sizes = array<i64: [[SIDE:[1-9][0-9]*]], [[SIDE]]>
  func.func @transpose(%x: tensor<1024x512xf32>, %y: !t) -> !t {
    %0 = linalg.transpose ins(%x : tensor<1024x512xf32>) outs(%y : !t) permutation = [1, 0]
    return %0 : !t
  }

  // CHECK-LABEL: @others
  // CHECK-NOT:     sizes
  // CHECK:         return
  func.func @others(%x: !t, %m: memref<4xf32>) {
    scf.forall (%i) in (2) {
      %0 = linalg.abs {in_forall} ins(%x : !t) outs(%x : !t) -> !t
    }
    linalg.abs {on_buffers} ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
    return
  }

  transform.named_sequence @is_kernel(%op: !any {transform.readonly}) -> (!any, !param) {
    %sizes = transform.tenon.match.kernel %op : (!any) -> !param
    transform.yield %op, %sizes : !any, !param
  }

  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %ops, %sizes = transform.collect_matching @is_kernel in %root : (!any) -> (!any, !param)
    transform.annotate %ops "sizes" = %sizes : !any, !param
    transform.yield
  }

  transform.named_sequence @ask(%root: !any {transform.readonly}) {
    %op = transform.structured.match attributes {asked} in %root : (!any) -> !any
    transform.tenon.match.kernel %op {kind = "attention"} : !any
    transform.yield
  }
}
