"""The rules for ops that compute, and for the layers that they make."""

import math
from collections.abc import Sequence
from dataclasses import replace

from generate import graph_narrow as narrow
from generate import graph_views as views
from generate.graph_builder import Body, GraphBuilder, Operand, Rule, infinity, is_float, loops
from generate.tensors import Tensor

FLOAT_COMBINERS = ["addf", "addf", "addf", "maximumf", "minimumf", "subf"]
INTEGER_COMBINERS = ["addi", "addi", "muli", "maxsi", "minui", "xori", "andi", "subi"]


def combiner(b: GraphBuilder, element: str) -> str:
    return b.rng.choice(FLOAT_COMBINERS if is_float(element) else INTEGER_COMBINERS)


def some(b: GraphBuilder, items: Sequence[int]) -> list[int]:
    return [item for item in items if b.chance(0.5)] if b.chance(0.35) else [*items]


def mix(b: GraphBuilder, body: Body, values: Sequence[str], element: str) -> str:
    """A random function of all the values."""
    result = values[0]
    for value in [*values[1:], *values[: b.chance(0.3) or len(values) < 2]]:
        luck = 1 if b.is_smooth or element == "i1" else b.rng.random()
        if luck < 0.1:
            test = "cmpf olt" if is_float(element) else "cmpi ult"
            less = body.emit(f"arith.{test}, {result}, {value} : {element}")
            result = body.emit(f"arith.select {less}, {value}, {body.constant(2, element)} : {element}")
        elif luck < 0.25 and not is_float(element):
            odd = body.emit(f"arith.ori {value}, {body.constant(1, element)} : {element}")
            result = body.emit(f"arith.{b.rng.choice(['divui', 'remui'])} {result}, {odd} : {element}")
        elif b.chance(0.3):
            result = body.arithmetic("mul", result, value, element)
        else:
            result = body.emit(f"arith.{combiner(b, element)} {result}, {value} : {element}")
    if element in ("f32", "f64") and b.chance(0.15):
        result = body.emit(f"math.{b.rng.choice(['absf', 'tanh', 'sin'])} {result} : {element}")
    return result


def terms(b: GraphBuilder, body: Body, inputs: Sequence[Operand], count: int, element: str) -> list[str]:
    """The inputs in one type, and at times a loop's position or a size."""
    values = [body.convert(f"%in{at}", tensor.element, element) for at, (tensor, _) in enumerate(inputs)]
    if count and (not values or b.chance(0.12)):
        values.append(
            body.convert(body.emit(f"linalg.index {b.rng.randrange(count)} : index"), "index", element)
        )
    if inputs and inputs[0][0].shape and b.chance(0.1):
        values.append(body.convert(b.size(inputs[0][0].shape[-1]), "index", element))
    return values or [b.scalar(element)]


def other_element(b: GraphBuilder, like: Tensor) -> str:
    element = b.element() if b.chance(0.4) else like.element
    is_step = is_float(element) and not is_float(like.element)
    return like.element if b.is_smooth and is_step else element


def factor_element(b: GraphBuilder, like: Tensor) -> str:
    return b.rng.choice(["i8", "i8", "i16", "i32"]) if like.element == "i32" else other_element(b, like)


def elementwise(b: GraphBuilder, like: Tensor) -> Tensor:
    rank, body = len(like.shape), Body()
    inputs = [
        b.read(like.shape, some(b, range(rank)) if at else range(rank), other_element(b, like))
        for at in range(b.rng.choice([0, 1, 1, 1, 2, 2, 2, 2, 3]))
    ]
    values = terms(b, body, inputs, rank, like.element)
    reads_init = b.chance(0.15)
    inits = [(b.make(like) if reads_init else b.destination(like), loops(rank))]
    yielded = [mix(b, body, values + ["%out0"] * reads_init, like.element)]
    if b.chance(0.12):
        order = b.rng.sample(range(rank), rank) if b.chance(0.4) else range(rank)
        inits.append((b.destination(views.picked(like, order)), [f"d{dim}" for dim in order]))
        yielded.append(mix(b, body, values, like.element))
    results = b.structured(rank, inputs, inits, body, *yielded)
    b.made += results[1:]
    return results[0]


def named_elementwise(b: GraphBuilder, like: Tensor) -> Tensor | None:
    if like.element in ("i1", "index"):
        return None
    name = b.rng.choice(["add", "sub", "mul", "max", "copy"])
    return b.named(name, [b.make(like) for _ in range(1 + (name != "copy"))], b.destination(like))


