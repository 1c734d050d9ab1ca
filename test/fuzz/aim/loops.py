"""Aims for the rewrites on loops and vectors."""

import random
from dataclasses import replace

from aim.base import FORS, LOOPS, Aim, contains, inside, named, options
from ir import VALUE, Op
from steps import Step

LOADS = ("affine.load", "memref.load")
STORES = ("affine.store", "memref.store")
TRANSFERS = ("vector.transfer_read", "vector.transfer_write")
FACTORS = options("factor = 2", "factor = 2", "factor = 3", "", "fully")


def buffers(op: Op, kinds: tuple[str, ...]) -> list[str]:
    return [
        inner.operands[inner.name.endswith(("store", "write"))] for inner in op.walk() if inner.name in kinds
    ]


def is_array_loop(op: Op) -> bool:
    """Has no call, no vector, and no op with regions but loops and plain branches."""
    if op.name not in FORS:
        return False
    body = inside(op)
    is_plain = all(inner.name in (*FORS, "scf.if", "affine.if") for inner in body if inner.children)
    return is_plain and not any(inner.name == "func.call" or "vector<" in inner.text for inner in body)


def is_nest(op: Op) -> bool:
    return is_array_loop(op) and any(inner.name in FORS for inner in op.children)


def is_innermost(op: Op) -> bool:
    return is_array_loop(op) and not contains(op, *LOOPS)


def lanes(step: Step, op: Op, rng: random.Random) -> Step:
    sizes = [[2, 0], [2, 2], [3], [1, 4], [2, 3]] if is_nest(op) else [[2], [3], [4], [4], [1], [8]]
    return replace(step, options=f"sizes = {rng.choice(sizes)}")


def earlier_loops(op: Op) -> list[Op]:
    siblings = op.parent.children if op.parent and op.name in FORS else []
    return [other for other in siblings if other.name in FORS and op in other.following()]


def fusion(step: Step, op: Op, rng: random.Random) -> Step:
    step = options("", "", "depth = 1", "max_recompute = 2000", "shift", "guards")(step, op, rng)
    if rng.random() < 0.3 or set(buffers(op, LOADS)).isdisjoint(buffers(earlier_loops(op)[-1], STORES)):
        return replace(step, handles=(("producer", earlier_loops(op)[-1].position),))
    return step


def has_neighbors(op: Op) -> bool:
    if op.name not in FORS or op.parent is None or op.parent.name not in FORS:
        return False
    return any(other.name in STORES for other in op.parent.children)


def fills_local_buffer(op: Op) -> bool:
    is_leaf = op.name in FORS and not contains(op, *LOOPS)
    is_ring = any(" mod " in inner.text for inner in op.walk())
    passed = set(buffers(op, STORES)).intersection(buffers(op, LOADS))
    return is_leaf and not is_ring and any(not name.startswith("%arg") for name in passed)


def repeats_buffer(op: Op) -> bool:
    if op.name not in FORS and op.name != "func.func":
        return False
    accessed = buffers(op, (*LOADS, *STORES, *TRANSFERS))
    return len(set(accessed)) + 1 < len(accessed)


def updates_in_place(op: Op) -> bool:
    """Loads and stores directly in its body, in one buffer, and not by its own variable."""
    if op.name not in FORS:
        return False
    variable = VALUE.findall(op.text.splitlines()[1])[0]
    steady = [
        inner
        for inner in op.children
        if variable not in inner.operands
        and not any(source and variable in source.operands for source in inner.sources[1:])
    ]
    loaded = {inner.operands[0] for inner in steady if inner.name in LOADS}
    return any(inner.name in STORES and inner.operands[1] in loaded for inner in steady)


def is_wide(op: Op) -> bool:
    is_access = op.name in ("vector.load", "vector.store", "vector.maskedload", "vector.maskedstore")
    is_arithmetic = op.name.startswith("arith.") and op.name != "arith.constant"
    return (is_access or is_arithmetic) and "vector<" in op.text and "vector<1xi" not in op.text


def streams(op: Op) -> bool:
    loads = [inner for inner in op.children if inner.name in LOADS and len(inner.operands) > 2]
    return is_innermost(op) and bool(loads) and any(outer.name in FORS for outer in op.ancestors())


AIMS = [
    Aim("forward_stores", "forwarding", repeats_buffer),
    Aim("fuse", "fusion sweeps", lambda op: bool(earlier_loops(op)), fusion, spreads=False),
    Aim("shrink_buffers", "rings", fills_local_buffer, options("", "", "", "rows")),
    Aim("absorb_neighbors", "borders", has_neighbors),
    Aim("vectorize", "nests overlaps", is_array_loop, lanes),
    Aim("unroll", "unrolling", named(*FORS), FACTORS),
    Aim("unroll_and_jam", "nests", is_nest, FACTORS),
    Aim("promote_reduction", "updates", updates_in_place),
    Aim("parallelize", "scratch nests overlaps", is_array_loop, options("", "", "", "min_ops = 20")),
    Aim("prefetch", "nests overlaps", streams, options("", "distance = 3", "stream_lead = 64")),
    Aim("serialize_forall", "threads", named("scf.forall"), options("", "", "max_ops = 40")),
    Aim("allocate_on_stack", "threads", named("scf.forall")),
    Aim("lower_transfer", "transfers", named(*TRANSFERS, "vector.mask")),
    Aim("split_vector", "transfers", is_wide, options("lanes = 1", "lanes = 2", "lanes = 2")),
    Aim("tenon_forward_stores", "forwarding fusion", repeats_buffer),
    Aim("tenon_fuse_loops", "fusion", lambda op: bool(earlier_loops(op))),
    Aim("tenon_vectorize_loops", "nests overlaps", is_innermost),
    Aim("tenon_unroll_loops", "unrolling", named(*FORS)),
    Aim("tenon_jam_loops", "nests", is_nest),
    Aim("tenon_lower_transfers", "transfers", named(*TRANSFERS)),
]
