"""How far the specializing and control-flow rewrites look, and how much `specialize_call` copies."""

from probe import finish, function, nest, refuses, repeat, stops

OPS_IN_CALLEE = 10_000


@refuses("max_ops", 100, 101, 5000)
def ops_in_copied_callees(calls):
    """The function and its return count too."""
    callee = function("%x: i32", repeat(OPS_IN_CALLEE - 2, "%v{i} = arith.addi %x, %x : i32"))
    body = repeat(calls, "%k{i} = arith.constant {i} : i32\ncall @g(%k{i}) : (i32) -> ()")
    payload = callee.replace("@f", "@g") + function("", body)
    return payload, "transform.tenon.specialize_call %root {within} : !any"


@stops(r"func\.func private @f_pinned_1\(\)", {8: 1, 9: 0, 10000: 0})
def ops_between_a_constant_and_a_pin(count):
    """The function takes no argument if the whole chain went into it."""
    body = "%t0 = arith.constant dense<1> : tensor<4xi32>\n"
    body += repeat(count, "%t{j} = arith.addi %t{i}, %t{i} : tensor<4xi32>")
    body += "%k = arith.addi %x, %x {pin_to_constants = [1]} : index\n"
    body += f"%e = tensor.extract %t{count}[%k] : tensor<4xi32>\nvector.print %e : i32"
    return function("%x: index", body), "transform.tenon.pin %root {within} : !any"


@refuses("affine symbol", 256, 257, 100000)
def uses_of_a_sunk_index(count):
    body = "%v = arith.index_cast %x : i32 to index\n"
    body += nest(1, "scf.if %c", repeat(count, "vector.print %v : index"))
    return function("%c: i1, %x: i32", body), "transform.tenon.sink %root {within} : !any"


@refuses("may change", 512, 513, 100000)
def loop_around_a_compared_read(ops):
    """The loop, its yield, the read and the write are four of the ops."""
    body = "%v = affine.load %a[9000] : memref<?xi32>\naffine.store %v, %a[%k] : memref<?xi32>\n"
    body += repeat(ops - 4, "%w{i} = arith.addi %k, %k : index")
    payload = function("%a: memref<?xi32>", nest(1, "affine.for %k = 0 to 8192", body))
    return payload, "transform.tenon.hoist_invariants %root {within} : !any"


finish()
