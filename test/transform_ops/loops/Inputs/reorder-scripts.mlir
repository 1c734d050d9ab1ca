!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @tile(%root: !any {transform.readonly}) {
    transform.tenon.tile %root {within, sizes = [3, 4]} : !any
    transform.yield
  }

  transform.named_sequence @turn(%root: !any {transform.readonly}) {
    transform.tenon.interchange %root {within} : !any
    transform.yield
  }

  transform.named_sequence @skew(%root: !any {transform.readonly}) {
    transform.tenon.skew %root {within, factor = -2} : !any
    transform.yield
  }

  transform.named_sequence @cut(%root: !any {transform.readonly}) {
    transform.tenon.tile %root {within, sizes = [3, 4]} : !any
    transform.tenon.peel %root {within, skip_refused, common} : !any
    transform.tenon.distribute %root {within, skip_refused} : !any
    transform.yield
  }

  transform.named_sequence @peel(%root: !any {transform.readonly}) {
    transform.tenon.peel %root {within, skip_refused, first = 1, last = 2} : !any
    transform.yield
  }

  transform.named_sequence @isolate(%root: !any {transform.readonly}) {
    transform.tenon.isolate %root {within, skip_refused} : !any
    transform.yield
  }

  transform.named_sequence @copy(%root: !any {transform.readonly}) {
    transform.tenon.copy_tile %root {within, skip_refused, height = 2} : !any
    transform.yield
  }
}