def add_loops(b: GraphBuilder, like: Tensor) -> tuple[list[int], list[int]]:
    """The sizes of a reduction's loops, and which of them the result has."""
    sizes, is_kept = [*like.shape], [True] * len(like.shape)
    for _ in range(b.rng.choice([1, 1, 1, 2])):
        at = len(sizes) if b.chance(0.65) else b.rng.randint(0, len(sizes))
        sizes.insert(at, b.new_size(sizes))
        is_kept.insert(at, False)
    return sizes, [at for at, kept in enumerate(is_kept) if kept]


def start(b: GraphBuilder, like: Tensor) -> Tensor:
    return b.zeros(like) if b.chance(0.5) else b.make(like)


def reduction(b: GraphBuilder, like: Tensor) -> Tensor:
    (sizes, kept), body = add_loops(b, like), Body()
    every = range(len(sizes))
    inputs = [b.read(sizes, every, other_element(b, like))]
    inputs += [
        b.read(sizes, b.rng.choice([kept, some(b, every)]), like.element) for _ in range(b.chance(0.3))
    ]
    values = terms(b, body, inputs, len(sizes), like.element)
    term = mix(b, body, values, like.element) if len(values) > 1 or b.chance(0.2) else values[0]
    total = body.emit(
        f"arith.{combiner(b, like.element)} {', '.join(b.shuffled(['%out0', term]))} : {like.element}"
    )
    return b.structured(len(sizes), inputs, [(start(b, like), [f"d{at}" for at in kept])], body, total)[0]


def arg_maximum(
    b: GraphBuilder, count: int, terms: Operand, like: Tensor, kept: Sequence[str]
) -> list[Tensor]:
    """The maximum and its position, as torch exports them."""
    body, element = Body(), like.element
    reduced = next(at for at, loop in enumerate(loops(count)) if loop not in kept)
    position = body.convert(body.emit(f"linalg.index {reduced} : index"), "index", "i64")
    most = body.emit(f"arith.maximumf %in0, %out0 : {element}")
    wins = body.emit(f"arith.cmpf ogt, %in0, %out0 : {element}")
    where = body.emit(f"arith.select {wins}, {position}, %out1 : i64")
    inits = [b.filled(like, infinity(element, negative=True)), b.zeros(replace(like, element="i64"))]
    return b.structured(count, [terms], [(init, kept) for init in inits], body, most, where)


def arg_reduction(b: GraphBuilder, like: Tensor) -> Tensor | None:
    if b.is_smooth or not is_float(like.element):
        return None
    sizes, kept = add_loops(b, like)
    source = b.read(sizes, range(len(sizes)), like.element)
    most, where = arg_maximum(b, len(sizes), source, like, [f"d{at}" for at in kept])
    body, same = Body(), loops(len(kept))
    values = [body.convert("%in0", "i64", like.element), "%in1"][: b.rng.randint(1, 2)]
    inputs = [(where, same), (most, same)][: len(values)]
    return b.structured(len(kept), inputs, [(b.empty(like), same)], body, mix(b, body, values, like.element))[
        0
    ]


def multiply(b: GraphBuilder, count: int, left: Operand, right: Operand, init: Operand) -> Tensor:
    body, element = Body(), init[0].element
    factors = [
        narrow.factor(b, body, f"%in{at}", tensor.element, element)
        for at, (tensor, _) in enumerate([left, right])
    ]
    total = body.arithmetic("add", "%out0", body.arithmetic("mul", *factors, element), element)
    return b.structured(count, [left, right], [init], body, total)[0]


def weight_rules(b: GraphBuilder) -> list[Rule]:
    favoured: list[Rule] = [narrow.constant, narrow.constant, views.broadcast, views.repeat, views.expand]
    favoured += [narrow.dequantized, narrow.in_groups, narrow.shifted]
    return b.rng.choices(favoured, k=b.chance(0.75))


def contraction(b: GraphBuilder, like: Tensor) -> Tensor:
    sizes, kept = add_loops(b, like)
    columns = kept[-1:]
    rows = [at for at in kept[:-1] if b.chance(0.75)]
    element, every = factor_element(b, like), range(len(sizes))
    left = b.read(
        sizes, [at for at in every if at not in columns], element, *[narrow.shifted] * b.chance(0.5)
    )
    used = sorted((at for at in every if at not in rows), key=lambda at: at in columns)
    right = b.read(sizes, used, element, *weight_rules(b))
    return multiply(b, len(sizes), left, right, (start(b, like), [f"d{at}" for at in kept]))


