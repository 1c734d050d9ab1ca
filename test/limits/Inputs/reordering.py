from probe import finish, function, listed, on_marked, refuses, repeat

ARGUMENTS = "%n: index, %x: f32, %m: memref<?xf32> {llvm.noalias}, %in: memref<?x?xf32>"


def rewrite(op, body):
    return function(ARGUMENTS, body), on_marked(f"transform.tenon.{op} : !any")


def loop(body="", bounds="0 to 64"):
    return f"affine.for %k = {bounds} {{\n{body}\n}} {{target}}\n"


@refuses("at most 8 loops", 8, 9, 200)
def levels(depth):
    inner = "".join(
        f"affine.for %i{i} = 0 to affine_map<(d) -> (d + 1)>(%i{i - 1}) {{\n" for i in range(1, depth)
    )
    body = f"affine.for %i0 = 0 to 9 {{\n{inner}{'}' * depth} {{target}}"
    return rewrite(f"interchange %op {{order = {list(reversed(range(depth)))}}}", body)


@refuses(r"2\^32", 2**32, 2**32 + 1, 2**62)
def step(size):
    return rewrite("tile %op {sizes = [4]}", loop(bounds=f"0 to %n step {size}"))


@refuses(r"2\^60|too large", 2**57, 2**60)
def bound(size):
    return rewrite("tile %op {sizes = [4]}", loop(bounds=f"0 to {size}"))


@refuses("64 parts", 64, 65, 1000)
def parts(count):
    return rewrite("interchange %op", loop(repeat(count, "affine.for %j = 0 to 8 {}")))


@refuses("more than 512", 512, 513, 20000)
def statements(count):
    buffers = repeat(count, "%b{i} = memref.alloca() : memref<64xf32>")
    return rewrite(
        "distribute %op", buffers + loop(repeat(count, "affine.store %x, %b{i}[%k] : memref<64xf32>"))
    )


@refuses("more than 16 places", 16, 17, 60)
def cuts(count):
    return rewrite("peel %op", loop(repeat(count, "affine.if affine_set<(d) : (d - {j} >= 0)>(%k) {}")))


@refuses(r"2\^24", 2**24, 2**24 + 1)
def peeled(count):
    return rewrite(f"peel %op {{first = {count}}}", loop(bounds="0 to %n"))


def build_copies(count):
    read = (
        "%v{i} = affine.load %in[%a + {i}, %b] : memref<?x?xf32>\naffine.store %v{i}, %m[%k] : memref<?xf32>"
    )
    return rewrite(
        "copy_tile %op",
        loop(f"affine.for %a = 0 to 4 {{ affine.for %b = 0 to 4 {{\n{repeat(count, read)}}} }}"),
    )


@refuses("more than 16 reads", 16, 17)
def copies(count):
    return build_copies(count)


@refuses("too many pairs", 16, 1000)
def copies_past_the_analysis(count):
    return build_copies(count)


@refuses("more than 16 sums", 16, 17, 1000)
def sums(count):
    upper = f"min affine_map<()[n] -> ({listed(count, '{j} * n + 64 - {i} * {i}')})>()[%n]"
    return rewrite("tile %op {sizes = [4]}", loop(bounds=f"0 to {upper}"))


finish()
