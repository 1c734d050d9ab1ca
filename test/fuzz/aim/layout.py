"""Aims for the rewrites on tensors."""

import random
from dataclasses import replace

from aim.base import Aim, named, options
from ir import Op
from steps import Step


def is_contraction(op: Op) -> bool:
    is_generic = op.name == "linalg.generic" and len(op.operands) == 3 and "<reduction>" in op.text
    return is_generic or op.name.startswith("linalg.") and "mat" in op.name


def block_tiles(step: Step, op: Op, rng: random.Random) -> Step:
    return replace(step, options=f"tiles = {[rng.choice([0, 1, 2, 2, 3, 4]) for _ in range(3)]}")


def register_tile(step: Step, op: Op, rng: random.Random) -> Step:
    lanes = rng.choice([2, 2, 4])
    chosen = [f"register_tile = {[rng.randint(1, 3), lanes * rng.randint(1, 2), lanes]}"]
    if step.name == "tile_contraction":
        others = [
            f"block = {[rng.choice([0, 2, 3]), rng.choice([0, 0, 8]), rng.choice([0, 2, 3])]}",
            "pack",
            "pack_others",
            "serial",
            f"few_rows_tile = {[rng.randint(1, 3), lanes * rng.randint(1, 3), lanes]}",
            f"few_rows_block = {[rng.choice([0, 4]), rng.choice([0, 8]), rng.choice([0, 2])]}",
        ]
        chosen += rng.sample(others, rng.randint(0, 4))
    return replace(step, options=", ".join(chosen))


def is_by_pack(op: Op) -> bool:
    is_packed = any(other and other.name == "linalg.pack" for other in [op, *op.sources])
    return op.name == "linalg.unpack" or op.name.startswith("linalg.") and is_packed


def rearranges_constant(op: Op) -> bool:
    is_copy = op.name == "linalg.generic" and len(op.operands) == 2
    if not is_copy and op.name not in ("linalg.pack", "linalg.transpose"):
        return False
    return bool(op.sources[0] and op.sources[0].name not in ("func.call", "linalg.fill"))


AIMS = [
    Aim("block_contraction", "layout contractions", is_contraction, block_tiles),
    Aim("lower_packs", "layout", is_by_pack, options("", "", "", "keep = [1]", "keep = [0, 2]")),
    Aim("fold_constant_layout", "layout", rearranges_constant),
    Aim("tile_contraction", "contractions kernels", is_contraction, register_tile),
    Aim("vectorize_contraction", "contractions kernels", is_contraction, register_tile),
    Aim("decompose_tensor_op", "layout", named("linalg.pack", "linalg.unpack", "tensor.pad")),
    Aim("clean_up", "layout specialize unrolling", named("func.func")),
    Aim("tenon_lower_packs", "layout", named("linalg.pack")),
]
