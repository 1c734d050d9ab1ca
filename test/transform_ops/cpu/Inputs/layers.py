"""Prints one layer of a transformer, spelled as an export from torch is.

layers.py NAME [OPTION=VALUE...]
"""

import sys
from dataclasses import dataclass, replace

LEAST = "0xFF800000"


@dataclass(frozen=True)
class Tensor:
    name: str
    # A size is a number, or "?".
    shape: tuple
    element: str = "f32"

    @property
    def type(self):
        return f"tensor<{'x'.join(map(str, [*self.shape, self.element]))}>"


class Function:
    """All its dynamic sizes are one: the number of tokens."""

    def __init__(self):
        self.arguments, self.lines, self.tokens = [], [], None

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def argument(self, *shape, element="f32"):
        tensor = Tensor(f"%a{len(self.arguments)}", shape, element)
        self.arguments.append(tensor)
        if "?" in shape and not self.tokens:
            dim = self.emit(f"arith.constant {shape.index('?')} : index")
            self.tokens = self.emit(f"tensor.dim {tensor.name}, {dim} : {tensor.type}")
        return tensor

    def define(self, shape, text, element="f32"):
        """`text` has {} for the result's type."""
        result = Tensor("", tuple(shape), element)
        return replace(result, name=self.emit(text.replace("{}", result.type)))

    def empty(self, shape, element="f32"):
        return self.define(
            shape, f"tensor.empty({', '.join([self.tokens] * shape.count('?'))}) : {{}}", element
        )

    def fill(self, shape, value, element="f32"):
        scalar, empty = self.emit(f"arith.constant {value} : {element}"), self.empty(shape, element)
        return self.define(
            shape, f"linalg.fill ins({scalar} : {element}) outs({empty.name} : {{}}) -> {{}}", element
        )

    def generic(self, shape, inputs, inits, steps):
        """Dimensions of 1 are broadcast or reduced. The steps are %s0 and so on; the last are yielded."""
        loops = [f"d{dim}" for dim in range(len(shape))]
        maps = []
        for tensor in [*inputs, *inits]:
            sizes = zip(loops[::-1], shape[::-1], tensor.shape[::-1], strict=False)
            indices = [loop if size == own else "0" for loop, size, own in sizes][::-1]
            maps.append(f"affine_map<({', '.join(loops)}) -> ({', '.join(indices)})>")
        kinds = [
            '"parallel"' if a == b else '"reduction"' for a, b in zip(shape, inits[0].shape, strict=True)
        ]
        text = (
            f"linalg.generic {{indexing_maps = [{', '.join(maps)}], iterator_types = [{', '.join(kinds)}]}}"
        )
        for word, tensors in (("ins", inputs), ("outs", inits)):
            text += f" {word}({', '.join(t.name for t in tensors)} : {', '.join(t.type for t in tensors)})"
        arguments = ", ".join(f"%x{at}: {tensor.element}" for at, tensor in enumerate([*inputs, *inits]))
        body = "".join(f"%s{at} = {step}\n" for at, step in enumerate(steps))
        last = ", ".join(f"%s{at}" for at in range(len(steps))[-len(inits) :])
        text += (
            f" {{\n^bb0({arguments}):\n{body}linalg.yield {last} : {', '.join(t.element for t in inits)}\n}}"
        )
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name}:{len(inits)} = {text} -> ({', '.join(t.type for t in inits)})")
        return replace(inits[0], name=f"{name}#0")

    def map(self, op, *inputs):
        """An input that is a number is a constant."""
        tensors = [tensor for tensor in inputs if isinstance(tensor, Tensor)]
        steps = [f"arith.constant {number:.6e} : f32" for number in inputs[len(tensors) :]]
        operands = [f"%x{at}" for at in range(len(tensors))] + ["%s0"] * len(steps)
        shape = tensors[0].shape
        return self.generic(
            shape, tensors, [self.empty(shape)], [*steps, f"{op} {', '.join(operands)} : f32"]
        )

    def row_sum(self, x):
        return self.generic(x.shape, [x], [self.fill((*x.shape[:-1], 1), 0.0)], ["arith.addf %x0, %x1 : f32"])

    def row_maximum(self, x):
        steps = [
            f"linalg.index {len(x.shape) - 1} : index",
            "arith.index_cast %s0 : index to i64",
            "arith.cmpf ogt, %x0, %x1 : f32",
            "arith.maximumf %x0, %x1 : f32",
            "arith.select %s2, %s1, %x2 : i64",
        ]
        shape = (*x.shape[:-1], 1)
        return self.generic(x.shape, [x], [self.fill(shape, LEAST), self.fill(shape, 0, "i64")], steps)

    def softmax(self, x):
        powers = self.map("math.exp", self.map("arith.subf", x, self.row_maximum(x)))
        return self.map("arith.divf", powers, self.row_sum(powers))

    def mean(self, x):
        return self.map("arith.divf", self.row_sum(x), x.shape[-1])

    def normalize(self, x):
        scale = self.map("math.rsqrt", self.map("arith.addf", self.mean(self.map("arith.mulf", x, x)), 1e-5))
        return self.map("arith.mulf", self.map("arith.mulf", x, scale), self.argument(x.shape[-1]))

    def concat(self, dim, first, second):
        shape = [*first.shape]
        shape[dim] += second.shape[dim]
        return self.define(
            shape,
            f"tensor.concat dim({dim}) {first.name}, {second.name} : ({first.type}, {second.type}) -> {{}}",
        )

    def product(self, x, y):
        zeros = self.fill((*x.shape[:-1], y.shape[-1]), 0.0)
        name = "batch_matmul" if len(x.shape) == 3 else "matmul"
        operands = f"ins({x.name}, {y.name} : {x.type}, {y.type}) outs({zeros.name} : {{}})"
        return self.define(zeros.shape, f"linalg.{name} {operands} -> {{}}")

    def print(self, result):
        arguments = ", ".join(f"{tensor.name}: {tensor.type}" for tensor in self.arguments)
        print(f"func.func @layer({arguments}) -> {result.type} {{", *self.lines, sep="\n")
        print(f"return {result.name} : {result.type}\n}}")


