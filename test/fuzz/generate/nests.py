"""Loop nests as array code has them: maps, reductions, and producers with their consumers."""

from collections.abc import Sequence

from generate import branches, memory, scalars
from generate.builder import Buffer, Builder, Index, memref
from generate.loops import Body, Range, counted_loop, some_range
from generate.memory import of_element
from generate.subscripts import Subscript


def nest(b: Builder, ranges: Sequence[Range | None], body: Body, types: Sequence[str] = ()) -> None:
    """A range that is None is chosen inside the outer loops, so it may depend on them."""
    if not ranges:
        return body()
    counted_loop(b, ranges[0] or some_range(b), types, lambda: nest(b, ranges[1:], body, types), reduces=True)


def compute(b: Builder, sources: Sequence[Buffer], element: str) -> None:
    """Leaves values of type `element` unused, for a store or a reduction to gather."""
    if b.chance(0.05):
        scalars.data_as_index(b)
    for source in sources:
        memory.read(b, source)
    if b.chance(0.3):
        b.rng.choice(
            [
                scalars.index_as_data,
                scalars.division,
                scalars.select,
                branches.conditional,
                branches.conditional,
                memory.store,
            ]
        )(b)
    for _ in range(b.rng.choice([0, 1, 1])):
        (scalars.integer if element == "i32" else scalars.real)(b)
    if element == "f32" and "i32" in b.scope.unused.values():
        b.define(f"arith.sitofp {b.gather('i32')} : i32 to f32", "f32")


def sources(b: Builder, element: str, written: Buffer | None) -> list[Buffer]:
    """Mostly not what is written, though they may still overlap it."""
    others = [buffer for buffer in of_element(b, element) if buffer != written or b.chance(0.3)]
    return b.rng.choices(others, k=b.rng.choice([1, 1, 2]))


def destination(b: Builder, rank: int, element: str) -> Buffer:
    fitting = [buffer for buffer in of_element(b, element) if len(buffer.shape) == rank]
    if element == "i32" and b.chance(0.8):
        if rank == 1:
            return next(buffer for buffer in fitting if buffer.name == "%c")
        buffer = memory.allocate(b, (10, 10), "i32")
        b.add(f"linalg.fill ins(%x : i32) outs({buffer.name} : {buffer.type})")
        return buffer
    return b.recent(fitting or of_element(b, element))


def show(b: Builder, buffer: Buffer) -> None:
    """The host sees the arguments; a new buffer has to be read back."""
    if buffer not in b.scope.buffers:
        type = "memref<10x10xi32>"
        b.definitions["show"] = f"""func.func private @show(%grid: {type}) {{
            affine.for %i = 0 to 100 {{
            %value = affine.load %grid[%i floordiv 10, %i mod 10] : {type}
            func.call @host_observe_i32(%value) : (i32) -> ()
            }}\nreturn\n}}"""
        b.definitions["observe i32"] = "func.func private @host_observe_i32(i32)"
        b.add(f"func.call @show({buffer.name}) : ({type}) -> ()")


def some_element(b: Builder) -> str:
    return "f32" if b.chance(0.15) else "i32"


def map_nest(b: Builder, ranges: Sequence[Range | None], inputs: Sequence[Buffer], output: Buffer) -> None:
    def body() -> None:
        compute(b, inputs, output.element)
        memory.write(b, output)

    nest(b, ranges, body)


def reduction_nest(
    b: Builder, ranges: Sequence[Range | None], inputs: Sequence[Buffer], element: str
) -> None:
    nest(b, ranges, lambda: compute(b, inputs, element), [element])


def array_nest(b: Builder) -> None:
    rank, element = b.rng.choice([1, 1, 2, 2]), some_element(b)
    if b.chance(0.25):
        return reduction_nest(b, [None] * rank, sources(b, element, None), element)
    if b.chance(0.2):
        output = destination(b, 1, element)

        def row() -> None:
            reduction_nest(b, [None], sources(b, element, output), element)
            memory.write(b, output)

        return nest(b, [None], row)
    output = destination(b, rank, element)
    map_nest(b, [None] * rank, sources(b, element, output), output)
    show(b, output)


def overlapping_nest(b: Builder) -> None:
    """Writes a buffer that the host may have laid over those that it reads."""
    element = some_element(b)
    output = b.recent(of_element(b, element))
    map_nest(b, [None] * max(1, len(output.shape)), sources(b, element, output), output)


