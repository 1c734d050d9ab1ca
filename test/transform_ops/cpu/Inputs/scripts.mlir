!any = !transform.any_op
!param = !transform.any_param

module attributes {transform.with_named_sequence} {
  transform.named_sequence @tile(%root: !any {transform.readonly}) {
    transform.tenon.tile_contraction %root {within, warn_refused, register_tile = [2, 8, 4]} : !any
    transform.yield
  }

  transform.named_sequence @tile_and_pack(%root: !any {transform.readonly}) {
    transform.tenon.tile_contraction %root {within, warn_refused, register_tile = [2, 8, 4], block = [4, 0, 4], pack} : !any
    transform.yield
  }

  transform.named_sequence @vectorize_six_rows(%root: !any {transform.readonly}) {
    transform.tenon.vectorize_contraction %root {within, register_tile = [6, 4, 4]} : !any
    transform.yield
  }

  transform.named_sequence @serialize(%root: !any {transform.readonly}) {
    transform.tenon.serialize_forall %root {within, warn_refused, max_ops = 100} : !any
    transform.yield
  }

  transform.named_sequence @allocate_on_stack(%root: !any {transform.readonly}) {
    transform.tenon.allocate_on_stack %root {within, warn_refused, max_bytes = 64} : !any
    transform.yield
  }

  transform.named_sequence @copy_strided_views(%root: !any {transform.readonly}) {
    transform.tenon.copy_strided_views %root {within, warn_refused} : !any
    transform.yield
  }

  transform.named_sequence @reciprocal(%root: !any {transform.readonly}) {
    transform.tenon.relax_softmax %root {within, skip_refused, reciprocal} : !any
    transform.yield
  }

  transform.named_sequence @factor_exactly(%root: !any {transform.readonly}) {
    %op = transform.structured.match attributes {accept} in %root : (!any) -> !any
    transform.tenon.factor_sum %op : !any
    transform.yield
  }

  transform.named_sequence @vectorize(%root: !any {transform.readonly}) {
    transform.tenon.vectorize_contraction %root {within, warn_refused, register_tile = [2, 8, 4]} : !any
    transform.yield
  }

  transform.named_sequence @vectorize_with_fma(%root: !any {transform.readonly}) {
    transform.tenon.vectorize_contraction %root {within, fma, register_tile = [2, 8, 4]} : !any
    transform.yield
  }
}