def matmul(b: GraphBuilder, like: Tensor) -> Tensor | None:
    if len(like.shape) not in (2, 3) or like.element == "index":
        return None
    *batch, rows, columns = like.shape
    depth = b.new_size(like.shape)
    left = b.operand([*batch, rows, depth], like.element)
    right = b.operand([*batch, depth, columns], like.element, *weight_rules(b))
    return b.named("batch_matmul" if batch else "matmul", [left, right], start(b, like))


def window(b: GraphBuilder, like: Tensor) -> Tensor | None:
    """A convolution, a depthwise one or a pooling, over one or two dimensions."""
    if not (rank := len(like.shape)):
        return None
    spatial = sorted(b.rng.sample(range(rank), min(rank, b.rng.randint(1, 2))))
    shape, indices, sizes = [*like.shape], loops(rank), [*like.shape]
    for dim in spatial:
        stride, dilation, size = b.rng.choice([1, 1, 2]), b.rng.choice([1, 1, 2]), b.rng.randint(1, 3)
        shape[dim] = max(like.shape[dim] - 1, 0) * stride + (size - 1) * dilation + 1
        indices[dim] = f"d{dim} * {stride} + d{len(sizes)} * {dilation}"
        sizes.append(size)
    used = [*range(rank, len(sizes))]
    kind = b.rng.choice(["convolution", "convolution", "depthwise", "pooling"])
    if kind != "pooling" and (others := [dim for dim in range(rank) if dim not in spatial]):
        channel = b.rng.choice([others[0], others[-1]])
        if kind == "convolution":
            shape[channel], indices[channel] = b.new_size(sizes), f"d{len(sizes)}"
            used.append(len(sizes))
            sizes.append(shape[channel])
        used.append(channel)
    if math.prod(shape) > 3 * b.most or not all(like.shape[dim] or dim in like.dynamic for dim in spatial):
        return None
    element = like.element if kind == "pooling" else factor_element(b, like)
    image = (b.operand(shape, element, *[narrow.padded] * b.chance(0.5)), indices)
    if kind != "pooling":
        weights = b.read(sizes, used, element, *weight_rules(b))
        return multiply(b, len(sizes), image, weights, (start(b, like), loops(rank)))
    body = Body()
    extent = (b.empty(b.like(sizes[rank:], like.element)), loops(len(sizes))[rank:])
    total = body.emit(f"arith.{combiner(b, like.element)} %out0, %in0 : {like.element}")
    return b.structured(len(sizes), [image, extent], [(start(b, like), loops(rank))], body, total)[0]


def over_rows(b: GraphBuilder, x: Tensor, dim: int, name: str) -> Operand:
    """The sum or the maximum of each row, with or without a dimension of 1 in its place."""
    rank, element = len(x.shape), x.element
    others = [at for at in range(rank) if at != dim]
    like, indices = views.picked(x, others), [f"d{at}" for at in others]
    if b.chance(0.4):
        like = replace(views.resized(x, dim, 1), dynamic=x.dynamic - {dim})
        indices.insert(dim, "0")
    if name == "maximumf" and b.chance(0.5):
        return arg_maximum(b, rank, (x, loops(rank)), like, indices)[0], indices
    body = Body()
    init = b.zeros(like) if name == "addf" else b.filled(like, infinity(element, negative=True))
    total = body.emit(f"arith.{name} %in0, %out0 : {element}")
    return b.structured(rank, [(x, loops(rank))], [(init, indices)], body, total)[0], indices


def softmax_of(b: GraphBuilder, x: Tensor, dim: int) -> Tensor:
    same = loops(len(x.shape))
    inputs = [(x, same), over_rows(b, x, dim, "maximumf")]
    if b.chance(0.5):
        powers = b.apply(x, inputs, "arith.subf %in0, %in1", "math.exp %s0")
    else:
        b.made.append(b.apply(x, inputs, "arith.subf %in0, %in1"))
        powers = b.apply(x, [(b.made[-1], same)], "math.exp %in0")
    b.made += [powers] * b.chance(0.2)
    return b.apply(x, [(powers, same), over_rows(b, powers, dim, "addf")], "arith.divf %in0, %in1")


def row_dimension(b: GraphBuilder, like: Tensor) -> int | None:
    if not like.shape or like.element not in ("f32", "f64"):
        return None
    return len(like.shape) - 1 if b.chance(0.7) else b.rng.randrange(len(like.shape))


