// DEFINE: %{run} = tenon-opt %S/Inputs/advice.mlir --mlir-print-op-on-diagnostic=false \
// DEFINE:   --transform-preload-library=transform-library-paths=%s --transform-interpreter=entry-point
// RUN: tenon-opt %S/Inputs/advice.mlir -o %t.original

!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @find(%root: !any {transform.readonly}) -> !any {
    %f = transform.structured.match attributes {sym_name = "divide"} in %root : (!any) -> !any
    transform.yield %f : !any
  }

  // RUN: not %{run}=none 2>&1 | FileCheck %s --check-prefix=NONE
  // NONE: error: all alternatives failed
  transform.named_sequence @none(%root: !any {transform.readonly}) {
    %f = transform.include @find failures(propagate) (%root) : (!any) -> !any
    transform.alternatives %f : !any {
    ^bb0(%scope: !any):
      // NONE: alternatives.mlir:[[@LINE+2]]:7: note: alternative 1: cannot hoist: 'arith.divui' could divide by zero
      // NONE: advice.mlir:2:3: note: this loop may not run
      transform.tenon.hoist_invariants %scope {within} : !any
    }, {
    ^bb0(%scope: !any):
      // NONE: alternatives.mlir:[[@LINE+1]]:7: note: alternative 2: wrong operation name
      transform.match.operation_name %scope ["scf.for"] : !any
    }
    transform.yield
  }

  // What a failed alternative did leaves no trace, and the remarks tell why it failed.
  // RUN: %{run}=second --remarks-filter=tenon 2> %t.remarks | FileCheck %s --check-prefix=SECOND
  // RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=remark: < %t.remarks
  // SECOND:      func.func @divide
  // SECOND-SAME: yielded
  // SECOND:      scf.if
  // SECOND-NEXT: arith.divui
  // SECOND-NEXT: affine.for {{.*}} = 0 to %arg1 {
  // SECOND-NOT:  func.func private
  // REMARK: remark: [Missed] transform.tenon.unroll {{.*}} Reason="cannot unroll: 'fully' needs
  // REMARK: advice.mlir:2:3: remark: [Passed] transform.tenon.hoist_invariants
  transform.named_sequence @second(%root: !any {transform.readonly}) {
    %f = transform.include @find failures(propagate) (%root) : (!any) -> !any
    %kept = transform.alternatives %f : !any -> !any {
    ^bb0(%scope: !any):
      %division = transform.structured.match ops{["arith.divui"]} in %scope : (!any) -> !any
      transform.tenon.outline %division : !any
      transform.tenon.unroll %scope {within, fully} : !any
      transform.yield %scope : !any
    }, {
    ^bb0(%scope: !any):
      transform.tenon.hoist_invariants %scope {within, guard} : !any
      transform.yield %scope : !any
    }
    transform.annotate %kept "yielded" : !any
    transform.yield
  }

  // An inner alternative that succeeded goes with the outer one that failed, in each scope.
  // RUN: %{run}=nested --remarks-filter-passed=tenon 2>&1 | diff %t.original -
  transform.named_sequence @nested(%root: !any {transform.readonly}) {
    %all = transform.structured.match ops{["func.func"]} in %root : (!any) -> !any
    transform.alternatives %all : !any {
    ^bb0(%outer: !any):
      %same = transform.alternatives %outer : !any -> !any {
      ^bb0(%inner: !any):
        transform.foreach %inner : !any {
        ^bb0(%one: !any):
          %loops = transform.structured.match ops{["affine.for"]} in %one : (!any) -> !any
          transform.tenon.outline %loops {skip_refused} : !any
        }
        transform.yield %inner : !any
      }
      transform.tenon.unroll %same : !any
    }, {
    ^bb0(%outer: !any):
    }
    transform.yield
  }

  // With no scope, it works on the root.
  // RUN: %{run}=whole | FileCheck %s --check-prefix=WHOLE
  // WHOLE-NOT: step 2
  // WHOLE:     call @divide_
  // WHOLE-NOT: step 2
  transform.named_sequence @whole(%root: !any {transform.readonly}) {
    transform.alternatives {
    ^bb0(%scope: !any):
      transform.tenon.unroll %scope {within, factor = 2} : !any
      transform.tenon.unroll %scope : !any
    }, {
    ^bb0(%scope: !any):
      transform.tenon.specialize_call %scope {within} : !any
    }
    transform.yield
  }

  // RUN: %{run}=each | FileCheck %s --check-prefix=EACH
  // EACH-LABEL: func.func @divide
  // EACH:       step 2
  // EACH-LABEL: func.func @copy
  // EACH-NOT:   affine.for
  // EACH-LABEL: func.func @choose
  transform.named_sequence @is_function(%op: !any {transform.readonly}) -> !any {
    transform.match.operation_name %op ["func.func"] : !any
    transform.yield %op : !any
  }
  transform.named_sequence @unroll(%f: !any {transform.consumed}) {
    transform.alternatives %f : !any {
    ^bb0(%scope: !any):
      transform.tenon.unroll %scope {within, fully} : !any
    }, {
    ^bb0(%scope: !any):
      transform.tenon.unroll %scope {within, factor = 2} : !any
    }
    transform.yield
  }
  transform.named_sequence @each(%root: !any {transform.consumed}) {
    transform.foreach_match in %root @is_function -> @unroll : (!any) -> !any
    transform.yield
  }
}
