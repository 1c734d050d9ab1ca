!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence private @tenon_cpu(!any {transform.readonly})

  // The program writes profile.json to its working directory when it exits.
  transform.named_sequence @count(%root: !any {transform.readonly}) {
    transform.tenon.count_values %root {within, file = "profile.json"} : !any
    transform.include @tenon_cpu failures(propagate) (%root) : (!any) -> ()
    transform.yield
  }

  // Reads the profile.json beside this script.
  transform.named_sequence @pin(%root: !any {transform.readonly}) {
    transform.tenon.pin %root {within, profile = "profile.json", share = 0.9} : !any
    transform.include @tenon_cpu failures(propagate) (%root) : (!any) -> ()
    transform.yield
  }
}
