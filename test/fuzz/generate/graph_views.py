"""The rules for ops that only move elements."""

import math
from collections.abc import Sequence
from dataclasses import replace

from generate.graph_builder import Body, GraphBuilder, Rule, loops
from generate.tensors import Blocking, Tensor


def picked(like: Tensor, dims: Sequence[int]) -> Tensor:
    dynamic = frozenset(at for at, dim in enumerate(dims) if dim in like.dynamic)
    return Tensor("", tuple(like.shape[dim] for dim in dims), like.element, dynamic)


def resized(like: Tensor, dim: int, size: int) -> Tensor:
    return replace(like, shape=(*like.shape[:dim], size, *like.shape[dim + 1 :]))


def groups(rank: int, dim: int) -> list[list[int]]:
    """Joins `dim` and the next one, for a result of that rank."""
    return [[at] if at < dim else [at, at + 1] if at == dim else [at + 1] for at in range(rank)]


def transpose(b: GraphBuilder, like: Tensor) -> Tensor | None:
    if (rank := len(like.shape)) < 2:
        return None
    order = b.rng.sample(range(rank), rank)
    source = b.make(picked(like, [order.index(dim) for dim in range(rank)]))
    return b.named("transpose", [source], b.destination(like), f"permutation = {order}")


def broadcast(b: GraphBuilder, like: Tensor, dim: int | None = None) -> Tensor | None:
    if not like.shape:
        return None
    dim = b.rng.choice([0, b.rng.randrange(len(like.shape))]) if dim is None else dim
    source = b.make(picked(like, [at for at in range(len(like.shape)) if at != dim]))
    return b.named("broadcast", [source], b.destination(like), f"dimensions = [{dim}]")


def extract_slice(b: GraphBuilder, like: Tensor) -> Tensor | None:
    rank = len(like.shape)
    shape = [*like.shape]
    if drops := (not rank or b.chance(0.25)):
        dim = b.rng.randint(0, rank)
        shape.insert(dim, 1)
    else:
        dim = b.rng.randrange(rank)
    offsets, strides = ["0"] * len(shape), [1] * len(shape)
    offset, strides[dim] = b.rng.choice([0, 1, 3, shape[dim]]), b.rng.choice([1, 1, 1, 2])
    shape[dim] = offset + shape[dim] * strides[dim] + b.rng.choice([0, 0, 1, 4])
    if math.prod(shape) > 3 * b.most:
        return None
    source = b.operand(shape, like.element)
    offsets[dim] = b.size(offset) if b.chance(0.2) else str(offset)
    sizes = b.mixed_sizes(like)
    sizes[dim:dim] = ["1"] * drops
    where = f"[{', '.join(offsets)}] [{', '.join(sizes)}] {strides}"
    return b.define(like, f"tensor.extract_slice {source.name}{where} : {source.type} to {like.type}")


