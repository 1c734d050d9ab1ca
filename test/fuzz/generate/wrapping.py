"""Index arithmetic that wraps, and yet gives subscripts that are in bounds."""

from generate import loops, memory, scalars
from generate.branches import MAX_DEPTH
from generate.builder import Builder, Index
from generate.subscripts import Subscript, fit

GREATEST = 2**63 - 1


def signed(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


def near_greatest(b: Builder) -> str:
    """Hides how near from the analyses, since the arguments have no known range."""
    return b.emit(f"arith.subi {b.constant(GREATEST)}, {b.rng.choice(['%k', '%n'])} : index")


def disguised(b: Builder, index: Index) -> Index:
    """The same value as a multiple of an odd factor plus an offset, which only wrapping allows."""
    factor, offset = b.rng.choice([3, 3, 5]), b.rng.randint(0, 2)
    rest = b.emit(f"arith.subi {index.name}, {b.constant(offset)} : index")
    part = b.emit(f"arith.muli {rest}, {b.constant(signed(pow(factor, -1, 2**64)))} : index")
    whole = b.emit(f"arith.muli {part}, {b.constant(factor)} : index")
    return Index(b.emit(f"arith.addi {whole}, {b.constant(offset)} : index"), index.low, index.high, None)


def wrapped_index(b: Builder) -> None:
    b.know(disguised(b, b.index()))


def wrapped_accesses(b: Builder) -> None:
    """Accesses to one element whose subscripts would differ without wrapping."""
    buffer = b.rng.choice([buffer for buffer in b.scope.buffers if len(buffer.shape) == 1])
    index = b.index()
    first, second = ([fit(b, Subscript(((disguised(b, index), 1),)), buffer.shape[0])] for _ in range(2))
    memory.write(b, buffer, first)
    memory.write(b, buffer, second)
    memory.read(b, buffer, first)


def overflow_test(b: Builder) -> None:
    if b.scope.depth >= MAX_DEPTH:
        return scalars.integer(b)
    base = near_greatest(b)
    total = b.emit(f"arith.addi {base}, {b.constant(b.rng.randint(1, 6))} : index")
    wrapped = b.emit(f"arith.cmpi slt, {total}, {base} : index")
    buffer = memory.some_buffer(b)
    memory.write(b, buffer)
    b.add(f"scf.if {wrapped} {{")
    with b.block():
        memory.write(b, buffer)
    b.add("}")
    memory.read(b, buffer)


def loop_at_the_end(b: Builder) -> None:
    """Its upper bound wraps for some arguments, and then it does not run."""
    if b.scope.depth >= MAX_DEPTH:
        return scalars.integer(b)
    count, lower, variable = b.rng.randint(1, 8), near_greatest(b), b.fresh()
    upper = b.emit(f"arith.addi {lower}, {b.constant(count)} : index")
    if b.scope.depth == 0 and b.chance(0.5):
        head = f"affine.for {variable} = {lower} to {upper}"
    else:
        head = f"scf.for {variable} = {lower} to {upper} step {b.constant(1)}"

    def start() -> None:
        offset = Index(b.emit(f"arith.subi {variable}, {lower} : index"), 0, count - 1, None)
        loops.enter(b, offset, loops.Range(0, count))

    loops.carrying_loop(b, head, "", b.result_types(), start, lambda: loops.any_body(b), b.chance(0.5))
