"""Statements that make buffers and views, and read and write them."""

from collections.abc import Sequence
from dataclasses import replace

from generate.builder import Buffer, Builder, Index, memref
from generate.subscripts import Subscript, fit, subscripts


def place(b: Builder, buffer: Buffer, at: Sequence[Subscript]) -> tuple[str, str]:
    """The dialect of an access, and the element in its syntax."""
    if all(subscript.is_affine() for subscript in at) and b.chance(b.affinity):
        return "affine", f"{buffer.name}[{', '.join(s.inline() for s in at)}] : {buffer.type}"
    return "memref", f"{buffer.name}[{', '.join(s.compute(b) for s in at)}] : {buffer.type}"


def read(b: Builder, buffer: Buffer, at: Sequence[Subscript] | None = None) -> None:
    dialect, element = place(b, buffer, at or subscripts(b, buffer.shape))
    b.define(f"{dialect}.load {element}", buffer.element)


def write(b: Builder, buffer: Buffer, at: Sequence[Subscript] | None = None) -> None:
    value = b.gather(buffer.element)
    dialect, element = place(b, buffer, at or subscripts(b, buffer.shape))
    b.add(f"{dialect}.store {value}, {element}")


def of_element(b: Builder, element: str) -> list[Buffer]:
    return [buffer for buffer in b.scope.buffers if buffer.element == element]


def some_buffer(b: Builder) -> Buffer:
    return b.recent(b.scope.buffers)


def load(b: Builder) -> None:
    read(b, some_buffer(b))


def store(b: Builder) -> None:
    write(b, some_buffer(b))


def store_then_load(b: Builder) -> None:
    """Two accesses of one element, with anything between them."""
    buffer = some_buffer(b)
    at = subscripts(b, buffer.shape)
    b.rng.choice([write, write, read])(b, buffer, at)
    if b.chance(0.4):
        b.rng.choice([write, write, read])(b, b.rng.choice([buffer, some_buffer(b)]))
    elif b.scope.depth < 3:
        b.statements(b.rng.choice([0, 1]))
    b.rng.choice([read, read, read, write])(b, buffer, at)


def add_buffer(b: Builder, buffer: Buffer) -> Buffer:
    b.scope.buffers = (*b.scope.buffers, buffer)
    return buffer


def allocate(b: Builder, shape: Sequence[int], element: str) -> Buffer:
    """Its first use must write all of it."""
    type = memref(shape, element)
    op = "alloca" if not b.scope.loops and b.chance(0.4) else "alloc"
    return Buffer(b.emit(f"memref.{op}() : {type}"), tuple(shape), element, type)


def local(b: Builder) -> None:
    buffer = allocate(b, b.rng.choice([(), (4,), (12,), (24,), (10, 10)]), "i32")
    b.add(f"linalg.fill ins({b.value('i32')} : i32) outs({buffer.name} : {buffer.type})")
    add_buffer(b, buffer)


def use_global(b: Builder) -> Buffer:
    type = memref([12], "i32")
    b.definitions["state"] = f'memref.global "private" @state : {type} = dense<{list(range(12))}>'
    return Buffer(b.emit(f"memref.get_global @state : {type}"), (12,), "i32", type)


def global_buffer(b: Builder) -> None:
    add_buffer(b, use_global(b))


