from probe import finish, function, listed, nest, on_marked, refuses, repeat

ARGUMENTS = "%n: index, %x: f32, %m: memref<?xf32>"
FIXED_STORE = "affine.store %x, %m[0] : memref<?xf32>"


def is_parallel(body, arguments=ARGUMENTS):
    loop = f"affine.for %k = 0 to %n {{\n{body}\n}} {{target}}"
    return function(arguments, loop), on_marked("transform.tenon.match.parallel %op : !any")


def hoist_from_branch(op):
    return f"scf.if %c {{\n%r = {op}\nvector.print %r : i32\n}} {{target}}"


HOIST = on_marked("transform.tenon.hoist %op : !any")


@refuses("depends", 16, 17, 2000)
def subscript_terms(count):
    body = repeat(count - 1, "%i{j} = arith.addi %i{i}, %p{i} : index")
    body += f"memref.store %x, %m[%i{count - 1}] : memref<?xf32>"
    return is_parallel(body.replace("%i0", "%k"), f"{ARGUMENTS}, {listed(count, '%p{i}: index')}")


@refuses("depends", 2**32, 2**32 + 1, 2**63 - 1)
def subscript_factor(factor):
    return is_parallel(f"affine.store %x, %m[%k * {factor}] : memref<?xf32>")


@refuses("depends", 64, 65, 10000)
def invariant_ops_in_loop(count):
    body = repeat(count, "%i{j} = arith.xori %i{i}, %i{i} : index")
    body += f"%at = arith.addi %k, %i{count} : index\nmemref.store %x, %m[%at] : memref<?xf32>"
    return is_parallel(body, ARGUMENTS + ", %i0: index")


@refuses("depends", 8, 9, 500)
def conditions_around_access(count):
    """Only the outermost condition keeps the store to one iteration."""
    inner = nest(count - 1, "affine.if affine_set<()[s] : (s - {i} >= 0)>()[%n]", FIXED_STORE)
    return is_parallel(nest(1, "affine.if affine_set<(k) : (k == 0)>(%k)", inner))


@refuses("depends", 16, 17, 2000)
def cases_of_else(count):
    """Each constraint fails in the first iteration alone. Two accesses have `count` squared cases."""
    constraints = listed(count, "k * {j} - 1 >= 0")
    return is_parallel(f"affine.if affine_set<(k) : ({constraints})>(%k) {{\n}} else {{\n{FIXED_STORE}\n}}")


@refuses("memory may change", 4, 100, 500)
def solver_work(count):
    """No sum of multiples of 2, 3, 4 and so on is 1, which takes a search to tell."""
    subscript = " + ".join(f"%i{i} * {i + 2}" for i in range(count))
    body = "affine.store %x, %m[1] : memref<?xf32>\n"
    body += nest(count, "affine.for %i{i} = 0 to 4", f"affine.store %x, %m[{subscript}] : memref<?xf32>")
    body += "%v = affine.load %m[1] : memref<?xf32>\nvector.print %v : f32"
    return function(ARGUMENTS, body), "transform.tenon.forward_stores %root : !any"


@refuses("divide by zero", 256, 257, 10000)
def poison_definitions(count):
    """The argument, the constant and the maximum are three of the definitions."""
    body = "%one = arith.constant 1 : i32\n" + repeat(count - 3, "%v{j} = arith.muli %v{i}, %v{i} : i32")
    body += f"%divisor = arith.maxui %one, %v{count - 3} : i32\n"
    return function("%c: i1, %v0: i32", body + hoist_from_branch("arith.divui %v0, %divisor : i32")), HOIST


@refuses("divide by zero", 64, 65, 10000)
def range_definitions(count):
    body = "%v0 = arith.constant 1 : i32\n" + repeat(count - 1, "%v{j} = arith.maxui %v{i}, %a : i32")
    return function(
        "%c: i1, %a: i32", body + hoist_from_branch(f"arith.divui %a, %v{count - 1} : i32")
    ), HOIST


@refuses("out of bounds", 100, 130, 10000)
def bound_unknowns(count):
    body = repeat(count, "%i{j} = affine.min affine_map<(i) -> (i)>(%i{i})")
    body += hoist_from_branch(f"tensor.extract %t[%i{count}] : tensor<?xi32>")
    size = "%zero = arith.constant 0 : index\n%n = tensor.dim %t, %zero : tensor<?xi32>\n"
    return function("%c: i1, %t: tensor<?xi32>", size + nest(1, "affine.for %i0 = 0 to %n", body)), HOIST


finish()