def collapse(b: GraphBuilder, like: Tensor, *favoured: Rule, repeats: bool = False) -> Tensor | None:
    """With `repeats`, the inner part is a broadcast, as for heads that share their keys."""
    if not like.shape:
        return None
    dim = 0 if repeats else b.rng.randrange(len(like.shape))
    size = like.shape[dim]
    factor = b.rng.choice([part for part in range(1, size + 1) if size % part == 0] or [2])
    shape = [*like.shape[:dim], size // factor, factor, *like.shape[dim + 1 :]]
    dynamic = {at + (at > dim) for at in like.dynamic}
    if dim in dynamic and size and b.chance(0.4):
        dynamic = dynamic - {dim} | {dim + 1}
    wanted = Tensor("", tuple(shape), like.element, frozenset(dynamic))
    source = broadcast(b, wanted, dim + 1) if repeats else b.make(wanted, *favoured)
    assert source
    where = groups(len(like.shape), dim)
    return b.define(like, f"tensor.collapse_shape {source.name} {where} : {source.type} into {like.type}")


def repeat(b: GraphBuilder, like: Tensor) -> Tensor | None:
    return collapse(b, like, repeats=True)


def expand(b: GraphBuilder, like: Tensor) -> Tensor | None:
    if (rank := len(like.shape)) < 2:
        return None
    dim = b.rng.randrange(rank - 1)
    # MLIR's lowering crashes on a split into two dynamic sizes, and divides by the static one.
    if {dim, dim + 1} <= like.dynamic or any(not like.shape[at] for at in {dim, dim + 1} - like.dynamic):
        return None
    shape = (*like.shape[:dim], like.shape[dim] * like.shape[dim + 1], *like.shape[dim + 2 :])
    source = b.make(Tensor("", shape, like.element, frozenset(at - (at > dim) for at in like.dynamic)))
    where = f"{groups(rank - 1, dim)} output_shape [{', '.join(b.mixed_sizes(like))}]"
    return b.define(like, f"tensor.expand_shape {source.name} {where} : {source.type} into {like.type}")


def concat(b: GraphBuilder, like: Tensor, dim: int | None = None) -> Tensor | None:
    if not like.shape:
        return None
    dim = b.rng.randrange(len(like.shape)) if dim is None else dim
    size = like.shape[dim]
    seams = sorted(b.rng.choice([size // 2, b.rng.randint(0, size)]) for _ in range(b.rng.choice([1, 1, 2])))
    sizes = [end - start for start, end in zip([0, *seams], [*seams, size], strict=True)]
    if dim not in like.dynamic:
        sizes = [piece for piece in sizes if piece] or [0]
    pieces = [b.make(resized(like, dim, piece)) for piece in sizes]
    names, types = ", ".join(piece.name for piece in pieces), ", ".join(piece.type for piece in pieces)
    return b.define(like, f"tensor.concat dim({dim}) {names} : ({types}) -> {like.type}")


def pad(b: GraphBuilder, like: Tensor, *favoured: Rule) -> Tensor | None:
    if not like.shape:
        return None
    lows = [b.rng.choice([0, min(1, size // 3), size // 3]) for size in like.shape]
    highs = [b.rng.choice([0, min(1, size // 2), size // 2]) for size in like.shape]
    shape = tuple(size - low - high for size, low, high in zip(like.shape, lows, highs, strict=True))
    source, value = b.make(replace(like, shape=shape), *favoured), b.scalar(like.element)
    low, high = (
        ", ".join(
            b.size(n) if dim in like.dynamic and b.chance(0.3) else str(n) for dim, n in enumerate(side)
        )
        for side in (lows, highs)
    )
    arguments = ", ".join(f"%{loop}: index" for loop in loops(len(shape)))
    region = f"{{\n^bb0({arguments}):\ntensor.yield {value} : {like.element}\n}}"
    return b.define(
        like, f"tensor.pad {source.name} low[{low}] high[{high}] {region} : {source.type} to {like.type}"
    )


def unpack(b: GraphBuilder, like: Tensor) -> Tensor | None:
    if not like.shape or like.dynamic or not all(like.shape):
        return None
    rank = len(like.shape)
    blocking = Blocking(
        tuple(b.rng.sample(range(rank), rank)), (b.rng.randrange(rank),), (b.rng.choice([2, 4]),)
    )
    shape = [math.ceil(like.shape[dim] / blocking.tile(dim)) for dim in blocking.outer]
    return b.unpack(b.make(Tensor("", (*shape, *blocking.tiles), like.element)), blocking, like)


def gather(b: GraphBuilder, like: Tensor) -> Tensor | None:
    """One index is mirrored, shifted or looked up."""
    if not like.shape:
        return None
    rank, body, inputs = len(like.shape), Body(), []
    dim, how = b.rng.randrange(rank), b.rng.choice(["mirror", "shift", "look up", "look up"])
    size = {"mirror": like.shape[dim], "shift": like.shape[dim] + 2, "look up": 3}[how]
    table = b.make(resized(like, dim, size))
    indices = [body.emit(f"linalg.index {at} : index") for at in range(rank)]
    if how == "mirror":
        indices[dim] = body.arithmetic("sub", body.constant(size - 1, "index"), indices[dim], "index")
    elif how == "shift":
        indices[dim] = body.arithmetic("add", indices[dim], b.size(b.rng.randint(0, 2)), "index")
    else:
        used = b.rng.choice([[dim], [*range(rank)]])
        inputs.append((b.unknown(b.like([like.shape[at] for at in used], "i32")), [f"d{at}" for at in used]))
        position = body.emit(f"arith.remui %in0, {body.constant(size, 'i32')} : i32")
        indices[dim] = body.convert(position, "i32", "index")
        if b.chance(0.5):
            holds = body.emit(f"arith.cmpi slt, {indices[dim]}, {b.size(size)} : index")
            body.lines.append(f'cf.assert {holds}, "the index is out of range"')
    value = body.emit(f"tensor.extract {table.name}[{', '.join(indices)}] : {table.type}")
    return b.structured(rank, inputs, [(b.destination(like), loops(rank))], body, value)[0]
