"""Sweeps that read the neighbors of an element, over ranges that differ a little."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from generate.builder import Builder

ROW = "memref<24xi32>"


def place(b: Builder, buffer: str, index: str, offset: int, is_affine: bool) -> str:
    if is_affine:
        return f"{buffer}[{index} + {offset}] : {ROW}"
    return f"{buffer}[{b.emit(f'arith.addi {index}, {b.constant(offset)} : index')}] : {ROW}"


def bound(b: Builder, constant: int, variable: str | None, is_affine: bool) -> str:
    if not variable:
        return str(constant) if is_affine else b.constant(constant)
    if is_affine:
        return f"affine_map<(v) -> (v + {constant})>({variable})"
    return b.emit(f"arith.addi {variable}, {b.constant(constant)} : index")


def sweep(b: Builder, source: str, output: str, step: int, time: Sequence[str], may_carry: bool) -> None:
    is_affine, index = b.chance(b.affinity), b.fresh()
    # Each of these is from 0 to 8.
    start, end = (b.rng.choice(["%n", "%n", "%k", *time]) if b.chance(odds) else None for odds in (0.1, 0.5))
    lower = bound(b, b.rng.choice([2, 2, 3, 4]), start, is_affine)
    upper = bound(b, b.rng.choice([1, 12, 13, 13] if end else [15, 20, 21, 21]), end, is_affine)
    if is_affine and b.chance(0.1):
        upper = f"min affine_map<(v) -> (v + 12, {b.rng.choice([15, 16])})>(%n)"
    dialect, memory = ("affine", "affine") if is_affine else ("scf", "memref")
    head = f"{dialect}.for {index} = {lower} to {upper} step {step if is_affine else b.constant(step)}"
    types, total = ["i32"] * (may_carry and b.chance(0.2)), b.fresh()
    results = b.open_op(types, f"{head} iter_args({total} = %x) -> (i32) {{" if types else f"{head} {{")
    with b.block():
        value = total if types else "%y"
        for offset in b.rng.sample(range(-2, 3), b.rng.choice([1, 2, 3])):
            read = b.emit(f"{memory}.load {place(b, source, index, offset, is_affine)}")
            tripled = b.emit(f"arith.muli {value}, {b.constant(3, 'i32')} : i32")
            value = b.emit(f"arith.subi {tripled}, {read} : i32")
        b.add(f"{memory}.store {value}, {place(b, output, index, b.rng.choice([0, 0, 1, -1]), is_affine)}")
        b.terminate(f"{dialect}.yield", [value] * len(types), types)
    b.add("}")
    b.offer_all(results, types)


@contextmanager
def time_steps(b: Builder) -> Iterator[str]:
    time = b.fresh()
    b.add(f"affine.for {time} = 0 to {b.rng.choice([2, 3, 5])} {{")
    with b.block():
        yield time
        b.observe_unused()
    b.add("}")


def sweeps(b: Builder, time: Sequence[str] = ()) -> None:
    """Goes back and forth between two buffers, of which %c overlaps no other."""
    step, buffers = b.rng.choice([1, 1, 1, 1, 2, 3]), ["%c", b.rng.choice(["%a", "%b"])]
    for _ in range(b.rng.choice([2, 2, 3])):
        buffers.reverse()
        source = buffers[0] if b.chance(0.9) else b.rng.choice(["%a", "%c"])
        sweep(b, source, buffers[1], step, time, may_carry=True)


def repeated_sweeps(b: Builder) -> None:
    with time_steps(b) as time:
        sweeps(b, [time])


def sweep_with_borders(b: Builder) -> None:
    def border() -> None:
        if b.chance(0.7):
            value = b.emit(f"affine.load %c[{b.rng.choice([2, 3, 12, 20])}] : {ROW}")
            b.add(f"affine.store {value}, {b.rng.choice(['%a', '%c'])}[{b.rng.choice([1, 2, 4])}] : {ROW}")

    with time_steps(b) as time:
        border()
        sweep(b, b.rng.choice(["%a", "%c"]), "%c", 1, [time], may_carry=False)
        border()


def delay_line(b: Builder) -> None:
    """Reads back what earlier iterations put in a local buffer, or what an earlier time step did."""
    line = b.emit(f"memref.alloca() : {ROW}")
    with time_steps(b) as time:
        index, end = b.fresh(), b.rng.choice([9, 20])
        b.add(f"affine.for {index} = 0 to {end} {{")
        with b.block():
            b.add(f"affine.store {b.emit(f'affine.load %c[{index}] : {ROW}')}, {line}[{index}] : {ROW}")
            for offset in b.rng.sample([-4, -3, -2, -2, -1, -1, 0, 1], 2):
                written = f"i + {offset} >= 0" if offset <= 0 else f"t - 1 >= 0, {end - 2} - i >= 0"
                b.add(f"affine.if affine_set<(t, i) : ({written})>({time}, {index}) {{")
                b.observe(b.emit(f"affine.load {line}[{index} + {offset}] : {ROW}"), "i32")
                b.add("}")
        b.add("}")
