"""Random graphs that are mostly convolutions, and what lies between them in a network."""

import random

from generate import graph_ops as ops
from generate import graph_views as views
from generate import graphs
from generate.graph_builder import GraphBuilder, Rule, is_float, loops
from generate.tensors import Tensor
from ir import Program


def channel_norm(b: GraphBuilder, like: Tensor) -> Tensor | None:
    """Like a batch norm, it computes with constants before it meets the image."""
    if len(like.shape) < 2 or not is_float(like.element):
        return None
    channel = b.rng.randrange(len(like.shape))
    row = Tensor("", (like.shape[channel],), like.element, frozenset())
    inputs = [(b.make(like, ops.window), loops(len(like.shape)))]
    inputs += [(b.constant(row), [f"d{channel}"]) for _ in range(2)]
    steps = ["math.absf %in1", "arith.subf %in0, %s0", "arith.mulf %s1, %in2", "arith.addf %s2, %in1"]
    return b.apply(like, inputs, *steps)


RULES: dict[Rule, float] = {
    ops.window: 6,
    ops.elementwise: 3,
    channel_norm: 3,
    ops.contraction: 0.5,
    views.transpose: 2,
    views.pad: 2,
    views.concat: 1,
    views.collapse: 0.5,
    views.expand: 0.5,
}


def network(rng: random.Random) -> Program:
    b = GraphBuilder(rng, RULES, [1, 2, 3, 4, 6, 8, 9], most=900)
    b.budget = rng.choice([3, 5, 7])
    shape = [rng.choice([1, 2, 3, 5, 8]) for _ in range(rng.choice([2, 3, 3]))]
    last = b.operand(shape, b.element(), rng.choice([ops.window, channel_norm]))
    return graphs.observe_all(b, [last])
