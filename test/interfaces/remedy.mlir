// DEFINE: %{run} = tenon-opt %S/Inputs/advice.mlir \
// DEFINE:   --transform-preload-library=transform-library-paths=%s --transform-interpreter=entry-point

!any = !transform.any_op
!param = !transform.any_param
module attributes {transform.with_named_sequence} {
  // Another rewrite first, with the options that the refusal gives.
  // RUN: %{run}=skew | FileCheck %s --check-prefix=SKEW
  // SKEW-LABEL: func.func @stencil
  // SKEW-NEXT:  affine.for {{.*}} = 1 to 126
  transform.named_sequence @skew(%root: !any {transform.readonly}) {
    %loops, %options = transform.tenon.match.remedy %root {within, rewrite = "interchange", by = "skew"}
      : (!any) -> (!any, !param)
    %skewed = transform.tenon.skew %loops with (options = %options) : (!any, !param) -> !any
    transform.tenon.interchange %skewed : !any
    transform.yield
  }

  // Only the loop that needs a test gets one.
  // RUN: %{run}=disjoint | FileCheck %s --check-prefix=DISJOINT
  // DISJOINT-NOT:   tenon.disjoint
  // DISJOINT-LABEL: func.func @copy
  // DISJOINT:       vector<4xf32>
  // DISJOINT:       tenon.disjoint
  // DISJOINT-LABEL: func.func @choose
  transform.named_sequence @disjoint(%root: !any {transform.readonly}) {
    %loops = transform.tenon.match.remedy %root
      {within, rewrite = "vectorize", rewrite_options = {sizes = [4]}, by = "split_on_disjoint"} : (!any) -> !any
    transform.tenon.split_on_disjoint %loops : !any
    transform.tenon.vectorize %root {within, skip_refused, sizes = [4]} : !any
    transform.yield
  }

  // The rewrite itself, with its options kept or raised.
  // RUN: %{run}=retry 2>&1 | FileCheck %s --check-prefix=RETRY
  // RETRY: remark: {budget = {{[1-9]}} : i64, freeze = false}
  // RETRY-LABEL: func.func @choose
  // RETRY:       scf.if
  // RETRY-NEXT:  affine.for
  transform.named_sequence @retry(%root: !any {transform.readonly}) {
    %loops, %options = transform.tenon.match.remedy %root
      {within, rewrite = "unswitch", rewrite_options = {budget = 0, freeze = false}} : (!any) -> (!any, !param)
    transform.debug.emit_param_as_remark %options : !param
    transform.tenon.unswitch %loops with (options = %options) : (!any, !param) -> ()
    transform.yield
  }

  // RUN: not %{run}=no_rule 2>&1 | FileCheck %s --check-prefix=NO_RULE
  // NO_RULE: error: no match: option 'by' is 'skwe', which names no rule
  transform.named_sequence @no_rule(%root: !any {transform.readonly}) {
    transform.tenon.match.remedy %root {rewrite = "tile", by = "skwe"} : !any
    transform.yield
  }

  // RUN: not %{run}=no_option 2>&1 | FileCheck %s --check-prefix=NO_OPTION
  // NO_OPTION: error: no match: unroll: option 'faktor' does not exist
  transform.named_sequence @no_option(%root: !any {transform.readonly}) {
    transform.tenon.match.remedy %root {within, rewrite = "unroll", rewrite_options = {faktor = 2}} : !any
    transform.yield
  }

  // RUN: not %{run}=unknown_entry 2>&1 | FileCheck %s --check-prefix=UNKNOWN
  // UNKNOWN: error: cannot unroll: option 'within' does not exist
  transform.named_sequence @unknown_entry(%root: !any {transform.consumed}) {
    %options = transform.param.constant {within} -> !param
    transform.tenon.unroll %root with (options = %options) {skip_refused} : (!any, !param) -> ()
    transform.yield
  }

  // RUN: not %{run}=no_dictionary 2>&1 | FileCheck %s --check-prefix=DICTIONARY
  // DICTIONARY: error: cannot unroll: option 'options' must be a dictionary, not 4
  transform.named_sequence @no_dictionary(%root: !any {transform.consumed}) {
    %options = transform.param.constant 4 -> !param
    transform.tenon.unroll %root with (options = %options) : (!any, !param) -> ()
    transform.yield
  }
}
