from probe import finish, function, listed, nest, on_marked, refuses, repeat, stops

PIN = "transform.tenon.pin %root {within} : !any"


def pinned(constants, uses):
    body = f"%v0 = arith.addi %x, %x {{pin_to_constants = [{listed(constants, '{i}')}]}} : i32\n"
    return function("%x: i32", body + repeat(uses, "%v{j} = arith.muli %v{i}, %x : i32"))


@refuses("max_copies", 255, 257, 100000)
def pinned_values(count):
    return pinned(count, 1), PIN


@refuses("max_ops", 100, 5001, 20000)
def copied_ops(count):
    return pinned(200, count), PIN


@stops(r"func\.func private", {8: 255, 30: 255, 1000: 255})
def pins_in_a_row(count):
    body = repeat(count, "%v{j} = arith.addi %v{i}, %v0 {pin_to_constants = [1]} : i32")
    return function("%v0: i32", body), "transform.tenon.pin %root {within, skip_refused} : !any"


@stops(r"func\.func private @g30_", {30: 258})
def call_tree(depth):
    """Each level doubles the number of distinct constant arguments. Two calls are not in copies."""
    types = listed(depth, "i1")
    payload = f"func.func private @g{depth}({listed(depth, '%a{i}: i1')}) {{ return }}\n"
    for level in range(depth):
        arguments = listed(depth, "%a{i}").split(", ")
        calls = "".join(
            f"%{bit} = arith.constant {bit}\n"
            f"call @g{level + 1}({', '.join([*arguments[:level], f'%{bit}', *arguments[level + 1 :]])})"
            f" : ({types}) -> ()\n"
            for bit in ("true", "false")
        )
        payload += function(listed(depth, "%a{i}: i1"), calls).replace("@f", f"private @g{level}")
    return payload, "transform.tenon.specialize_call %root {within, skip_refused} : !any"


@refuses("16", 16, 17, 2000)
def tested_buffers(count):
    loop = nest(1, "affine.for %k = 0 to 8", repeat(count, "affine.store %x, %m{i}[%k] : memref<8xf32>"))
    payload = function("%x: f32, " + listed(count, "%m{i}: memref<8xf32>"), loop)
    return payload, "transform.tenon.split_on_disjoint %root {within} : !any"


@refuses("dimension", 30, 100, 10000)
def values_behind_a_size(count):
    body = "%v0 = affine.min affine_map<(d) -> (d, 20000)>(%n)\n%one = arith.constant 1 : index\n"
    body += repeat(count, "%v{j} = arith.subi %v{i}, %one overflow<nsw> : index")
    body += f"%t = tensor.empty(%v{count}) {{target}} : tensor<?xf32>"
    return function("%n: index", body), on_marked(
        "transform.tenon.match.dim_bounds %op {dim = 0, upper = 20000} : !any"
    )


finish()
