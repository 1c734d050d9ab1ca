"""The themes: for each family of rewrites, the programs that give it work."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from generate import (
    aliases,
    branches,
    calls,
    graphs,
    idioms,
    images,
    layout,
    loops,
    memory,
    nests,
    orders,
    scalars,
    stencils,
    transfers,
    updates,
    wrapping,
)
from generate.builder import Buffer, Builder, Index, Scope, Statement, memref
from ir import Program

# The kernel's arguments, as Inputs/host.mlir passes them. All but %c may overlap their like.
BUFFERS = (
    *(Buffer(name, (24,), "i32", memref([24], "i32")) for name in ("%a", "%b", "%c")),
    Buffer("%d", (8,), "i32", memref(["?"], "i32", "strided<[?], offset: ?>")),
    *(Buffer(name, (10, 10), "i32", memref([10, 10], "i32")) for name in ("%m", "%w")),
    *(Buffer(name, (24,), "f32", memref([24], "f32")) for name in ("%f", "%g")),
)
SCALARS = "%n: index, %k: index, %x: i32, %y: i32, %p: i1, %z: f32"

ARITHMETIC: dict[Statement, float] = {
    scalars.integer: 6,
    scalars.real: 1,
    scalars.select: 0.7,
    scalars.division: 1.5,
    scalars.shift: 0.3,
    scalars.two_results: 0.2,
    scalars.index_as_data: 1,
    scalars.data_as_index: 0.7,
}
ANYTHING: dict[Statement, float] = ARITHMETIC | {
    scalars.observe: 0.4,
    scalars.pinned: 0.3,
    memory.load: 3,
    memory.store: 2,
    memory.view: 1,
    memory.local: 0.4,
    memory.global_buffer: 0.3,
    memory.dimension: 0.4,
    memory.table_lookup: 0.3,
    memory.vector_copy: 0.4,
    memory.atomic: 0.2,
    aliases.second_name: 0.4,
    aliases.whole_write: 0.3,
    calls.call: 0.8,
    branches.conditional: 2.5,
    branches.switch: 0.4,
    loops.loop: 1.5,
    loops.narrow_loop: 0.2,
    loops.while_loop: 0.3,
    wrapping.wrapped_index: 0.2,
    wrapping.overflow_test: 0.1,
}
SETUP: dict[Statement, float] = {
    memory.view: 4,
    aliases.second_name: 1.5,
    aliases.reinterpreted: 0.7,
    aliases.shifted_bytes: 0.5,
    memory.local: 1,
    memory.global_buffer: 1,
    memory.dimension: 1,
    scalars.integer: 2,
    scalars.data_as_index: 1,
}


@dataclass(frozen=True)
class Kernel:
    """A kernel is some set-up, then one choice from each entry of `outline`. `weights` fills the regions."""

    outline: Sequence[Sequence[Statement]]
    weights: Mapping[Statement, float]

    def __call__(self, rng: random.Random) -> Program:
        values: dict[str, tuple[str, ...]] = {"i32": ("%x", "%y"), "i1": ("%p",), "f32": ("%z",)}
        indices = (Index("%k", 0, 8, "symbol"), Index("%n", 0, 8, "symbol"))
        b = Builder(rng, Scope(values, indices, tuple(rng.sample(BUFFERS, len(BUFFERS)))), SETUP)
        b.statements(rng.choice([0, 1, 2]))
        b.weights = self.weights
        for choices in self.outline:
            rng.choice(choices)(b)
        branches.finish_block(b, "return", [])
        buffers = ", ".join(f"{x.name}: {x.type}{' {llvm.noalias}' * (x.name == '%c')}" for x in BUFFERS)
        kernel = b.function(f"func.func @kernel({buffers}, {SCALARS})")
        return Program("\n".join([*b.definitions.values(), kernel, ""]))


def anything(b: Builder) -> None:
    b.statements(1)


def outlined(b: Builder) -> None:
    b.rng.choice([branches.conditional, loops.loop])(b)
    b.lines[-1] += ' {tenon.outline = "part"}'


def nothing(b: Builder) -> None:
    pass


def tensors(rng: random.Random) -> Program:
    return rng.choice(
        [layout.contraction, layout.packed_chain, layout.packed_chain, layout.rearranged_constant]
    )(rng)


LOOPS = [loops.loop, loops.loop, loops.loop, loops.loop, loops.narrow_loop, loops.while_loop]
CONDITIONALS = [branches.conditional, branches.conditional, branches.conditional, branches.switch]

THEMES: dict[str, Callable[[random.Random], Program]] = {
    "layout": tensors,
    "contractions": layout.contraction,
    "graphs": graphs.graph,
    "kernels": graphs.graph,
    "convolutions": images.network,
    "specialize": Kernel(
        [
            [anything, scalars.pinned],
            [anything, calls.call, branches.diamond],
            [anything, calls.call, outlined],
            [anything],
        ],
        ANYTHING,
    ),
    "branches": Kernel(
        [[anything], [scalars.integer, memory.load, scalars.division], CONDITIONALS, [anything, nothing]],
        ARITHMETIC | {memory.load: 1, memory.store: 0.5, calls.call: 0.3, branches.conditional: 1.5},
    ),
    "invariants": Kernel([[*LOOPS, loops.parallel_loop]], ANYTHING),
    "switches": Kernel([[loops.branching_loop]], ANYTHING),
    "forwarding": Kernel(
        [
            [memory.store_then_load, loops.loop, wrapping.wrapped_accesses, wrapping.overflow_test],
            [memory.store_then_load, transfers.write_then_read, anything],
        ],
        ANYTHING | {memory.store_then_load: 12, memory.atomic: 1},
    ),
    "fusion": Kernel([[nests.pipeline, nests.pipeline, nests.pipeline, nests.siblings]], ANYTHING),
    "sweeps": Kernel([[stencils.sweeps, stencils.repeated_sweeps]], ANYTHING),
    "borders": Kernel([[stencils.sweep_with_borders]], ANYTHING),
    "rings": Kernel([[stencils.delay_line]], ANYTHING),
    "nests": Kernel([[nests.array_nest]], ANYTHING),
    "orders": Kernel(
        [
            [
                orders.updating_nest,
                orders.perfect_nest,
                orders.perfect_nest,
                orders.summing_nest,
                orders.nest_at_the_end,
            ]
        ],
        ANYTHING,
    ),
    "statements": Kernel([[orders.updating_nest]], ANYTHING),
    "products": Kernel([[orders.product]], ANYTHING),
    "meetings": Kernel([[orders.shared_element]], ANYTHING),
    "unrolling": Kernel(
        [[loops.loop, loops.loop, loops.narrow_loop, wrapping.loop_at_the_end, nests.array_nest]], ANYTHING
    ),
    "overlaps": Kernel([[nests.overlapping_nest, nests.overlapping_nest, nests.halves_nest]], ANYTHING),
    "updates": Kernel([[updates.accumulating_nest]], ANYTHING),
    "scratch": Kernel([[updates.nest_with_scratch]], ANYTHING),
    "threads": Kernel([[nests.shared_map], [nests.shared_map, anything]], ANYTHING),
    "patterns": Kernel([[idioms.idiom, idioms.idiom_in_loop], [idioms.idiom, anything]], ANYTHING),
    "transfers": Kernel([[transfers.some_transfer, transfers.transfer_in_loop]], ANYTHING),
}


def generate(theme: str, rng: random.Random) -> Program:
    return THEMES[theme](rng)
