"""Random graphs of linalg and tensor ops, such as a network's layers are made of."""

import math
import random
from dataclasses import replace

from generate import graph_narrow as narrow
from generate import graph_ops as ops
from generate import graph_views as views
from generate.graph_builder import WIDTHS, GraphBuilder, Rule, is_float
from generate.tensors import Tensor
from ir import Program

RULES: dict[Rule, float] = {
    ops.elementwise: 6,
    ops.named_elementwise: 1,
    narrow.dequantized: 0.5,
    ops.reduction: 3,
    ops.arg_reduction: 0.7,
    ops.contraction: 2,
    ops.matmul: 2,
    ops.window: 1.5,
    ops.softmax: 1,
    ops.normalization: 0.7,
    ops.attention: 1,
    ops.loop: 0.3,
    views.transpose: 1.5,
    views.broadcast: 1.5,
    views.extract_slice: 2,
    views.collapse: 2,
    views.expand: 2,
    views.repeat: 0.5,
    views.concat: 1.5,
    views.pad: 1.5,
    views.unpack: 0.4,
    views.gather: 1,
}
ROOTS = [ops.elementwise, ops.elementwise, ops.reduction, ops.contraction, ops.matmul, ops.window]
ROOTS += [ops.softmax, ops.attention]

# All NaNs count as one.
OBSERVE = """func.func private @observe_{element}(%tensor: tensor<?x{element}>) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = tensor.dim %tensor, %c0 : tensor<?x{element}>
  scf.for %i = %c0 to %size step %c1 {{
    %element = tensor.extract %tensor[%i] : tensor<?x{element}>
    {to_word}
    func.call @host_mix(%word) : (i64) -> ()
  }}
  return
}}"""
FLOAT_TO_WORD = """%is_nan = arith.cmpf uno, %element, %element : {element}
    %mark = arith.constant 12345.0 : {element}
    %number = arith.select %is_nan, %mark, %element : {element}
    %bits = arith.bitcast %number : {element} to i{width}
    %wide = arith.index_cast %bits : i{width} to index
    %word = arith.index_cast %wide : index to i64"""
INTEGER_TO_WORD = """%wide = arith.{extend} %element : {element} to i128
    %word = arith.trunci %wide : i128 to i64"""


def grow(b: GraphBuilder, budget: int) -> list[Tensor]:
    """The results of one graph. A few tensors on the way are among them, so that they have two readers."""
    b.budget = budget
    first = len(b.made)
    last = b.operand(b.new_shape(), b.element(), *b.rng.choices(ROOTS, k=b.chance(0.8)))
    return [*(tensor for tensor in b.made[first:-1] if b.chance(0.06)), last]


def observer(element: str) -> str:
    template = FLOAT_TO_WORD if is_float(element) else INTEGER_TO_WORD
    extend = "index_cast" if element == "index" else "extsi"
    return OBSERVE.format(
        element=element, to_word=template.format(element=element, width=WIDTHS[element], extend=extend)
    )


def observe(b: GraphBuilder, tensor: Tensor) -> None:
    tensor = replace(tensor, name=b.hide(tensor.name, tensor.type))
    flat = Tensor("", (math.prod(tensor.shape),), tensor.element, frozenset({0} if tensor.dynamic else ()))
    types = f"{tensor.type} into {flat.type}"
    if not tensor.shape:
        tensor = b.define(flat, f"tensor.expand_shape {tensor.name} [] output_shape [1] : {types}")
    elif len(tensor.shape) > 1:
        tensor = b.define(
            flat, f"tensor.collapse_shape {tensor.name} {[[*range(len(tensor.shape))]]} : {types}"
        )
    tensor = b.cast(tensor, replace(flat, dynamic=frozenset({0})))
    b.lines.append(f"func.call @observe_{tensor.element}({tensor.name}) : ({tensor.type}) -> ()")


def graph(rng: random.Random) -> Program:
    b = GraphBuilder(rng, RULES, [1, 1, 2, 3, 4, 4, 5, 6, 8, 9, 12, 17], most=600)
    return observe_all(b, grow(b, rng.choice([2, 3, 5, 7])))


def observe_all(b: GraphBuilder, results: list[Tensor]) -> Program:
    for tensor in results:
        observe(b, tensor)
    observers = [observer(element) for element in sorted({tensor.element for tensor in results})]
    program = b.finish()
    return replace(program, body="\n".join(["func.func private @host_mix(i64)", *observers, program.body]))