def softmax(f, spelling="torch", rows=37):
    x = f.argument(1, rows, 100)
    if spelling == "linalg":
        return f.define(
            x.shape,
            f"linalg.softmax dimension(2) ins({x.name} : {{}}) outs({f.empty(x.shape).name} : {{}}) -> {{}}",
        )
    if spelling == "torch":
        return f.softmax(x)

    def tosa(name, shape, *operands, attributes=""):
        names, types = ", ".join(t.name for t in operands), ", ".join(t.type for t in operands)
        return f.define(shape, f"tosa.{name} {names} {attributes} : ({types}) -> {{}}")

    row, last = (1, rows, 1), "{axis = 2 : i32}"
    powers = tosa("exp", x.shape, tosa("sub", x.shape, x, tosa("reduce_max", row, x, attributes=last)))
    inverse = tosa("reciprocal", row, tosa("reduce_sum", row, powers, attributes=last))
    shift = f.define([1], '"tosa.const"() {values = dense<0> : {}} : () -> {}', "i8")
    return tosa("mul", x.shape, powers, inverse, shift)


def layer_norm(f, rows=37):
    x = f.argument(1, rows, 100)
    return f.map("arith.addf", f.normalize(f.map("arith.subf", x, f.mean(x))), f.argument(100))


def rms_norm(f, rows=37):
    return f.normalize(f.argument(1, rows, 100))


def rope(f):
    x = f.argument(3, 37, 32)
    low, high = (
        f.define(
            (3, 37, 16), f"tensor.extract_slice {x.name}[0, 0, {at}] [3, 37, 16] [1, 1, 1] : {x.type} to {{}}"
        )
        for at in (0, 16)
    )
    turned = f.concat(2, f.map("arith.negf", high), low)
    straight = f.map("arith.mulf", x, f.argument(37, 32))
    return f.map("arith.addf", straight, f.map("arith.mulf", turned, f.argument(37, 32)))


def hide(f, scores, mask):
    """A query sees the keys from its own position on, so the first blocks are hidden from the later ones.

    With `empty_rows` it sees the keys before it, so the first sees none.
    """
    size = scores.shape[1:]
    if mask == "boolean":
        steps = [f"arith.constant {LEAST} : f32", "arith.select %x1, %x0, %s0 : f32"]
        return f.generic(
            scores.shape, [scores, f.argument(*size, element="i1")], [f.empty(scores.shape)], steps
        )
    steps = [
        "linalg.index 1 : index",
        "linalg.index 2 : index",
        f"arith.cmpi {'sgt' if mask == 'empty_rows' else 'sle'}, %s0, %s1 : index",
        f"arith.constant {LEAST} : f32",
        "arith.select %s2, %x1, %s3 : f32",
        "arith.addf %x0, %s4 : f32",
    ]
    return f.generic(scores.shape, [scores, f.argument(*size)], [f.empty(scores.shape)], steps)


def attention(f, queries=70, mask="", group=1, cache=0):
    """Four heads of 16, of which each `group` shares its keys and values."""
    heads = 4 // group
    q = f.argument(4, queries, 16)
    k, v = f.argument(heads, queries, 16), f.argument(heads, queries, 16)
    if cache:
        k, v = (f.concat(1, f.argument(heads, cache, 16), new) for new in (k, v))
    keys = k.shape[1]

    def repeat(x):
        empty = f.empty((heads, group, keys, 16))
        x = f.define(
            empty.shape,
            f"linalg.broadcast ins({x.name} : {x.type}) outs({empty.name} : {{}}) dimensions = [1]",
        )
        return f.define(
            (4, keys, 16), f"tensor.collapse_shape {x.name} [[0, 1], [2], [3]] : {x.type} into {{}}"
        )

    k, v = (repeat(k), repeat(v)) if group > 1 else (k, v)
    empty = f.empty((4, 16, keys))
    k = f.define(
        empty.shape,
        f"linalg.transpose ins({k.name} : {k.type}) outs({empty.name} : {{}}) permutation = [0, 2, 1]",
    )
    scores = f.map("arith.mulf", f.product(q, k), 0.25)
    return f.product(f.softmax(hide(f, scores, mask) if mask else scores), v)


def stack(f, layers=4):
    """Equal layers, each with weights of its own."""
    x = f.argument(9, 24)
    for layer in range(layers):
        rows = [[(layer + 3 * row + column) % 7 / 8 - 0.5 for column in range(24)] for row in range(24)]
        weight = f.define((24, 24), f"arith.constant dense<{rows}> : {{}}")
        x = f.normalize(f.map("arith.addf", f.product(x, weight), x))
    return x


def total(f):
    return f.row_sum(f.map("math.absf", f.argument(3, 400003)))


def row_sums(f):
    return f.row_sum(f.map("math.absf", f.argument(1000, 100)))


def main():
    name, *options = sys.argv[1:]
    pairs = (option.split("=") for option in options)
    function = Function()
    function.print(globals()[name](function, **{key: int(v) if v.isdigit() else v for key, v in pairs}))


main()