def halves_nest(b: Builder) -> None:
    """Reads one half of a buffer and writes the other, which is also read before and after."""
    whole = b.rng.choice([buffer for buffer in b.scope.buffers if buffer.type == memref([24], "i32")])
    halves = []
    for offset in b.rng.sample([0, 12], 2):
        type = memref([12], "i32", f"strided<[1], offset: {offset}>")
        view = b.emit(f"memref.subview {whole.name}[{offset}][12][1] : {whole.type} to {type}")
        halves.append(Buffer(view, (12,), "i32", type))
    source, output = halves
    watched = f"memref.load {output.name}[%k] : {output.type}"
    before = b.emit(watched)
    map_nest(b, [None], [source], output)
    b.observe(b.emit(f"arith.subi {b.emit(watched)}, {before} : i32"), "i32")


def produce(b: Builder, shape: Sequence[int], inputs: Sequence[Buffer], temporary: Buffer) -> None:
    """Writes every element of `temporary`."""

    def body() -> None:
        if b.chance(0.15):
            reduction_nest(b, [None], inputs, temporary.element)
        else:
            compute(b, inputs, temporary.element)
        loops = b.induction_variables()[-len(shape) :]
        memory.write(b, temporary, [Subscript(((index, 1),)) for index in loops])

    # A step that is chosen at run time would leave gaps.
    b.has_fixed_steps = True
    nest(b, [Range(0, size) for size in shape], body)
    b.has_fixed_steps = False


def pipeline(b: Builder) -> None:
    """A producer and a consumer, through a new buffer or through one that outlives them."""
    rank, element = b.rng.choice([1, 1, 2]), some_element(b)
    if b.chance(0.9):
        b.affinity, b.plainness = b.rng.choice([0, 1, 1]), 0.97
    shape = [b.rng.choice([4, 7, 9]) for _ in range(rank)]
    output = destination(b, rank, element)
    if b.chance(0.85):
        inputs = sources(b, element, output)
        for _ in range(b.rng.choice([1, 1, 2])):
            temporary = memory.allocate(b, shape, element)
            produce(b, shape, inputs, temporary)
            inputs = [temporary] * b.rng.choice([1, 2])
    else:
        temporary = b.rng.choice(of_element(b, element))
        map_nest(b, [Range(0, size) for size in shape], sources(b, element, output), temporary)
    if b.chance(0.2):
        b.rng.choice([memory.load, memory.store, scalars.observe, scalars.integer])(b)
    ranges = [Range(0, size - b.rng.choice([0, 0, 0, 1, 2])) if b.chance(0.85) else None for size in shape]
    inputs = [temporary] * b.rng.choice([1, 1, 2]) + sources(b, element, output)[1:]
    if b.chance(0.2):
        reduction_nest(b, ranges, inputs, element)
    else:
        map_nest(b, ranges, inputs, output)
    if b.chance(0.15):
        memory.read(b, temporary)
    show(b, output)


def siblings(b: Builder) -> None:
    ranges, element = [some_range(b)], some_element(b)
    output = destination(b, 1, element)
    for _ in range(2):
        if b.chance(0.5):
            reduction_nest(b, ranges, sources(b, element, output), element)
        else:
            map_nest(b, ranges, sources(b, element, output), output)


def shared_map(b: Builder) -> None:
    """An scf.forall that has no race: it writes only %c, which nothing overlaps, and each element once."""
    named = {buffer.name: buffer for buffer in b.scope.buffers}
    indices, bounds = [], []
    for _ in range(b.rng.choice([1, 2])):
        start, end = b.rng.choice([0, 0, 1]), b.rng.choice([1, 3, 4, 4])
        indices.append(Index(b.fresh(), start, 3))
        limit = b.emit(f"arith.minui %n, {b.constant(4)} : index") if b.chance(0.2) else str(end)
        bounds.append((str(start), limit, str(b.rng.choice([1, 1, 2]))))
    starts, ends, steps = (", ".join(column) for column in zip(*bounds, strict=True))
    names = ", ".join(index.name for index in indices)
    b.add(f"scf.forall ({names}) = ({starts}) to ({ends}) step ({steps}) {{")
    with b.block():
        for index in indices:
            b.know(index)
        memory.read(b, named[b.rng.choice(["%a", "%b", "%m"])])
        scalars.index_as_data(b)
        if b.chance(0.8):
            type = "memref<i32>"
            scratch = b.emit(f"memref.alloc() : {type}")
            b.add(f"memref.store {b.gather('i32')}, {scratch}[] : {type}")
            b.define(f"memref.load {scratch}[] : {type}", "i32")
            b.add(f"memref.dealloc {scratch} : {type}")
        scalars.integer(b)
        memory.write(b, named["%c"], [Subscript(tuple(zip(indices, (1, 4), strict=False)))])
    b.add("}")
