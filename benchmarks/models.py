#!/usr/bin/env python3
"""Prints a model as a framework exports it: linalg on tensors, with its weights as resources.

lora       x @ W.T + ((x @ A) * alpha) @ B   W is constant; A, alpha and B are arguments
mlp        relu(x @ W.T + b), three times    each W and b is constant
linear     x @ W.T                           W is constant
matmul     x @ W                             W is an argument
scores     x[h] @ keys[h].T for each head    the keys are an argument
"""

import argparse
import math
import random
from dataclasses import dataclass

KINDS = ("lora", "mlp", "linear", "matmul", "scores")
Size = int | str  # "?" when it is only known at run time.


@dataclass(frozen=True)
class Model:
    kind: str
    rows: Size = 8
    inputs: int = 2048
    outputs: int = 2048
    rank: int = 8
    heads: int = 12

    def arguments(self) -> dict[str, tuple[Size, ...]]:
        """The shape of each argument, in order."""
        x = (self.rows, self.inputs)
        match self.kind:
            case "lora":
                down, up = (self.inputs, self.rank), (self.rank, self.outputs)
                return {"x": x, "a": down, "alpha": (self.rank,), "b": up}
            case "matmul":
                return {"x": x, "w": (self.inputs, self.outputs)}
            case "scores":
                return {"x": (self.heads, *x), "keys": (self.heads, self.outputs, self.inputs)}
        return {"x": x}

    def constants(self) -> list[tuple[int, ...]]:
        """The shape of each constant, in order of use."""
        first, later, bias = (self.outputs, self.inputs), (self.outputs, self.outputs), (self.outputs,)
        if self.kind == "mlp":
            return [first, bias, later, bias, later, bias]
        return [first] if self.kind in ("lora", "linear") else []

    def weights(self) -> list[bytes]:
        """The bytes of each constant, scaled so that activations stay near 1."""
        shapes = enumerate(self.constants())
        return [random_floats(seed, math.prod(shape), shape[-1] ** -0.5) for seed, shape in shapes]


