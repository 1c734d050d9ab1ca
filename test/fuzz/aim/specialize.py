"""Aims for the rewrites that pin, outline and specialize."""

import random
from dataclasses import replace

from aim.base import CONDITIONALS, FORS, Aim, contains, mentions, options
from ir import Op
from steps import Step

# Values that the host's inputs often lead to.
LIKELY = {
    "i1": ["true", "false"],
    "i32": ["0", "1", "2", "4", "5", "-1"],
    "index": ["0", "1", "2", "3", "4", "8", "9"],
    "f32": ["0.0 : f32", "-0.0 : f32", "1.0 : f32", "2.5 : f32", "0x7FC00000 : f32"],
}


def result_types(op: Op) -> list[str]:
    return op.result_type().strip("()").split(", ")


def is_pinnable(op: Op) -> bool:
    return result_types(op)[0] in LIKELY and op.name != "arith.constant"


def pin(step: Step, op: Op, rng: random.Random) -> Step:
    # MLIR cannot lower the pack of a tensor with no elements.
    likely = ["1", "2", "3", "4", "6"] if op.name == "tensor.dim" else LIKELY[result_types(op)[0]]
    constants = rng.choices(likely, k=rng.choice([1, 1, 2, 2, 3]))
    flags = rng.choice(["", "", ", until_last_use", ", until_last_use", ", assume_defined"])
    result = 0 if len(result_types(op)) > 1 or rng.random() < 0.2 else None
    return replace(step, options=f"constants = [{', '.join(constants)}]{flags}", result=result)


def count_values(step: Step, op: Op, rng: random.Random) -> Step:
    return replace(step, options='file = ""', result=0)


def can_stand_alone(op: Op) -> bool:
    return bool(op.parent) and not op.is_terminator() and op.name != "arith.constant"


def through(step: Step, op: Op, rng: random.Random) -> Step:
    later = [other for other in op.following() if not other.is_terminator()]
    if later and rng.random() < 0.5:
        return replace(step, handles=(("through", rng.choice(later[:8]).position),))
    return step


def outline(step: Step, op: Op, rng: random.Random) -> Step:
    if op.name in CONDITIONALS and rng.random() < 0.6:
        return replace(step, options=f"arm = {rng.randint(0, 1)}")
    return through(options("", 'name = "helper"')(step, op, rng), op, rng)


def passes_constant(op: Op) -> bool:
    constants = [source for source in op.sources if source and source.name == "arith.constant"]
    has_constant = any("tensor" not in constant.result_type() for constant in constants)
    return op.name == "func.call" and "@host_" not in op.text and has_constant


def writes_in_loop(op: Op) -> bool:
    return (
        op.name in FORS
        and contains(op, "affine.store", "memref.store")
        and contains(op, "affine.load", "memref.load")
    )


AIMS = [
    Aim("split_on_constant", "specialize", is_pinnable, pin, spreads=False),
    Aim("pin", "specialize", is_pinnable, pin, spreads=False),
    Aim("count_values", "specialize", is_pinnable, count_values, spreads=False),
    Aim("outline", "specialize", can_stand_alone, outline, spreads=False),
    Aim("specialize_call", "specialize", passes_constant, options("", "", "", "arguments = [1]")),
    Aim("split_on_disjoint", "overlaps", writes_in_loop, through, spreads=False),
    Aim("tenon_pin_annotated", "specialize layout", mentions("pin_to_constants")),
    Aim("tenon_outline_annotated", "specialize", mentions("tenon.outline")),
    Aim("tenon_specialize_calls", "specialize", passes_constant),
]
