"""PyTorch's ops, each written twice: in linalg as torch-mlir lowers it, and in the ONNX that peers fuse."""

import math
import random
from array import array
from collections.abc import Callable, Iterable

from benchmarks import onnx_export
from benchmarks.models import Size, random_floats
from benchmarks.network.linalg import Function, Indices, Shape, Tensor, typed

MINUS_INFINITY = "0xFF800000"
MOST_TOKENS = 512  # The length of the tables of a model whose number of tokens is unknown.


class Network:
    """With `types` of `bf16`, the linalg computes in bf16. The ONNX leaves that to a peer's settings."""

    def __init__(self, types: str) -> None:
        self.types = types
        self.element = "bf16" if types == "bf16" else "f32"
        self.linalg = Function()
        self.onnx = onnx_export.Graph()
        self.onnx_names: dict[Tensor, str] = {}
        self.index_limits: dict[Tensor, int] = {}
        self.random = random.Random(0)

    def node(self, op: str, *inputs: Tensor | str, **attributes: onnx_export.Attribute) -> str:
        """An ONNX node that has no counterpart in linalg."""
        names = (self.onnx_names[x] if isinstance(x, Tensor) else x for x in inputs)
        return self.onnx.node(op, *names, **attributes)

    def export(
        self, y: Tensor, op: str, *inputs: Tensor | str, **attributes: onnx_export.Attribute
    ) -> Tensor:
        """Adds the ONNX node that computes `y`."""
        self.onnx_names[y] = self.node(op, *inputs, **attributes)
        return y

    def cast(self, x: Tensor, element: str) -> Tensor:
        y = self.linalg.cast(x, element)
        self.onnx_names[y] = self.onnx_names[x]
        return y

    def argument(self, name: str, *shape: Size) -> Tensor:
        x = self.linalg.argument(name, shape, "f32")
        self.onnx_names[x] = name
        return self.cast(x, self.element)

    def indices(self, name: str, *shape: Size, below: int) -> Tensor:
        x = self.linalg.argument(name, shape, "i64")
        self.onnx_names[x], self.index_limits[x] = name, below
        return x

    def constant(self, shape: tuple[int, ...], floats: bytes) -> Tensor:
        data = array("H", floats)[1::2].tobytes() if self.element == "bf16" else floats
        x = self.linalg.constant(shape, self.element, data)
        self.onnx_names[x] = self.onnx.constant(shape, self.element, data)
        return self.export(x, "Cast", x, to=onnx_export.ELEMENTS["f32"]) if self.element == "bf16" else x

    def weight(self, *shape: int) -> Tensor:
        """Random, and scaled so that activations stay near 1."""
        bound = (2 / math.prod(shape[1:])) ** 0.5
        return self.constant(shape, random_floats(self.random.getrandbits(32), math.prod(shape), bound))

    def uniform(self, count: int, low: float, high: float) -> bytes:
        return array("f", (self.random.uniform(low, high) for _ in range(count))).tobytes()

    def gain(self, count: int) -> Tensor:
        return self.constant((count,), self.uniform(count, 0.5, 1.5))

    def bias(self, count: int) -> Tensor:
        return self.constant((count,), self.uniform(count, -0.1, 0.1))

    def table(self, rows: Size, columns: Size, element: Callable[[int, int], float]) -> Tensor:
        height, width = (MOST_TOKENS if size == "?" else int(size) for size in (rows, columns))
        floats = array("f", (element(row, column) for row in range(height) for column in range(width)))
        whole = self.constant((height, width), floats.tobytes())
        if whole.shape == (rows, columns):
            return whole
        fits = self.linalg.value(
            f"arith.cmpi ule, %tokens, {self.linalg.scalar(MOST_TOKENS, 'index')} : index"
        )
        self.linalg.lines.append(f'cf.assert {fits}, "the model takes at most {MOST_TOKENS} tokens"')
        return self.slice(whole, [0, 0], (rows, columns))

    def integers(self, values: Iterable[Size]) -> str:
        """For ONNX, whose graph is only saved if all sizes are known."""
        known = array("q", (-1 if value == "?" else int(value) for value in values))
        return self.onnx.constant((len(known),), "i64", known.tobytes())

    def number(self, value: float) -> str:
        return self.onnx.constant((), "f32", array("f", [value]).tobytes())

    def add(self, x: Tensor, y: Tensor) -> Tensor:
        return self.export(self.linalg.binary("addf", x, y), "Add", x, y)

    def multiply(self, x: Tensor, y: Tensor | float) -> Tensor:
        factor = y if isinstance(y, Tensor) else self.number(y)
        return self.export(self.linalg.binary("mulf", x, y), "Mul", x, factor)

    def negate(self, x: Tensor) -> Tensor:
        return self.export(self.linalg.pointwise("%r0 = arith.negf %in0 : T", x), "Neg", x)

    def clamp(self, x: Tensor, keeps: str, limit: float) -> Tensor:
        bound = self.linalg.scalar(limit, x.element)
        body = f"%keep = arith.cmpf {keeps}, %in0, {bound} : T; %r0 = arith.select %keep, %in0, {bound} : T"
        return self.linalg.pointwise(body, x)

    def relu(self, x: Tensor) -> Tensor:
        return self.export(self.clamp(x, "ugt", 0.0), "Relu", x)

    def relu6(self, x: Tensor) -> Tensor:
        y = self.clamp(self.clamp(x, "ugt", 0.0), "olt", 6.0)
        return self.export(y, "Clip", x, self.number(0), self.number(6))

    def gelu(self, x: Tensor) -> Tensor:
        half, one, root = (self.linalg.scalar(value, x.element) for value in (0.5, 1.0, 2**0.5))
        body = f"""%z = arith.divf %in0, {root} : T; %erf = math.erf %z : T;
            %sum = arith.addf %erf, {one} : T; %share = arith.mulf %sum, {half} : T;
            %r0 = arith.mulf %in0, %share : T"""
        return self.export(self.linalg.pointwise(body, x), "Gelu", x)

    def sigmoid(self, x: Tensor) -> Tensor:
        one = self.linalg.scalar(1.0, x.element)
        body = f"""%minus = arith.negf %in0 : T; %exp = math.exp %minus : T;
            %sum = arith.addf %exp, {one} : T; %r0 = arith.divf {one}, %sum : T"""
        return self.export(self.linalg.pointwise(body, x), "Sigmoid", x)

    def softmax(self, x: Tensor) -> Tensor:
        ir, rows = self.linalg, x.shape[:-1]
        wide = ir.cast(x, "f32")
        # PyTorch's max also finds the position, which nothing reads.
        body = f"""%column = linalg.index {len(rows)} : index;
            %here = arith.index_cast %column : index to i64;
            %r0 = arith.maximumf %in0, %in1 : T; %above = arith.cmpf ogt, %in0, %in1 : T;
            %r1 = arith.select %above, %here, %in2 : i64"""
        inits = [ir.filled(rows, "f32", MINUS_INFINITY), ir.filled(rows, "i64", 0)]
        largest = ir.generic(body, [wide], inits, [range(t.rank) for t in (x, *inits)], sums=True)
        shifted = ir.binary("subf", wide, ir.reshape(largest, (*rows, 1), len(rows) - 1))
        powers = ir.pointwise("%r0 = math.exp %in0 : T", shifted)
        return self.export(ir.cast(ir.binary("divf", powers, ir.row_sums(powers)), x.element), "Softmax", x)

    def row_means(self, x: Tensor) -> Tensor:
        return self.linalg.binary("divf", self.linalg.row_sums(x), x.size(-1))

    def inverse_deviation(self, squares: Tensor, epsilon: float) -> Tensor:
        variance = self.linalg.binary("addf", self.row_means(squares), epsilon)
        return self.linalg.pointwise("%r0 = math.rsqrt %in0 : T", variance)

    def layer_norm(self, x: Tensor, epsilon: float = 1e-12) -> Tensor:
        ir, gain, bias = self.linalg, self.gain(x.size(-1)), self.bias(x.size(-1))
        wide = ir.cast(x, "f32")
        by_row: Indices = [*range(x.rank - 1), None]
        centered = ir.binary("subf", wide, ir.broadcast(self.row_means(wide), x.shape, by_row))
        factor = self.inverse_deviation(ir.binary("mulf", centered, centered), epsilon)
        normal = ir.cast(ir.binary("mulf", centered, ir.broadcast(factor, x.shape, by_row)), x.element)
        y = ir.binary("addf", ir.binary("mulf", normal, gain), bias)
        return self.export(y, "LayerNormalization", x, gain, bias, epsilon=epsilon)

    def rms_norm(self, x: Tensor, epsilon: float = 1e-5) -> Tensor:
        ir = self.linalg
        wide = ir.cast(x, "f32")
        squares = ir.pointwise(f"%r0 = math.fpowi %in0, {ir.scalar(2, 'i64')} : T, i64", wide)
        y = ir.cast(ir.binary("mulf", wide, self.inverse_deviation(squares, epsilon)), x.element)
        mean = self.node("ReduceMean", self.node("Pow", x, self.number(2)), self.integers([-1]))
        deviation = self.node("Sqrt", self.node("Add", mean, self.number(epsilon)))
        return self.multiply(self.export(y, "Div", x, deviation), self.gain(x.size(-1)))

    def batch_norm(self, x: Tensor, epsilon: float = 1e-5) -> Tensor:
        gain, bias, mean, variance = (
            make(x.size(1)) for make in (self.gain, self.bias, self.bias, self.gain)
        )
        body = f"""%padded = arith.addf %in4, {self.linalg.scalar(epsilon, "f32")} : T;
            %factor = math.rsqrt %padded : T; %centered = arith.subf %in0, %in3 : T;
            %normal = arith.mulf %centered, %factor : T; %scaled = arith.mulf %normal, %in1 : T;
            %r0 = arith.addf %scaled, %in2 : T"""
        inputs = [x, gain, bias, mean, variance]
        y = self.linalg.generic(body, inputs, [x], [range(4), [1], [1], [1], [1], range(4)])
        return self.export(y, "BatchNormalization", *inputs, epsilon=epsilon)

    def transpose(self, x: Tensor, *order: int) -> Tensor:
        return self.export(self.linalg.transpose(x, order), "Transpose", x, perm=list(order))

    def reshape(self, x: Tensor, shape: Shape, axis: int) -> Tensor:
        return self.export(self.linalg.reshape(x, shape, axis), "Reshape", x, self.integers(shape))

    def slice(self, x: Tensor, offsets: list[int], shape: Shape) -> Tensor:
        ends = [
            size if size == "?" else offset + int(size) for offset, size in zip(offsets, shape, strict=True)
        ]
        axes = [axis for axis in range(x.rank) if shape[axis] != x.shape[axis]]
        bounds = (self.integers(values[axis] for axis in axes) for values in (offsets, ends, range(x.rank)))
        return self.export(self.linalg.slice(x, offsets, shape), "Slice", x, *bounds)

    def concat(self, x: Tensor, y: Tensor, axis: int) -> Tensor:
        shape = (*x.shape[:axis], x.size(axis) + y.size(axis), *x.shape[axis + 1 :])
        op = f"tensor.concat dim({axis}) {x.name}, {y.name} : ({x.type}, {y.type}) ->"
        return self.export(self.linalg.tensor(op, shape, x.element), "Concat", x, y, axis=axis)

    def repeat_heads(self, x: Tensor, times: int) -> Tensor:
        batch, heads, *rest = x.shape
        shape = (batch, heads, times, *rest)
        spread = self.node("Unsqueeze", x, self.integers([2]))
        y = self.export(self.linalg.broadcast(x, shape, [0, 1, 3, 4]), "Expand", spread, self.integers(shape))
        return self.reshape(y, (batch, x.size(1) * times, *rest), axis=1)

    def look_up(self, table: Tensor, ids: Tensor) -> Tensor:
        ir = self.linalg
        body = f"""%row = arith.index_cast %in0 : i64 to index; %column = linalg.index 2 : index;
            %below = arith.cmpi slt, %row, {ir.scalar(table.size(0), "index")} : index;
            cf.assert %below, "the index is too large";
            %natural = arith.cmpi sge, %in0, {ir.scalar(0, "i64")} : i64;
            cf.assert %natural, "the index is negative";
            %r0 = tensor.extract {table.name}[%row, %column] : {table.type}"""
        y = ir.generic(
            body, [ids], [ir.empty((*ids.shape, table.size(1)), table.element)], [range(2), range(3)]
        )
        return self.export(y, "Gather", table, ids)

    def product(self, x: Tensor, y: Tensor) -> Tensor:
        """In linalg alone. Floats are summed in f32, and i8 in i32."""
        ir, shape = self.linalg, (*x.shape[:-1], y.shape[-1])
        op = "matmul" if x.rank == 2 else "batch_matmul"
        if x.element != "i8":
            return ir.cast(ir.named(op, typed(x, y), ir.filled(shape, "f32", 0.0)), x.element)
        zero = ir.scalar(0, "i32")
        inputs = f"{x.name}, {y.name}, {zero}, {zero} : {x.type}, {y.type}, i32, i32"
        return ir.named(f"quantized_{op}", inputs, ir.filled(shape, "i32", 0))

    def apply_weight(self, x: Tensor, weight: Tensor) -> Tensor:
        """`x @ weight.T` in linalg alone, with a copy of the weight for each item of a batch."""
        right = self.linalg.transpose(weight, [1, 0])
        if x.rank == 3:
            right = self.linalg.broadcast(right, (x.shape[0], *right.shape), [1, 2])
        return self.product(x, right)

    def linear(self, x: Tensor, outputs: int) -> Tensor:
        weight = self.weight(outputs, x.size(-1))
        return self.export(
            self.apply_weight(x, weight), "MatMul", x, self.node("Transpose", weight, perm=[1, 0])
        )

    def matmul_by_head(self, x: Tensor, y: Tensor) -> Tensor:
        left, right = (self.linalg.reshape(t, (t.size(0) * t.size(1), *t.shape[2:]), axis=0) for t in (x, y))
        result = self.linalg.reshape(self.product(left, right), (*x.shape[:3], y.shape[3]), axis=0)
        return self.export(result, "MatMul", x, y)

    def slide(
        self, op: str, x: Tensor, window: Tensor, channels: int, stride: int, start: float | str
    ) -> Tensor:
        """A convolution or pooling in linalg alone, which has no padding of its own."""
        sides = ((x.size(axis) - window.size(axis)) // stride + 1 for axis in (-2, -1))
        init = self.linalg.filled((x.shape[0], channels, *sides), "f32", start)
        steps = f"{{dilations = dense<1> : vector<2xi64>, strides = dense<{stride}> : vector<2xi64>}}"
        return self.linalg.named(f"{op} {steps}", typed(x, window), init)

    def convolve(self, x: Tensor, channels: int, size: int, stride: int, depthwise: bool) -> Tensor:
        weight = window = self.weight(channels, 1 if depthwise else x.size(1), size, size)
        if depthwise:
            window = self.linalg.reshape(weight, (channels, size, size), axis=0)
        op = "depthwise_conv_2d_nchw_chw" if depthwise else "conv_2d_nchw_fchw"
        y = self.slide(op, self.linalg.pad_image(x, size // 2, 0.0), window, channels, stride, 0.0)
        groups = channels if depthwise else 1
        return self.export(y, "Conv", x, weight, group=groups, strides=[stride] * 2, pads=[size // 2] * 4)

    def max_pool(self, x: Tensor, size: int, stride: int) -> Tensor:
        padded, window = (
            self.linalg.pad_image(x, size // 2, MINUS_INFINITY),
            self.linalg.empty((size, size), "f32"),
        )
        y = self.slide("pooling_nchw_max", padded, window, x.size(1), stride, MINUS_INFINITY)
        return self.export(
            y, "MaxPool", x, kernel_shape=[size] * 2, strides=[stride] * 2, pads=[size // 2] * 4
        )

    def average_image(self, x: Tensor) -> Tensor:
        sums = self.slide("pooling_nchw_sum", x, self.linalg.empty(x.shape[2:], "f32"), x.size(1), 1, 0.0)
        y = self.export(self.linalg.binary("divf", sums, x.size(2) * x.size(3)), "GlobalAveragePool", x)
        return self.reshape(y, x.shape[:2], axis=1)

    def to_onnx(self, result: Tensor) -> bytes:
        inputs, (output,) = (
            [onnx_export.value_info(self.onnx_names[x], tuple(map(int, x.shape)), x.element) for x in tensors]
            for tensors in (self.linalg.arguments, [result])
        )
        return self.onnx.encode(inputs, output)