def random_floats(seed: int, count: int, bound: float) -> bytes:
    """Little-endian f32 values of both signs, whose limit is within a factor of two of `bound`."""
    # Drawing millions of floats one by one takes seconds. Draw bytes instead, and remap the one that
    # holds the sign and seven bits of the exponent; each step down in it is a quarter as likely.
    largest = round((math.log2(bound) + 125) / 2)
    remap = bytes(byte & 128 | largest - (8 - (byte & 127).bit_length() - 1) // 2 for byte in range(256))
    data = bytearray(random.Random(seed).randbytes(4 * count))
    data[3::4] = data[3::4].translate(remap)
    return bytes(data)


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[Size, ...]

    @property
    def type(self) -> str:
        return "tensor<" + "".join(f"{size}x" for size in self.shape) + "f32>"


def operands(keyword: str, *tensors: Tensor) -> str:
    return f"{keyword}({', '.join(t.name for t in tensors)} : {', '.join(t.type for t in tensors)})"


class Builder:
    """Collects the ops of the function's body."""

    def __init__(self, model: Model) -> None:
        self.ops: list[str] = []
        self.unused_constants = enumerate(model.constants())

    def add(self, op: str, shape: tuple[Size, ...], before_type: str = "") -> Tensor:
        result = Tensor(f"%v{len(self.ops)}", shape)
        self.ops.append(f"{result.name} = {op}" + (f" {before_type} {result.type}" if before_type else ""))
        return result

    def next_constant(self) -> Tensor:
        index, shape = next(self.unused_constants)
        return self.add(f"arith.constant dense_resource<w{index}>", shape, ":")

    def empty(self, shape: tuple[Size, ...]) -> Tensor:
        return self.add("tensor.empty(%rows)" if "?" in shape else "tensor.empty()", shape, ":")

    def transpose(self, source: Tensor) -> Tensor:
        last = len(source.shape) - 1
        order = [*range(last - 1), last, last - 1]
        init = self.empty(tuple(source.shape[dimension] for dimension in order))
        op = f"linalg.transpose {operands('ins', source)} {operands('outs', init)} permutation = {order}"
        return self.add(op, init.shape)

    def product(self, left: Tensor, right: Tensor) -> Tensor:
        shape = (*left.shape[:-1], right.shape[-1])
        zeros = self.add(f"linalg.fill ins(%zero : f32) {operands('outs', self.empty(shape))}", shape, "->")
        op = "linalg.matmul" if len(shape) == 2 else "linalg.batch_matmul"
        return self.add(f"{op} {operands('ins', left, right)} {operands('outs', zeros)}", shape, "->")

    def linear(self, x: Tensor) -> Tensor:
        return self.product(x, self.transpose(self.next_constant()))

    def elementwise(self, body: list[str], *inputs: Tensor) -> Tensor:
        """`body` computes `%r` from `%in0`, `%in1`...; an input of rank one is repeated for each row."""
        init = self.empty(inputs[0].shape)
        indices = ["i, j" if len(tensor.shape) == 2 else "j" for tensor in (*inputs, init)]
        maps = ", ".join(f"affine_map<(i, j) -> ({index})>" for index in indices)
        scalars = [f"%in{index}: f32" for index in range(len(inputs))] + ["%unused: f32"]
        lines = [
            f'linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel"]}} '
            f"{operands('ins', *inputs)} {operands('outs', init)} {{",
            f"^bb0({', '.join(scalars)}):",
            *(f"  {line}" for line in [*body, "linalg.yield %r : f32"]),
            "}",
        ]
        return self.add("\n  ".join(lines), init.shape, "->")

    def binary(self, op: str, left: Tensor, right: Tensor) -> Tensor:
        return self.elementwise([f"%r = arith.{op} %in0, %in1 : f32"], left, right)

    def relu(self, x: Tensor) -> Tensor:
        body = ["%p = arith.cmpf ugt, %in0, %zero : f32", "%r = arith.select %p, %in0, %zero : f32"]
        return self.elementwise(body, x)

    def forward(self, kind: str, x: Tensor, *others: Tensor) -> Tensor:
        match kind:
            case "lora":
                a, alpha, b = others
                scaled = self.binary("mulf", self.product(x, a), alpha)
                return self.binary("addf", self.linear(x), self.product(scaled, b))
            case "mlp":
                for _ in range(3):
                    x = self.relu(self.binary("addf", self.linear(x), self.next_constant()))
                return x
            case "matmul":
                return self.product(x, others[0])
            case "scores":
                return self.product(x, self.transpose(others[0]))
        return self.linear(x)


def to_mlir(model: Model, destination: bool, c_interface: bool = False) -> str:
    """The module of `@forward`. The form with a destination always has a C interface."""
    arguments = [Tensor(f"%{name}", shape) for name, shape in model.arguments().items()]
    builder = Builder(model)
    result = builder.forward(model.kind, *arguments)
    parameters = [f"{tensor.name}: {tensor.type}" for tensor in arguments]

    body = ["%zero = arith.constant 0.0 : f32"]
    if model.rows == "?":
        x = arguments[0]
        axis = x.shape.index("?")
        body += [f"%c{axis} = arith.constant {axis} : index", f"%rows = tensor.dim %x, %c{axis} : {x.type}"]
    body += builder.ops
    if destination:
        buffer = result.type.replace("tensor", "memref")
        parameters.append(f"%out: {buffer}")
        store = f"bufferization.materialize_in_destination {result.name} in restrict writable %out"
        body += [f"{store} : ({result.type}, {buffer}) -> ()", "return"]
    else:
        body.append(f"return {result.name} : {result.type}")

    header = f"func.func @forward({', '.join(parameters)})" + ("" if destination else f" -> {result.type}")
    if destination or c_interface:
        header += " attributes {llvm.emit_c_interface}"
    lines = [header + " {", *(f"  {op}" for op in body), "}"]
    # A blob starts with its alignment, 64, as four little-endian bytes.
    blobs = [f'  w{index}: "0x40000000{data.hex().upper()}"' for index, data in enumerate(model.weights())]
    if blobs:
        lines += ["{-# dialect_resources: { builtin: {", ",\n".join(blobs), "} } #-}"]
    return "\n".join(lines)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a positive integer, not '{text}'")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument(
        "--rows",
        type=lambda text: text if text == "?" else positive(text),
        default=Model.rows,
        help="rows of x, or ? for a dynamic batch",
    )
    for size in ("inputs", "outputs", "rank", "heads"):
        parser.add_argument(f"--{size}", type=positive, default=getattr(Model, size))
    parser.add_argument("--destination", action="store_true", help="store the result in a memref argument")
    options = vars(parser.parse_args())
    destination = options.pop("destination")
    print(to_mlir(Model(**options), destination))


if __name__ == "__main__":
    main()
