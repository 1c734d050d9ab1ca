// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics -o /dev/null

func.func @nest(%m: memref<8x8x8xi32>, %flags: memref<8xi1>, %a: i32) {
  affine.for %i = 0 to 8 {
    %c = affine.load %flags[%i] : memref<8xi1>
    affine.for %j = 0 to 8 {
      affine.for %k = 0 to 8 {
        %true = arith.constant true
        %not = arith.xori %c, %true : i1
        %v = scf.if %not -> i32 {
          %b = arith.addi %a, %a : i32
          %d = arith.muli %b, %a : i32
          scf.yield %d : i32
        } else {
          scf.yield %a : i32
        } {branch}
        affine.store %v, %m[%i, %j, %k] : memref<8x8x8xi32>
      } {inner}
    } {middle}
  }
  return
}

!any = !transform.any_op
!n = !transform.param<i64>
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %branch = transform.structured.match attributes {branch} in %root : (!any) -> !any
    %inner = transform.structured.match attributes {inner} in %root : (!any) -> !any
    %middle = transform.structured.match attributes {middle} in %root : (!any) -> !any

    %hoist:2 = transform.tenon.match.hoist %branch : (!any) -> (!n, !n)
    // expected-remark @below {{1 : i64}}
    transform.debug.emit_param_as_remark %hoist#0 : !n
    // expected-remark @below {{2 : i64}}
    transform.debug.emit_param_as_remark %hoist#1 : !n

    %one = transform.tenon.match.hoist_invariants %inner : (!any) -> !n
    // expected-remark @below {{1 : i64}}
    transform.debug.emit_param_as_remark %one : !n
    %two = transform.tenon.match.hoist_invariants %middle : (!any) -> !n
    // expected-remark @below {{2 : i64}}
    transform.debug.emit_param_as_remark %two : !n

    // The flag is loaded in the outermost loop.
    %unswitch:2 = transform.tenon.match.unswitch %inner {freeze} : (!any) -> (!n, !n)
    // expected-remark @below {{2 : i64}}
    transform.debug.emit_param_as_remark %unswitch#0 : !n
    // That much is enough.
    transform.tenon.match.unswitch %inner with (budget = %unswitch#1) {freeze} : (!any, !n) -> ()
    %cost = transform.tenon.match.to_select %branch : (!any) -> !n
    // expected-remark @below {{2 : i64}}
    transform.debug.emit_param_as_remark %cost : !n

    %lanes = transform.tenon.match.vectorize %middle {sizes = [2, 4]} : (!any) -> !transform.any_param
    // expected-remark @below {{[2, 4]}}
    transform.debug.emit_param_as_remark %lanes : !transform.any_param
    transform.yield
  }
}
