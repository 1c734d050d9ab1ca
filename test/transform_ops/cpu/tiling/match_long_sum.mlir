// RUN: tenon-opt %s --transform-interpreter | FileCheck %s
// DEFINE: %{try} = %s | not tenon-opt --transform-interpreter=entry-point=ask 2>&1 | FileCheck %s --check-prefix
// RUN: sed 's/{asked}/{short}/' %{try}=SHORT
// SHORT: error: {{.*}}the sum is too short to share among threads
// RUN: sed 's/{asked}/{many}/' %{try}=MANY
// MANY: error: {{.*}}the op may have over {{[0-9]+}} results
// RUN: sed 's/{asked}/{in_forall}/' %{try}=FORALL
// FORALL: error: {{.*}}the op is in a parallel loop already
// RUN: sed 's/{asked}/{no_sum}/' %{try}=NO_SUM
// NO_SUM: error: {{.*}}the op has no reduction loop of several steps

!any = !transform.any_op
!param = !transform.any_param
!sum = tensor<f32>

module attributes {transform.with_named_sequence} {
  // The size of a part does not depend on the length, so neither does the order of the terms.
  // CHECK-LABEL: @long
  // CHECK:         linalg.reduce {{.*}}{size = [[SIZE:[0-9]+]]
  // CHECK:         linalg.reduce {{.*}}{size = [[SIZE]]
  func.func @long(%x: tensor<?xf32>, %y: tensor<100000000xf32>, %start: !sum) {
    %0 = linalg.reduce { arith.addf } ins(%x : tensor<?xf32>) outs(%start : !sum) dimensions = [0]
    %1 = linalg.reduce { arith.addf } ins(%y : tensor<100000000xf32>) outs(%start : !sum) dimensions = [0]
    return
  }

  // CHECK-LABEL: @others
  // CHECK-NOT:     size =
  // CHECK:         return
  func.func @others(%x: tensor<?xf32>, %few: tensor<64xf32>, %rows: tensor<?x?xf32>, %start: !sum) {
    %0 = linalg.reduce { arith.addf } ins(%few : tensor<64xf32>) outs(%start : !sum) dimensions = [0] {short}
    %1 = linalg.reduce { arith.addf } ins(%rows : tensor<?x?xf32>) outs(%x : tensor<?xf32>) dimensions = [1] {many}
    scf.forall (%i) in (2) {
      %2 = linalg.reduce { arith.addf } ins(%x : tensor<?xf32>) outs(%start : !sum) dimensions = [0] {in_forall}
    }
    %3 = linalg.abs {no_sum} ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) -> tensor<?xf32>
    return
  }

  transform.named_sequence @is_long(%op: !any {transform.readonly}) -> (!any, !param) {
    %size = transform.tenon.match.long_sum %op : (!any) -> !param
    transform.yield %op, %size : !any, !param
  }

  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %ops, %sizes = transform.collect_matching @is_long in %root : (!any) -> (!any, !param)
    transform.annotate %ops "size" = %sizes : !any, !param
    transform.yield
  }

  transform.named_sequence @ask(%root: !any {transform.readonly}) {
    %op = transform.structured.match attributes {asked} in %root : (!any) -> !any
    transform.tenon.match.long_sum %op : !any
    transform.yield
  }
}