def softmax(b: GraphBuilder, like: Tensor) -> Tensor | None:
    return None if (dim := row_dimension(b, like)) is None else softmax_of(b, b.make(like), dim)


def normalization(b: GraphBuilder, like: Tensor) -> Tensor | None:
    """A layer norm, or an RMS norm."""
    if (dim := row_dimension(b, like)) is None:
        return None
    x, same = b.make(like), loops(len(like.shape))
    share = f"arith.constant {1 / max(like.shape[dim], 1):.6e}"
    if b.chance(0.5):
        inputs = [(x, same), over_rows(b, x, dim, "addf")]
        x = b.apply(like, inputs, share, "arith.mulf %in1, %s0", "arith.subf %in0, %s1")
    total, indices = over_rows(b, b.apply(like, [(x, same)], "arith.mulf %in0, %in0"), dim, "addf")
    steps = ["arith.constant 1.0", "arith.addf %in0, %s0", "math.rsqrt %s1"]
    scale = b.apply(total, [(total, loops(len(total.shape)))], *steps)
    inputs = [(x, same), (scale, indices), b.read(like.shape, [dim], like.element)]
    return b.apply(like, inputs, "arith.mulf %in0, %in1", "arith.mulf %s0, %in2")


def mask(b: GraphBuilder, scores: Tensor) -> Tensor:
    """Hides the keys after each query, or those that a tensor of booleans says. A row may lose all."""
    rank, element, body = len(scores.shape), scores.element, Body()
    inputs: list[Operand] = [(scores, loops(rank))]
    if b.chance(0.5):
        inputs.append((b.unknown(b.like(scores.shape[-2:], "i1")), loops(rank)[-2:]))
        is_seen = "%in1"
    else:
        query, key = (body.emit(f"linalg.index {dim} : index") for dim in (rank - 2, rank - 1))
        is_seen = body.emit(f"arith.cmpi {b.rng.choice(['sle', 'sle', 'slt'])}, {key}, {query} : index")
    least = body.emit(f"arith.constant {infinity(element, negative=True)} : {element}")
    masked = body.emit(f"arith.select {is_seen}, %in0, {least} : {element}")
    return b.structured(rank, inputs, [(b.destination(scores), loops(rank))], body, masked)[0]


def cached(b: GraphBuilder, like: Tensor) -> Tensor | None:
    return views.concat(b, like, len(like.shape) - 2)


def attention(b: GraphBuilder, like: Tensor) -> Tensor | None:
    if len(like.shape) < 2 or like.element not in ("f32", "f64"):
        return None
    *heads, queries, width = like.shape
    keys, rank = b.new_size(like.shape), len(like.shape)
    *batch, row, column, term = loops(rank + 1)
    favoured: list[Rule] = [cached, views.repeat, views.transpose]
    rules = b.rng.choices(favoured, k=b.chance(0.75))
    q = b.make(like)
    k, v = (b.operand([*heads, keys, width], like.element, *rules) for _ in range(2))
    init = (b.zeros(b.like([*heads, queries, keys], like.element)), loops(rank))
    scores = multiply(b, rank + 1, (q, [*batch, row, term]), (k, [*batch, column, term]), init)
    if b.chance(0.5):
        scores = b.apply(scores, [(scores, loops(rank))], "arith.constant 0.125", "arith.mulf %in0, %s0")
    weights = softmax_of(b, mask(b, scores) if b.chance(0.6) else scores, rank - 1)
    init = (b.zeros(like), loops(rank))
    return multiply(b, rank + 1, (weights, [*batch, row, term]), (v, [*batch, term, column]), init)


def loop(b: GraphBuilder, like: Tensor) -> Tensor:
    """Two rounds, in which ops read the carried tensor and those from outside."""
    first, before = b.make(like), len(b.made)
    zero, one, two = (b.emit(f"arith.constant {value} : index") for value in range(3))
    carried = replace(like, name=f"%carried{len(b.lines)}")
    head = f"scf.for {carried.name}_at = {zero} to {two} step {one} iter_args({carried.name} = {first.name})"
    result = b.define(like, f"{head} -> {like.type} {{")
    b.made.append(carried)
    body, same = Body(), loops(len(like.shape))
    total = body.arithmetic("sub", "%in0", "%out0", like.element)
    [last] = b.structured(len(same), [(b.make(like), same)], [(carried, same)], body, total)
    b.lines.append(f"scf.yield {last.name} : {like.type}\n}}")
    del b.made[before:]
    return result
