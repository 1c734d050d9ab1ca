"""Aims for the rewrites that change the order of a nest's iterations, or cut its loops."""

import random
from dataclasses import replace

from aim.base import FORS, Aim, inside, named, options
from aim.loops import LOADS, STORES, buffers, is_innermost, is_nest
from ir import Op
from steps import Step


def height(op: Op) -> int:
    return (op.name in FORS) + max((height(inner) for inner in op.children if inner.name in FORS), default=0)


def depth(op: Op, rng: random.Random) -> int:
    return rng.randint(min(2, height(op)), height(op))


def sizes(step: Step, op: Op, rng: random.Random) -> Step:
    chosen = [rng.choice([0, 1, 2, 2, 3, 4]) for _ in range(depth(op, rng))]
    chosen[rng.randrange(len(chosen))] = rng.choice([2, 3, 16])
    return replace(step, options=f"sizes = {chosen}")


def order(step: Step, op: Op, rng: random.Random) -> Step:
    levels = list(range(depth(op, rng)))
    while levels == sorted(levels):
        rng.shuffle(levels)
    return replace(step, options=f"order = {levels}")


def shift(step: Step, op: Op, rng: random.Random) -> Step:
    return replace(step, options=f"factor = {rng.choice([1, 1, 2, -1])}, level = {depth(op, rng) - 1}")


def edges(step: Step, op: Op, rng: random.Random) -> Step:
    counts = ["first = 1", "last = 1", "first = 2, last = 3"]
    return replace(step, options=rng.choice([*counts, "", "", "common"]))


def reads(step: Step, op: Op, rng: random.Random) -> Step:
    if rng.random() < 0.15:
        return step
    load = rng.choice([inner for inner in inside(op) if inner.name in LOADS][:2])
    return replace(step, handles=(("reads", load.position),))


def has_statements(op: Op) -> bool:
    return op.name in FORS and sum(inner.name in (*STORES, *FORS, "scf.if") for inner in op.children) > 1


def fills_and_reads(op: Op) -> bool:
    """Its first inner loop writes a local row that a later one reads."""
    inner = [child for child in op.children if child.name in FORS]
    if op.name not in FORS or len(inner) < 2:
        return False
    rows = [store for store in inside(inner[0]) if store.name in STORES and len(store.operands) <= 3]
    filled = {store.operands[1] for store in rows if not store.operands[1].startswith("%arg")}
    return any(filled.intersection(buffers(later, LOADS)) for later in inner[1:])


def rereads_what_it_stores(op: Op) -> bool:
    loaded = buffers(op, LOADS)
    return is_innermost(op) and any(loaded.count(name) > 1 for name in buffers(op, STORES))


AIMS = [
    Aim("tile", "orders products", is_nest, sizes),
    Aim("interchange", "orders products", is_nest, order),
    Aim("skew", "orders", is_nest, shift),
    Aim("distribute", "statements", has_statements, options("", "sums_first")),
    Aim("expand_buffers", "scratch", fills_and_reads),
    Aim("peel", "orders statements", named(*FORS), edges),
    Aim("isolate", "meetings", rereads_what_it_stores, options("", "whole_line")),
    Aim(
        "copy_tile",
        "products",
        lambda op: is_nest(op) and any(inner.name in LOADS for inner in inside(op)),
        reads,
        spreads=False,
    ),
    Aim("tenon_loops", "orders statements products meetings nests overlaps fusion updates scratch", is_nest),
]
