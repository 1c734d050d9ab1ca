!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %fused = transform.structured.match attributes {fused} in %root : (!any) -> !any
    %first = transform.structured.match attributes {first} in %root : (!any) -> !any
    %second = transform.structured.match attributes {second} in %root : (!any) -> !any
    %0, %rows = transform.structured.tile_using_forall %fused tile_sizes [4, 0] : (!any) -> (!any, !any)
    %1:2 = transform.structured.fuse_into_containing_op %first into %rows : (!any, !any) -> (!any, !any)
    %2:2 = transform.structured.fuse_into_containing_op %second into %1#1 : (!any, !any) -> (!any, !any)
    %both = transform.structured.match attributes {both} in %root : (!any) -> !any
    %3, %squares = transform.structured.tile_using_forall %both tile_sizes [4, 4] : (!any) -> (!any, !any)
    %sequential = transform.structured.match attributes {sequential} in %root : (!any) -> !any
    %4, %nest:2 = transform.structured.tile_using_for %sequential tile_sizes [4, 4] : (!any) -> (!any, !any, !any)

    %loops = transform.merge_handles %2#1, %squares, %nest#0 : !any
    %four = transform.param.constant [4] -> !transform.any_param
    transform.foreach %loops : !any {
    ^bb0(%loop: !any):
      %sizes = transform.structured.match ops{["affine.min"]} in %loop : (!any) -> !any
      transform.annotate %sizes "pin_to_constants" = %four : !any, !transform.any_param
    }
    transform.tenon.pin %root {within, warn_refused} : !any
    transform.yield
  }
}
