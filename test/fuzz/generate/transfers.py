"""Vector transfers, with permutations, broadcasts, masks, and lanes past the end."""

import math
import random
from collections.abc import Sequence

from generate import loops, memory
from generate.builder import Buffer, Builder
from generate.subscripts import subscripts


def vector(shape: Sequence[int], element: str) -> str:
    return f"vector<{'x'.join(map(str, [*shape, element]))}>"


def mask(b: Builder, shape: Sequence[int]) -> str:
    if len(shape) == 1 and b.chance(0.4):
        # One lane is off, since MLIR's folder never finishes with a write under a mask of all ones.
        lanes = [0, *(b.rng.randint(0, 1) for _ in range(shape[0] - 1))]
        return b.constant(f"dense<{b.rng.sample(lanes, len(lanes))}>", vector(shape, "i1"))
    return b.emit(f"vector.create_mask {', '.join(b.index().name for _ in shape)} : {vector(shape, 'i1')}")


def transfer(b: Builder, buffer: Buffer, is_read: bool, may_broadcast: bool) -> None:
    rank = len(buffer.shape)
    # The buffer's dimension for each of the vector's, or None for a broadcast.
    dims: list[int | None] = list(range(b.rng.randrange(rank), rank))
    if b.chance(0.35):
        dims = list(b.rng.sample(range(rank), len(dims)))
    if may_broadcast and b.chance(0.15):
        dims.insert(b.rng.randint(0, len(dims)), None)
    shape = [b.rng.choice([1, 2, 3, 4] if len(dims) == 1 else [1, 2, 2, 3]) for _ in dims]
    in_bounds = [
        dim is None or (size <= buffer.shape[dim] and b.chance(0.4))
        for dim, size in zip(dims, shape, strict=True)
    ]
    room = list(buffer.shape)
    for dim, size, is_inside in zip(dims, shape, in_bounds, strict=True):
        if dim is not None:
            room[dim] += 1 - size if is_inside else b.rng.choice([0, 0, 2])
    start = f"{buffer.name}[{', '.join(subscript.compute(b) for subscript in subscripts(b, room))}]"
    results = ", ".join("0" if dim is None else f"d{dim}" for dim in dims)
    map = f"affine_map<({', '.join(f'd{dim}' for dim in range(rank))}) -> ({results})>"
    attributes = f"{{in_bounds = {str(in_bounds).lower()}, permutation_map = {map}}}"

    # A mask has the dimensions of the buffer, in its order.
    lanes = [
        size
        for _, size in sorted((dim, size) for dim, size in zip(dims, shape, strict=True) if dim is not None)
    ]
    masked = mask(b, lanes) if b.chance(0.35) else ""
    is_wrapped = bool(masked) and b.chance(0.4)
    rest = f"{', ' + masked if masked and not is_wrapped else ''} {attributes}"
    type, flat = vector(shape, "i32"), vector([math.prod(shape)], "i32")
    weights = b.constant(f"dense<{[2 * lane * lane + 1 for lane in range(math.prod(shape))]}>", flat)
    if is_read:
        op = f"vector.transfer_read {start}, {b.value('i32')}{rest} : {buffer.type}, {type}"
        read = b.emit(
            f"vector.mask {masked} {{ {op} }} : {vector(lanes, 'i1')} -> {type}" if is_wrapped else op
        )
        weighted = b.emit(
            f"arith.muli {b.emit(f'vector.shape_cast {read} : {type} to {flat}')}, {weights} : {flat}"
        )
        b.define(f"vector.reduction <add>, {weighted} : {flat} into i32", "i32")
    else:
        splat = b.emit(f"vector.broadcast {b.value('i32')} : i32 to {flat}")
        data = b.emit(
            f"vector.shape_cast {b.emit(f'arith.addi {splat}, {weights} : {flat}')} : {flat} to {type}"
        )
        op = f"vector.transfer_write {data}, {start}{rest} : {type}, {buffer.type}"
        b.add(f"vector.mask {masked} {{ {op} }} : {vector(lanes, 'i1')}" if is_wrapped else op)


def some_array(b: Builder) -> Buffer:
    return b.recent([buffer for buffer in memory.of_element(b, "i32") if buffer.shape])


def some_transfer(b: Builder) -> None:
    buffer = some_array(b)
    is_read = b.chance(0.6)
    transfer(b, buffer, is_read, may_broadcast=is_read)


def write_then_read(b: Builder) -> None:
    """Two transfers that differ at most in their direction, with anything between them."""
    buffer = some_array(b)
    main, seed, indices = b.rng, b.rng.random(), b.scope.indices
    for is_read in (b.chance(0.3), True):
        b.scope.indices, b.rng = indices, random.Random(seed)
        transfer(b, buffer, is_read, may_broadcast=False)
        b.rng = main
        b.statements(b.rng.choice([0, 0, 1]))


def transfer_in_loop(b: Builder) -> None:
    loops.counted_loop(b, loops.some_range(b), [], lambda: some_transfer(b))
