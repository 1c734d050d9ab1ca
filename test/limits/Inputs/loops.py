from probe import finish, function, listed, nest, on_marked, refuses, repeat, stops

ARGUMENTS = "%n: index, %x: f32, %m: memref<?xf32> {llvm.noalias}"
STORE = "affine.store %x, %m[%k] : memref<?xf32>"


def loop(body=STORE, bound="%n"):
    return f"affine.for %k = 0 to {bound} {{\n{body}\n}} {{target}}\n"


def rewrite(op, body, arguments=ARGUMENTS):
    return function(arguments, body), on_marked(f"transform.tenon.{op} : !any")


@refuses("budget", 20000, 100001, 2**63 - 1)
def unroll_factor(factor):
    return rewrite(f"unroll %op {{factor = {factor}}}", loop())


@refuses("budget", 1000, 2**59)
def full_unroll(iterations):
    return rewrite("unroll %op {fully}", loop(bound=iterations))


@refuses(r"2\^60", 2**60, 2**60 + 1, 2**63 - 1)
def affine_bound(bound):
    return rewrite("unroll %op", loop(bound=bound))


@refuses("64 bits", 64, 65, 4096)
def induction_bits(bits):
    return rewrite("unroll %op", f"scf.for %i = %n to %n step %n : i{bits} {{}} {{target}}", f"%n: i{bits}")


@refuses("65536", 65536, 65537, 2**63 - 1)
def lanes(count):
    return rewrite(f"vectorize %op {{sizes = [{count}]}}", loop())


@refuses("4 dimensions", 4, 5, 30)
def vector_rank(rank):
    memref = f"memref<{'2x' * min(rank, 8)}f32>"
    store = f"affine.store %x, %m[%k, {listed(min(rank, 8) - 1, '%i{i}')}] : {memref}"
    body = loop(nest(rank - 1, "affine.for %i{i} = 0 to 2", store), bound=2)
    return rewrite(f"vectorize %op {{sizes = [{listed(rank, '2')}]}}", body, f"%x: f32, %m: {memref}")


@refuses("32", 31, 33, 500)
def vectorized_nesting(depth):
    return rewrite("vectorize %op", loop(nest(depth, "scf.if %c", STORE)), ARGUMENTS + ", %c: i1")


@refuses("4096", 4096, 4097, 2**40)
def transfer_rows(rows):
    read = f"%v = vector.transfer_read %m[%n, %n], %x {{target}} : memref<?x?xf32>, vector<{rows}x4xf32>"
    return rewrite("lower_transfer %op", read, "%n: index, %x: f32, %m: memref<?x?xf32>")


@refuses("65536", 65536, 65537, 2**40)
def transfer_lanes(lanes):
    read = f"%v = vector.transfer_read %m[%n], %x {{target}} : memref<?xf32>, vector<{lanes}xf32>"
    return rewrite("lower_transfer %op", read)


@refuses("4096", 4096, 4097, 2**40)
def vector_pieces(pieces):
    vector = f"vector<{pieces}x8xf32>"
    return rewrite("split_vector %op", f"%r = arith.addf %v, %v {{target}} : {vector}", f"%v: {vector}")


@refuses("too many pairs", 100, 400, 5000)
def compared_pairs(count):
    stores = repeat(count, "affine.store %x, %m[%k * 8192 + {i}] : memref<?xf32>")
    return rewrite("match.parallel %op", loop(stores))


@refuses("too many pairs", 100, 130, 10000)
def stores_between(count):
    """Each store has to be compared with the load: it is odd, but at no constant distance."""
    body = "affine.store %x, %m[symbol(%n) * 2] : memref<?xf32>\n"
    body += repeat(count, "affine.store %x, %m[symbol(%p{i}) * 2 + 1] : memref<?xf32>")
    body += "%v = affine.load %m[symbol(%n) * 2] : memref<?xf32>\nvector.print %v : f32"
    payload = function(f"{ARGUMENTS}, {listed(count, '%p{i}: index')}", body)
    return payload, "transform.tenon.forward_stores %root : !any"


@refuses("iter_args", 64, 65, 2000)
def joined_iter_args(count):
    def reduction(name, width):
        header = f"%{name}:{width} = affine.for %k = 0 to 8 iter_args({listed(width, '%s{i} = %x')})"
        types = listed(width, "f32")
        load = "%v = affine.load %m[%k] : memref<?xf32>"
        return f"{header} -> ({types}) {{\n{load}\naffine.yield {listed(width, '%v')} : {types}\n}}"

    return rewrite("fuse %op", f"{reduction('a', count - 1)}\n{reduction('b', 1)} {{target}}")


@refuses("recompute", 3, 4, 100)
def recomputed_iterations(taps):
    """The reads go backwards, so no shift can take the slice's place."""
    body = "%t = memref.alloca() : memref<2000xf32>\n"
    body += f"affine.for %k = 0 to {999 + taps} {{ affine.store %x, %t[%k] : memref<2000xf32> }}\n"
    reads = repeat(
        taps, "%v{i} = affine.load %t[999 - %k + {i}] : memref<2000xf32>\nvector.print %v{i} : f32"
    )
    return rewrite("fuse %op", body + loop(reads, bound=1000))


@refuses("100000", 10, 30, 5000)
def rows_times_ops(ops):
    body = repeat(ops, "%v{i} = arith.addf %x, %x : f32") + "affine.store %x, %m[%k, %i] : memref<?x?xf32>"
    body = loop(nest(1, "affine.for %i = 0 to 2", body), bound=4096)
    return rewrite("vectorize %op {sizes = [4096, 2]}", body, "%x: f32, %m: memref<?x?xf32>")


@stops(r"affine\.for", {16: 17, 17: 19, 300: 585})
def jammed_depth(depth):
    return rewrite("unroll_and_jam %op", loop(nest(depth, "affine.for %i{i} = 0 to 2", STORE), bound=4))


@stops(r"affine\.for", {8: 8, 9: 10, 100: 192})
def slice_depth(depth):
    memref = f"memref<{'?x' * depth}f32>"
    store = f"affine.store %x, %m[{listed(depth, '%i{i}')}] : {memref}"
    loops = nest(depth, "affine.for %i{i} = 0 to 2", store).rstrip()
    return rewrite("fuse %op", f"{loops}\n{loops} {{target}}", f"%x: f32, %m: {memref}")


@refuses("4096 pairs", 64, 65, 3000)
def pairs_between_loops(count):
    stores = repeat(count, "affine.store %x, %m[%k * 4096 + {i}] : memref<?xf32>")
    return rewrite("fuse %op", nest(1, "affine.for %k = 0 to %n", stores) + loop(stores))


@refuses("depends", 60, 200, 10000)
def chain_of_views(count):
    views = repeat(count, "%m{j} = memref.cast %m{i} : memref<?xf32> to memref<?xf32>")
    body = f"%v = affine.load %m0[%k] : memref<?xf32>\naffine.store %v, %m{count}[%k] : memref<?xf32>"
    return rewrite("match.parallel %op", views + loop(body), "%n: index, %m0: memref<?xf32>")


@refuses("depends", 60, 200, 10000)
def subscript_depth(count):
    body = (
        repeat(count, "%i{j} = arith.addi %i{i}, %n : index")
        + f"memref.store %x, %m[%i{count}] : memref<?xf32>"
    )
    return rewrite("match.parallel %op", loop(body).replace("%k", "%i0"))


finish()
