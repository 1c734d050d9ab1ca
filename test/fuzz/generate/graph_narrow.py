"""The rules for quantized tensors, as exports unpack them."""

from dataclasses import replace

from generate import graph_views as views
from generate.graph_builder import WIDTHS, Body, GraphBuilder, is_float, loops
from generate.tensors import Tensor


def constant(b: GraphBuilder, like: Tensor) -> Tensor:
    return b.constant(like)


def factor(b: GraphBuilder, body: Body, value: str, source: str, target: str) -> str:
    """Widens an element. An integer may be unsigned, and may have a zero point."""
    if (
        source not in ("i8", "i16")
        or is_float(target)
        or target == "index"
        or WIDTHS[target] <= WIDTHS[source]
    ):
        return body.convert(value, source, target)
    wide = body.emit(f"arith.{b.rng.choice(['extsi', 'extui'])} {value} : {source} to {target}")
    if b.chance(0.5):
        return wide
    point = b.scalar(target) if b.chance(0.6) else body.constant(b.rng.choice([-128, 127, 128, 255]), target)
    return body.arithmetic("sub", wide, point, target)


def shifted(b: GraphBuilder, like: Tensor) -> Tensor | None:
    """Bytes, less their zero point."""
    if like.element not in ("i16", "i32"):
        return None
    same, body = loops(len(like.shape)), Body()
    stored = b.make(replace(like, element="i8"), *[constant] * b.chance(0.4))
    value = factor(b, body, "%in0", "i8", like.element)
    return b.structured(len(same), [(stored, same)], [(b.destination(like), same)], body, value)[0]


def nibble(b: GraphBuilder, body: Body, part: int | None) -> str:
    """Half of the byte %in0. The loop `part` says which."""
    amount = body.constant(b.rng.choice([0, 4]), "i8")
    if part is not None:
        half = body.convert(body.emit(f"linalg.index {part} : index"), "index", "i8")
        amount = body.arithmetic("mul", half, body.constant(4, "i8"), "i8")
    if b.chance(0.3):
        return body.emit(
            f"arith.shrsi {body.emit(f'arith.shli %in0, {amount} : i8')}, {body.constant(4, 'i8')} : i8"
        )
    low = body.emit(
        f"arith.andi {body.emit(f'arith.shrui %in0, {amount} : i8')}, {body.constant(15, 'i8')} : i8"
    )
    return body.arithmetic("sub", low, body.constant(b.rng.choice([0, 8, 3]), "i8"), "i8")


def dequantized(b: GraphBuilder, like: Tensor) -> Tensor | None:
    """Bytes or nibbles, times a scale that some dimensions share."""
    if like.element not in ("f32", "i32"):
        return None
    rank, body = len(like.shape), Body()
    part = like.shape.index(2) if 2 in like.shape and b.chance(0.5) else None
    used = [dim for dim in range(rank) if dim != part]
    inputs = [b.read(like.shape, used, "i8", *[constant] * b.chance(0.7))]
    left_out = b.rng.randrange(rank) if rank else None
    scaled = b.rng.choice(
        [range(rank)[:1], range(rank)[-1:], [dim for dim in range(rank) if dim != left_out]]
    )
    inputs.append(b.read(like.shape, scaled, like.element, constant))
    whole = nibble(b, body, part) if part is not None or b.chance(0.4) else "%in0"
    value = body.arithmetic("mul", body.convert(whole, "i8", like.element), "%in1", like.element)
    return b.structured(rank, inputs, [(b.destination(like), loops(rank))], body, value)[0]


def in_groups(b: GraphBuilder, like: Tensor) -> Tensor | None:
    return views.collapse(b, like, dequantized)


def padded(b: GraphBuilder, like: Tensor) -> Tensor | None:
    return views.pad(b, like, *[shifted] * b.chance(0.5))
