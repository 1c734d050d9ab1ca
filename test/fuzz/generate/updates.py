"""Loop nests that keep running values and temporaries in memory, as C front ends write them."""

from generate import memory, scalars
from generate.builder import Builder
from generate.loops import Range, some_range
from generate.nests import compute, destination, map_nest, nest, reduction_nest, show, some_element, sources
from generate.subscripts import subscripts


def accumulating_nest(b: Builder) -> None:
    """Updates one element in the inner loops, sometimes under a condition."""
    element = some_element(b)
    output = destination(b, b.rng.choice([1, 2]), element)

    def accumulate() -> None:
        at = subscripts(b, output.shape)

        def update() -> None:
            if b.chance(0.8):
                memory.read(b, output, at)
            compute(b, sources(b, element, output), element)
            if b.chance(0.8):
                return memory.write(b, output, at)
            scalars.integer(b)
            b.add(f"scf.if {b.value('i1')} {{")
            with b.block():
                memory.read(b, output, at)
                memory.write(b, output, at)
            b.add("}")

        if b.chance(0.3):
            b.rng.choice([memory.read, memory.write])(b, output, at)
        nest(b, [None] * b.rng.choice([1, 1, 2]), update)

    nest(b, [None] * b.rng.choice([0, 1, 1]), accumulate)
    show(b, output)


def nest_with_scratch(b: Builder) -> None:
    """Each iteration writes some of one temporary, and then reads some of it."""
    output = destination(b, 1, "i32")
    scratch = memory.allocate(b, (9,), "i32")
    b.add(f"linalg.fill ins(%x : i32) outs({scratch.name} : {scratch.type})")

    def iteration() -> None:
        written = Range(0, 9) if b.chance(0.75) else some_range(b)
        map_nest(b, [written], sources(b, "i32", output), scratch)
        if b.chance(0.3):
            map_nest(b, [None], [scratch], scratch)
        reduction_nest(b, [written if b.chance(0.7) else None], [scratch], "i32")
        memory.write(b, output)

    nest(b, [Range(0, b.rng.choice([2, 5, 8])) if b.chance(0.7) else None], iteration)
    if b.chance(0.2):
        reduction_nest(b, [Range(0, 9)], [scratch], "i32")
