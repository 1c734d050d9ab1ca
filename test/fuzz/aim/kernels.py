"""Aims for the rewrites that make kernels of a graph."""

import random
import re
from dataclasses import replace

from aim.base import Aim, contains, named, options
from ir import Op
from steps import Step


def is_structured(op: Op) -> bool:
    return op.name.startswith("linalg.") and bool(op.children) and "tensor<" in op.result_type()


def computes_tensor(op: Op) -> bool:
    return is_structured(op) or op.name in ("tensor.pad", "tensor.concat", "linalg.unpack")


def is_computed(op: Op | None) -> bool:
    return bool(op and op.name.startswith(("linalg.", "tensor.")))


def is_ungrouped(op: Op) -> bool:
    return computes_tensor(op) and not any("tenon.kernel" in outer.text for outer in op.ancestors())


def reduces(op: Op) -> bool:
    return is_structured(op) and ("<reduction>" in op.text or "matmul" in op.name)


def is_product(op: Op) -> bool:
    return reduces(op) and len(op.operands) == 3 and contains(op, "arith.mulf", "arith.muli")


def sums_in_any_order(op: Op) -> bool:
    ends = op.children[-1].sources[:1] if reduces(op) and "," not in op.result_type() else []
    return any(last and not last.name.endswith(("addf", "subf", "subi")) for last in ends)


def reads(op: Op, *names: str) -> bool:
    return is_structured(op) and any(source and source.name in names for source in op.sources[:-1])


def reads_only_constants(op: Op) -> bool:
    known = ("arith.constant", "tensor.empty", "linalg.fill")
    is_known = all(source and source.name in known for source in op.sources)
    return is_structured(op) and op.name != "linalg.fill" and is_known


def has_constant_weight(op: Op) -> bool:
    weight = op.sources[1] if is_product(op) else None
    is_matrix = weight and weight.name == "arith.constant" and weight.result_type().count("x") > 1
    return bool(is_matrix and not re.search(r"[<x]1x", op.text) and op.result_type().count("x") > 1)


def has_batch_of_rows(op: Op) -> bool:
    is_high = op.result_type().count("x") > 2
    return is_high and is_product(op) and op.name == "linalg.generic" and not re.search(r"\d [*+]", op.text)


def multiplies_narrow_integers(op: Op) -> bool:
    return is_product(op) and "xi32>" in op.result_type() and contains(op, "arith.extsi", "arith.extui")


def reads_nibbles(op: Op) -> bool:
    return is_product(op) and any(
        source and contains(source, "arith.shrui", "arith.shrsi") for source in op.sources
    )


def joins_constants(op: Op) -> bool:
    return op.name == "tensor.concat" and all(
        piece and piece.name == "arith.constant" for piece in op.sources
    )


def has_window(op: Op) -> bool:
    return reduces(op) and bool(re.search(r"d\d( \* \d)? \+ d\d", op.text))


def has_channels_last(op: Op) -> bool:
    """Whether no window slides along the last loop of the result."""
    last = op.result_type().replace("index", "").count("x") - 1
    return has_window(op) and not re.search(rf"d{last}( \* \d)? \+", op.text)


def follows_transpose(op: Op) -> bool:
    is_elementwise = is_structured(op) and not reduces(op) and op.name != "linalg.transpose"
    first = op.sources[0] if op.sources and (is_elementwise or op.name == "tensor.pad") else None
    return bool(first and first.name == "linalg.transpose")


def normalizes_channels(op: Op) -> bool:
    return not reduces(op) and reads(op, "arith.constant") and contains(op, "math.absf")


def image_tile(step: Step, op: Op, rng: random.Random) -> Step:
    return replace(step, options=f"tile = {[rng.choice([0, 0, 1, 2, 3]) for _ in range(3)]}")


def tile_sizes(step: Step, op: Op, rng: random.Random) -> Step:
    kinds = re.findall(r"iterator_type<(\w+)>", op.text)
    if not kinds:
        kinds = ["parallel"] * op.result_type().replace("index", "").count("x") + ["reduction"] * reduces(op)
    sizes = [
        0 if "reduction" in kinds[:at] and kind == "reduction" else rng.choice([0, 0, 1, 2, 3, 4, 8])
        for at, kind in enumerate(kinds)
    ]
    chosen = [f"sizes = {sizes}", *["threads"] * rng.randint(0, 1), *["alone"] * (rng.random() < 0.1)]
    if kinds and rng.random() < 0.3:
        chosen.append(f"innermost = {rng.randrange(len(kinds))}")
    return replace(step, options=", ".join(chosen))


PROCESSORS = [
    'triple = "x86_64", cpu = "haswell"',
    'triple = "x86_64", cpu = "znver4"',
    'triple = "aarch64", cpu = "neoverse-n1"',
]
REGISTER_TILES = [
    f"register_tile = {tile}" for tile in ([1, 4, 4], [2, 4, 2], [4, 4, 4], [1, 8, 8], [2, 3, 3], [1, 1, 1])
]

AIMS = [
    Aim("resolve_size", "graphs", lambda op: op.name == "tensor.dim" and any(map(is_computed, op.sources))),
    Aim("drop_unit_dims", "graphs", lambda op: is_structured(op) and bool(re.search(r"[<x]1x", op.text))),
    Aim("drop_unused_results", "graphs", lambda op: is_structured(op) and "," in op.result_type()),
    Aim("fold_views", "graphs", lambda op: reads(op, "linalg.fill", "linalg.broadcast", "linalg.transpose")),
    Aim("fold_constants", "graphs", reads_only_constants),
    Aim("merge_rows", "graphs", has_batch_of_rows),
    Aim("relax_softmax", "graphs", lambda op: is_structured(op) and contains(op, "math.exp")),
    Aim("group", "graphs kernels", is_ungrouped),
    Aim("share_kernel", "graphs kernels", named("scf.execute_region")),
    Aim("pack_weights", "graphs", has_constant_weight, options("layout = [0, 2, 0]", "layout = [4, 0, 0]")),
    Aim("form_dot_products", "graphs", multiplies_narrow_integers, options(*PROCESSORS)),
    Aim(
        "hoist_conversions",
        "graphs",
        lambda op: is_product(op) and contains(op, "arith.sitofp", "arith.extf"),
    ),
    Aim("join_constants", "graphs", joins_constants),
    Aim("pack_nibbles", "graphs", reads_nibbles),
    Aim(
        "select_dot", "kernels", named("vector.contract"), options(*(f"{cpu}, emulate" for cpu in PROCESSORS))
    ),
    Aim("put_channels_last", "graphs convolutions", has_window),
    Aim("propagate_layout", "graphs convolutions", follows_transpose),
    Aim("hoist_constant_work", "convolutions", normalizes_channels),
    Aim("tile_convolution", "kernels convolutions", has_channels_last, image_tile),
    Aim("tile_and_fuse", "kernels", is_structured, tile_sizes),
    Aim("split_sum", "kernels", sums_in_any_order, options("size = 1", "size = 2", "size = 4", "size = 7")),
    Aim("vectorize_kernel", "kernels", computes_tensor, options("", "", "", *REGISTER_TILES)),
]
