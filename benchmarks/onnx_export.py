"""Writes the models as ONNX, for the peers that read it. The numbers are ONNX's protobuf fields."""

import struct

from benchmarks.models import Model
from benchmarks.workloads import argument_shapes, result_shape

FLOAT, INT, INTS = 1, 2, 7
ELEMENTS = {"f32": 1, "u8": 2, "i8": 3, "i64": 7, "bf16": 16, "i4": 22}
IR_VERSION, OPSET = 10, 21
Attribute = int | float | list[int]


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)


def message(*fields: tuple[int, int | str | bytes]) -> bytes:
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [varint(number * 8), varint(value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [varint(number * 8 + 2), varint(len(data)), data]
    return b"".join(parts)


def value_info(name: str, shape: tuple[int, ...], element: str = "f32") -> bytes:
    dimensions = message(*((1, message((1, size))) for size in shape))
    return message((1, name), (2, message((1, message((1, ELEMENTS[element]), (2, dimensions))))))


def attribute(name: str, value: Attribute) -> bytes:
    if isinstance(value, float):
        fixed_width_field = varint(2 * 8 + 5) + struct.pack("<f", value)
        return message((1, name), (20, FLOAT)) + fixed_width_field
    if isinstance(value, int):
        return message((1, name), (3, value), (20, INT))
    return message((1, name), *((8, element) for element in value), (20, INTS))


class Graph:
    def __init__(self) -> None:
        self.nodes: list[bytes] = []
        self.constants: list[tuple[tuple[int, ...], str, bytes]] = []

    def constant(self, shape: tuple[int, ...], element: str, data: bytes) -> str:
        self.constants.append((shape, element, data))
        return f"w{len(self.constants) - 1}"

    def node(self, op: str, *inputs: str, **attributes: Attribute) -> str:
        output = f"v{len(self.nodes)}"
        settings = ((5, attribute(name, value)) for name, value in attributes.items())
        self.nodes.append(message(*((1, name) for name in inputs), (2, output), (4, op), *settings))
        return output

    def encode(self, inputs: list[bytes], output: bytes) -> bytes:
        """The whole file. The inputs and the output come from `value_info`."""
        initializers = (
            message(*((1, size) for size in shape), (2, ELEMENTS[element]), (8, f"w{index}"), (9, data))
            for index, (shape, element, data) in enumerate(self.constants)
        )
        graph = message(
            *((1, node) for node in self.nodes),
            (2, "forward"),
            *((5, initializer) for initializer in initializers),
            *((11, info) for info in inputs),
            (12, output),
        )
        return message((1, IR_VERSION), (7, graph), (8, message((2, OPSET))))


class ModelGraph(Graph):
    def __init__(self, form: str) -> None:
        super().__init__()
        self.form = form

    def linear(self, x: str, weight: str, *addend: str) -> str:
        if self.form == "gemm":
            return self.node("Gemm", x, weight, *addend, transB=1)
        product = self.node("MatMul", x, self.node("Transpose", weight, perm=[1, 0]))
        return self.node("Add", product, *addend) if addend else product

    def forward(self, kind: str) -> str:
        match kind:
            case "lora":
                scaled = self.node("Mul", self.node("MatMul", "x", "a"), "alpha")
                return self.linear("x", "w0", self.node("MatMul", scaled, "b"))
            case "mlp":
                x = "x"
                for layer in range(3):
                    x = self.node("Relu", self.linear(x, f"w{2 * layer}", f"w{2 * layer + 1}"))
                return x
            case "matmul":
                return self.node("MatMul", "x", "w")
            case "scores":
                return self.node("MatMul", "x", self.node("Transpose", "keys", perm=[0, 2, 1]))
        return self.linear("x", "w0")


def to_onnx(model: Model, weights: list[bytes], form: str) -> bytes:
    """`form` is `gemm` or `matmul`: the op that applies a constant weight."""
    graph = ModelGraph(form)
    for shape, data in zip(model.constants(), weights, strict=True):
        graph.constant(shape, "f32", data)
    inputs = [value_info(name, shape) for name, shape in argument_shapes(model).items()]
    return graph.encode(inputs, value_info(graph.forward(model.kind), result_shape(model)))
