from probe import finish, function, listed, nest, on_marked, refuses, repeat, stops

FUSE = on_marked("transform.tenon.fuse %op : !any")


def fill(buffer, bound):
    return f"affine.for %k = 0 to {bound} {{ affine.store %x, {buffer}[%k] : memref<8xf32> }}"


def consumer(count):
    """Reads the first `count` buffers."""
    reads = repeat(count, "%v{i} = affine.load %b{i}[%k] : memref<8xf32>")
    return f"affine.for %k = 0 to 8 {{\n{reads}}} {{target}}"


def with_buffers(count, body):
    return function(f"%x: f32, {listed(count, '%b{i}: memref<8xf32> {llvm.noalias}')}", body)


@refuses("pair up", 8, 9, 5000)
def loops_back_to_producer(count):
    return with_buffers(2, fill("%b0", 8) + repeat(count - 1, fill("%b1", 7)) + consumer(1)), FUSE


@refuses("pair up", 3, 4, 2000)
def producers_tried(count):
    """Only the furthest has the consumer's trip count, or its step."""
    body = fill("%b0", 8) + repeat(count - 1, fill("%b{j}", "7 step 2")) + consumer(count)
    return with_buffers(count, body), FUSE


@stops(r"affine\.for", {64: 1, 65: 1, 2000: 1})
def fused_chain(count):
    """An op takes part in 64 fusions at most, but loops are fused in pairs, so a long chain stays below."""
    payload = with_buffers(count, repeat(count, fill("%b{i}", 8)) + consumer(count))
    return payload, "transform.tenon.fuse %root {within, skip_refused} : !any"


@stops(r"alloca\(\) : memref<1xf32>", {256: 1, 257: 0, 10000: 0})
def accesses_to_temporary(count):
    body = "%t = memref.alloca() : memref<8xf32>\n" + fill("%t", 8)
    reads = repeat(count - 1, "%v{i} = affine.load %t[%k] : memref<8xf32>")
    return function("%x: f32", f"{body}\naffine.for %k = 0 to 8 {{\n{reads}}} {{target}}"), FUSE


@stops(r"alloca\(\) : memref<1x\d+xf32>", {4095: 1, 4096: 0, 2**40: 0})
def size_made_static(size):
    def rows(access):
        return "affine.for %k = 0 to %n {\n" + nest(1, f"affine.for %j = 0 to {size}", access) + "}"

    body = "%t = memref.alloca(%n, %n) : memref<?x?xf32>\n"
    body += rows("affine.store %x, %t[%k, %j] : memref<?x?xf32>")
    body += rows("%v = affine.load %t[%k, %j] : memref<?x?xf32>") + " {target}"
    return function("%x: f32, %n: index", body), on_marked("transform.tenon.fuse %op {depth = 1} : !any")


@stops(r"memref\.load", {3: 0, 4: 1, 2000: 1997})
def levels_of_loaded_addresses(levels):
    count = levels + 1
    body = repeat(count, "memref.store %p{j}, %b{i}[%p{i}] : memref<?xindex>")
    body += repeat(count, "%q{j} = memref.load %b{i}[%q{i}] : memref<?xindex>").replace("%q0", "%p0")
    arguments = (
        f"{listed(count + 1, '%p{i}: index')}, {listed(count, '%b{i}: memref<?xindex> {llvm.noalias}')}"
    )
    return function(arguments, body), "transform.tenon.forward_stores %root : !any"


finish()
