// RUN: tenon-opt %s --transform-interpreter=entry-point=joins | FileCheck %s
// RUN: not tenon-opt %s --transform-interpreter=entry-point=stays_out 2>&1 | FileCheck %s --check-prefix=OUT
// RUN: not tenon-opt %s --transform-interpreter=entry-point=unrelated 2>&1 | FileCheck %s --check-prefix=UNRELATED

!any = !transform.any_op
!t = tensor<8xf32>
module attributes {transform.with_named_sequence} {
  // CHECK: linalg.exp
  // CHECK: scf.execute_region
  // CHECK: linalg.square
  func.func @f(%x: !t) -> (!t, !t, !t) {
    // OUT: error: cannot group: the producer stays out: an op outside the kernel reads it too
    // OUT: :[[@LINE+1]]:{{.*}} note: the producer is here
    %0 = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
    // UNRELATED: error: cannot group: the producer stays out: no op of the kernel reads it
    %1 = linalg.log ins(%x : !t) outs(%x : !t) -> !t
    %2 = linalg.square ins(%0 : !t) outs(%x : !t) -> !t
    %3 = linalg.abs ins(%2 : !t) outs(%x : !t) -> !t
    return %0, %1, %3 : !t, !t, !t
  }

  transform.named_sequence @group_with(%root: !any {transform.readonly}, %producer: !any {transform.readonly}) {
    %last = transform.structured.match ops{["linalg.abs"]} in %root : (!any) -> !any
    transform.tenon.group %last with (producer = %producer) : (!any, !any) -> ()
    transform.yield
  }

  transform.named_sequence @joins(%root: !any {transform.readonly}) {
    %producer = transform.structured.match ops{["linalg.square"]} in %root : (!any) -> !any
    transform.include @group_with failures(propagate) (%root, %producer) : (!any, !any) -> ()
    transform.yield
  }

  transform.named_sequence @stays_out(%root: !any {transform.readonly}) {
    %producer = transform.structured.match ops{["linalg.exp"]} in %root : (!any) -> !any
    transform.include @group_with failures(propagate) (%root, %producer) : (!any, !any) -> ()
    transform.yield
  }

  transform.named_sequence @unrelated(%root: !any {transform.readonly}) {
    %producer = transform.structured.match ops{["linalg.log"]} in %root : (!any) -> !any
    transform.include @group_with failures(propagate) (%root, %producer) : (!any, !any) -> ()
    transform.yield
  }
}
