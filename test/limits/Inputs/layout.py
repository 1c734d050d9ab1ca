from probe import finish, function, listed, nest, on_marked, refuses, repeat, stops


def matmul(rows, depth, columns, after=""):
    x, w, y = (f"tensor<{a}x{b}xf32>" for a, b in ((rows, depth), (depth, columns), (rows, columns)))
    return f"""!y = {y}
    func.func @f(%x: {x}, %w: {w}, %y: !y) -> !y {{
      %v0 = linalg.matmul {{target}} ins(%x, %w : {x}, {w}) outs(%y : !y) -> !y
      {after or "return %v0 : !y"}
    }}"""


@refuses("65536", 65536, 65537, 2**63 - 1)
def tile(size):
    return matmul(8, 8, 8), on_marked(
        f"transform.tenon.block_contraction %op {{tiles = [0, {size}, 0]}} : !any"
    )


@refuses("16", 16, 17, 10000)
def distance_to_constant(ops):
    transpose = "linalg.transpose ins(%v{i} : tensor<2x2xi8>) outs(%e : tensor<2x2xi8>) permutation = [1, 0]"
    body = "%v0 = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>\n"
    body += "%e = tensor.empty() : tensor<2x2xi8>\n"
    body += (
        repeat(ops - 1, "%v{j} = " + transpose) + f"%r = {transpose.replace('{i}', str(ops - 1))} {{target}}"
    )
    return function("", body), on_marked("transform.tenon.fold_constant_layout %op : !any")


@refuses("max_growth", 1 << 20, (256 << 20) + 3, 1 << 40, 1 << 62)
def padded_constant(size):
    body = f"""%w = arith.constant dense<[1, 2]> : tensor<2xi8>
    %zero = arith.constant 0 : i8
    %e = tensor.empty() : tensor<1x{size}xi8>
    %p = linalg.pack %w padding_value(%zero : i8) inner_dims_pos = [0] inner_tiles = [{size}] into %e
      : tensor<2xi8> -> tensor<1x{size}xi8>"""
    return function("", body), "transform.tenon.fold_constant_layout %root {within} : !any"


@stops(r"linalg\.transpose", {2048: 0, 1 << 30: 0})
def large_constant(size):
    """16 MB as a resource; or a splat, which is stored as one element whatever its size."""
    tensor, is_stored = f"tensor<{size}x{size}xf32>", size <= 2048
    body = f"%w = arith.constant {'dense_resource<w>' if is_stored else 'dense<1.0>'} : {tensor}\n"
    body += f"%t = linalg.transpose ins(%w : {tensor}) outs(%w : {tensor}) permutation = [1, 0]"
    data = "0000803F" * size**2 if is_stored else ""
    resources = f'{{-# dialect_resources: {{ builtin: {{ w: "0x04000000{data}" }} }} #-}}'
    return function("", body) + resources, "transform.tenon.fold_constant_layout %root {within} : !any"


def loads(count, source="%m0[{i}, "):
    body = repeat(count, "%v{i} = affine.load " + source + "%i0, %i1] : memref<?x64x64xf32>")
    return function(listed(count, "%m{i}: memref<?x64x64xf32>"), nest(2, "affine.for %i{i} = 0 to 64", body))


@refuses("distance", 1 << 20, (1 << 20) + 1, 2**63 - 1)
def prefetch_distance(distance):
    return loads(1), f"transform.tenon.prefetch %root {{within, distance = {distance}}} : !any"


@stops(r"memref\.prefetch", {16: 16, 2000: 16})
def prefetch_groups(count):
    return loads(count, "%m{i}[0, "), "transform.tenon.prefetch %root {within} : !any"


@stops(r"memref\.prefetch", {64: 64, 2000: 64})
def prefetch_lines(count):
    return loads(count), "transform.tenon.prefetch %root {within} : !any"


@refuses("no outer loop", 16, 17, 1000)
def prefetch_outer_loop(distance):
    inner = "affine.for %j = 0 to 64 {\n%v = affine.load %m[%i, %j] : memref<64x64xf32>\n} {target}"
    body = f"affine.for %i = 0 to 64 {{\n{nest(distance - 1, 'scf.if %p', inner)}\n}}"
    return function("%m: memref<64x64xf32>, %p: i1", body), on_marked("transform.tenon.prefetch %op : !any")


@refuses("max_ops", 100000, 100001, 2**63 - 1)
def serial_ops(iterations):
    body = f"scf.forall (%i) in ({iterations}) {{\n}}"
    return function("", body), "transform.tenon.serialize_forall %root {within} : !any"


@refuses("no known bound", 16, 17, 1000)
def serial_nesting(depth):
    body = f"scf.forall (%i) in (2) {{\n{nest(depth - 1, 'scf.if %p', '')}\n}}"
    return function("%p: i1", body), "transform.tenon.serialize_forall %root {within} : !any"


@refuses("1572864 bytes", 1536 << 10, (1536 << 10) + 1, 2**63 - 1)
def stack_bytes(size):
    buffer = f"memref<{size}xi8>"
    body = f"scf.forall (%i) in (2) {{\n%m = memref.alloc() : {buffer}\nmemref.dealloc %m : {buffer}\n}}"
    return function("", body), "transform.tenon.allocate_on_stack %root {within} : !any"


@stops(r"tensor\.empty\(\) : tensor<4096x16xf32>", {2: 2, 3: 2, 15: 2})
def other_packed_weights(count):
    """Each takes 256 KiB."""
    product = (
        "%v{j} = linalg.matmul ins(%x, %w : tensor<8x4096xf32>, tensor<4096x32xf32>) outs(%v{i} : !y) -> !y"
    )
    op = "transform.tenon.tile_contraction %op {register_tile = [4, 16, 8], pack_others} : !any"
    return matmul(8, 4096, 32, repeat(count, product) + f"return %v{count} : !y"), on_marked(op)


@stops(r"linalg\.copy", {256: 0, 257: 1, 10000: 1})
def shared_tensors(count):
    body = repeat(count - 1, "%v{j} = linalg.fill ins(%x : f32) outs(%v{i} : !t) -> !t")
    head = "!t = tensor<?x?xf32>\nfunc.func @f(%x: f32, %v0: !t) -> !t"
    payload = f"{head} {{\n{body}return %v{count - 1} : !t\n}}"
    return payload, "transform.tenon.copy_strided_views %root {within, skip_refused} : !any"


@refuses("64 vectors", 64, 65, 1 << 20)
def register_tile(rows):
    op = f"transform.tenon.vectorize_contraction %op {{register_tile = [{rows}, 8, 8]}} : !any"
    return matmul(64, 8, 8), on_marked(op)


@refuses("524288 bytes", 8192, 8193, 1 << 20)
def packed_piece(depth):
    op = "transform.tenon.tile_contraction %op {register_tile = [4, 16, 8], pack} : !any"
    return matmul(8, depth, 32), on_marked(op)


@stops(r"\n {4}\S+ = linalg\.exp", {47: 0, 48: 1, 2000: 1953})
def fused_chain(ops):
    chain = repeat(ops, "%v{j} = linalg.exp ins(%v{i} : !y) outs(%y : !y) -> !y") + f"return %v{ops} : !y"
    op = "transform.tenon.tile_contraction %op {register_tile = [4, 16, 8]} : !any"
    return matmul(8, 8, 32, chain), on_marked(op)


finish()