def subview(b: Builder, source: Buffer) -> Buffer:
    strides = [b.rng.choice([1, 1, 2]) for _ in source.shape]
    sizes = [
        b.rng.randint(max(1, size // stride // 2), max(1, size // stride))
        for size, stride in zip(source.shape, strides, strict=True)
    ]
    offsets = []
    for size, whole, stride in zip(sizes, source.shape, strides, strict=True):
        room = whole - (size - 1) * stride
        dynamic = fit(b, Subscript(((b.index(), 1),)), room)
        offsets.append(
            dynamic.compute(b) if b.chance(0.3) else str(b.rng.choice([0, min(1, room - 1), room - 1]))
        )
    # With nothing static in the source's layout, the result's is easy to tell.
    unknown = f"strided<[{', '.join('?' * len(sizes))}], offset: ?>"
    erased = memref(["?"] * len(sizes), source.element, unknown)
    name = b.emit(f"memref.cast {source.name} : {source.type} to {erased}")
    type = memref(sizes, source.element, unknown)
    name = b.emit(f"memref.subview {name}[{', '.join(offsets)}] {sizes} {strides} : {erased} to {type}")
    return Buffer(name, tuple(sizes), source.element, type)


def static_subview(b: Builder, source: Buffer) -> Buffer:
    """A row, a column or a part of a buffer with the identity layout."""
    if len(source.shape) == 1:
        stride = b.rng.choice([1, 1, 2])
        offset = b.rng.randint(0, source.shape[0] // 4)
        size = (source.shape[0] - offset + stride - 1) // stride
        slice = f"[{offset}] [{size}] [{stride}]"
    else:
        rows, columns = source.shape
        at = b.rng.randint(0, 1)
        row = (1, at * columns, columns, f"[{at}, 0] [1, {columns}] [1, 1]")
        stride, offset, size, slice = b.rng.choice(
            [row, (columns, at, rows, f"[0, {at}] [{rows}, 1] [1, 1]")]
        )
    type = memref([size], source.element, f"strided<[{stride}], offset: {offset}>")
    return Buffer(
        b.emit(f"memref.subview {source.name}{slice} : {source.type} to {type}"),
        (size,),
        source.element,
        type,
    )


def reshape(b: Builder, source: Buffer) -> Buffer:
    if len(source.shape) == 2:
        shape = [source.shape[0] * source.shape[1]]
        text = f"memref.collapse_shape {source.name} [[0, 1]] : {source.type} into"
    else:
        shape = [source.shape[0] // 2, 2]
        text = f"memref.expand_shape {source.name} [[0, 1]] output_shape {shape} : {source.type} into"
    type = memref(shape, source.element)
    return Buffer(b.emit(f"{text} {type}"), tuple(shape), source.element, type)


def transposed(b: Builder, source: Buffer) -> Buffer:
    shape = source.shape[::-1]
    type = memref(shape, source.element, f"strided<[1, {shape[0]}]>")
    return Buffer(
        b.emit(f"memref.transpose {source.name} (i, j) -> (j, i) : {source.type} to {type}"),
        shape,
        source.element,
        type,
    )


def cast(b: Builder, source: Buffer) -> Buffer:
    type = memref(["?"] * len(source.shape), source.element)
    return replace(source, name=b.emit(f"memref.cast {source.name} : {source.type} to {type}"), type=type)


def either(b: Builder, source: Buffer) -> Buffer:
    other = b.rng.choice(
        [buffer for buffer in b.scope.buffers if (buffer.type, buffer.shape) == (source.type, source.shape)]
    )
    return replace(
        source, name=b.emit(f"arith.select {b.value('i1')}, {source.name}, {other.name} : {source.type}")
    )


def view(b: Builder) -> None:
    source = some_buffer(b)
    makers = [either, subview] if source.shape else [either]
    if source.shape and source.type == memref(source.shape, source.element) and min(source.shape) > 1:
        makers += [static_subview, static_subview, cast]
        makers += [reshape, transposed] if len(source.shape) == 2 else [reshape] * (1 - source.shape[0] % 2)
    add_buffer(b, b.rng.choice(makers)(b, source))


def dimension(b: Builder) -> None:
    buffer = b.rng.choice(
        [
            buffer
            for buffer in b.scope.buffers
            if buffer.shape and ("?x" in buffer.type or buffer.name == "%a")
        ]
    )
    name = b.emit(f"memref.dim {buffer.name}, {b.constant(0)} : {buffer.type}")
    # The host gives %d up to two more elements than its least size.
    slack = 2 if "?" in buffer.type else 0
    b.know(Index(name, buffer.shape[0], buffer.shape[0] + slack, "symbol" if b.scope.depth == 0 else None))


def table_lookup(b: Builder) -> None:
    table = b.constant(f"dense<{[3, 1, 4, 1, 5, 9]}>", "tensor<6xi32>")
    at = fit(b, Subscript(((b.index(), 1),)), 6).compute(b)
    b.define(f"tensor.extract {table}[{at}] : tensor<6xi32>", "i32")


def vector_copy(b: Builder) -> None:
    """Moves a few neighbouring elements at once."""
    width = b.rng.choice([2, 3, 4])
    wide = [
        x
        for x in b.scope.buffers
        if x.shape and x.shape[-1] >= width and x.is_contiguous() and x.element == "i32"
    ]
    accesses = []
    for buffer in (b.recent(wide), b.recent(wide)):
        dialect, element = place(b, buffer, subscripts(b, [*buffer.shape[:-1], buffer.shape[-1] - width + 1]))
        accesses.append(
            ("affine.vector_" if dialect == "affine" else "vector.", f"{element}, vector<{width}xi32>")
        )
    vector = b.emit("{}load {}".format(*accesses[0]))
    b.define(f"vector.extract {vector}[{width - 1}] : i32 from vector<{width}xi32>", "i32")
    if b.chance(0.6):
        b.add(f"{accesses[1][0]}store {vector}, {accesses[1][1]}")


def atomic(b: Builder) -> None:
    buffer = b.recent(of_element(b, "i32"))
    at = ", ".join(subscript.compute(b) for subscript in subscripts(b, buffer.shape))
    b.define(
        f"memref.atomic_rmw addi {b.value('i32')}, {buffer.name}[{at}] : (i32, {buffer.type}) -> i32", "i32"
    )
