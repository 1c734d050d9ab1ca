"""Loop nests that keep a running value in memory, as C front ends write them."""

from generate import memory, scalars
from generate.builder import Builder
from generate.nests import compute, destination, nest, show, some_element, sources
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
