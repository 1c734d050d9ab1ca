"""Chooses a step for a program: a rewrite, a target that looks fit for it, and options."""

import random
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from aim import control_flow, kernels, layout, loops, orders, patterns, specialize
from aim.base import Aim
from ir import Op, Program, parse
from steps import Step

AIMS = (
    layout.AIMS
    + specialize.AIMS
    + control_flow.AIMS
    + loops.AIMS
    + orders.AIMS
    + patterns.AIMS
    + kernels.AIMS
)
# A program that has grown past this takes more time to run than it is worth.
MAX_OPS = 200


def weight(aim: Aim, theme: str, tried: Collection[str]) -> float:
    """Any step may follow any other, but most suit the theme and are new to the program."""
    return (
        (0.1 if aim.name in tried else 1)
        * (40 if theme in aim.themes.split() else 1)
        * (0.3 if Step(aim.name).is_strategy() else 1)
    )


def spread(step: Step, fitting: Sequence[Op], rng: random.Random) -> Step:
    """Aims at several ops, or at all that the rewrite finds by itself."""
    flags = rng.choice(["", "skip_refused", "within", "within, skip_refused", "within, skip_refused"])
    targets = (
        None if "within" in flags else tuple(op.position for op in rng.sample(fitting, min(2, len(fitting))))
    )
    return replace(step, targets=targets, options=", ".join(filter(None, [step.options, flags])))


def exaggerate(step: Step, rng: random.Random) -> Step:
    """Puts an extreme value in the place of a number in the options."""
    if not (numbers := list(re.finditer(r"\d+", step.options))):
        return step
    start, end = rng.choice(numbers).span()
    extreme = rng.choice([0, -1, 2**31, 2**62, 2**63 - 1, -(2**63)])
    return replace(step, options=f"{step.options[:start]}{extreme}{step.options[end:]}")


def choose_step(
    theme: str, program: Program, rng: random.Random, allowed: Collection[str], tried: Collection[str]
) -> Step | None:
    ops = parse(program)
    aims = [aim for aim in AIMS if aim.name in allowed]
    for aim in rng.choices(
        aims, [weight(aim, theme, tried) for aim in aims], k=6 if len(ops) <= MAX_OPS else 0
    ):
        if not (fitting := [op for op in ops if aim.fits(op)]):
            continue
        if Step(aim.name).is_strategy():
            return Step(aim.name)
        # An op with regions has more that can go wrong.
        [target] = rng.choices(fitting, [4 if op.children else 1 for op in fitting])
        step = aim.finish(Step(aim.name, (target.position,)), target, rng)
        # Splitting at every op of a kind would outgrow the time that a step has.
        is_plain = not (step.handles or step.params or "constants" in step.options or "name" in step.options)
        if is_plain and rng.random() < 0.08:
            return replace(step, targets=None, action_on=target.name)
        luck = rng.random() if aim.spreads else 1
        if luck < 0.02:
            return replace(step, targets=(rng.choice(ops).position,))
        if luck < 0.05:
            return exaggerate(step, rng)
        return spread(step, fitting, rng) if luck < 0.25 else step
    return None
