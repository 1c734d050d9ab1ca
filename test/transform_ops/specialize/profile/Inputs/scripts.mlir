!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @count(%root: !any {transform.readonly}) {
    %chosen = transform.structured.match attributes {chosen} in %root : (!any) -> !any
    transform.tenon.count_values %root {within, file = "kinds.json"} : !any
    transform.tenon.count_values %chosen {file = "kinds.json"} : !any
    transform.yield
  }
  transform.named_sequence @pin(%root: !any {transform.readonly}) {
    %chosen = transform.structured.match attributes {chosen} in %root : (!any) -> !any
    transform.tenon.pin %chosen {warn_refused, profile = "kinds.json"} : !any
    transform.tenon.pin %root {within, profile = "kinds.json"} : !any
    transform.yield
  }
  transform.named_sequence @most(%root: !any {transform.readonly}) {
    transform.tenon.pin %root {within, profile = "kinds.json", share = 0.7} : !any
    transform.yield
  }
  transform.named_sequence @all(%root: !any {transform.readonly}) {
    transform.tenon.pin %root {within, profile = "kinds.json", share = 1} : !any
    transform.yield
  }
  transform.named_sequence @frequent(%root: !any {transform.readonly}) {
    %function = transform.structured.match attributes {sym_name = "shapes"} in %root : (!any) -> !any
    transform.tenon.pin %function {profile = "kinds.json", share = 1, min_share = 0.1} : !any
    transform.yield
  }
  transform.named_sequence @one_size(%root: !any {transform.readonly}) {
    %function = transform.structured.match attributes {sym_name = "shapes"} in %root : (!any) -> !any
    %size = transform.structured.match ops{["tensor.dim"]} in %function : (!any) -> !any
    transform.tenon.pin %size {profile = "kinds.json"} : !any
    transform.yield
  }
  transform.named_sequence @seed(%root: !any {transform.readonly}) {
    %user = transform.structured.match ops{["arith.trunci"]} in %root : (!any) -> !any
    %seed = transform.get_operand %user[0] : (!any) -> !transform.any_value
    transform.tenon.pin %seed {profile = "kinds.json"} : !transform.any_value
    transform.yield
  }
}
