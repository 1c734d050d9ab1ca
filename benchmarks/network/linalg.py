"""Writes a function of linalg and tensor ops. It has at most one size that is unknown, `%tokens`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from benchmarks.models import Size

Shape = tuple[Size, ...]
Indices = Iterable[int | None]
"""For each dimension of an operand, the loop that runs along it, or None for index 0."""


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: Shape
    element: str

    @property
    def type(self) -> str:
        return tensor_type(self.shape, self.element)

    @property
    def rank(self) -> int:
        return len(self.shape)

    def size(self, axis: int) -> int:
        """Of a dimension that is known."""
        return int(self.shape[axis])


def tensor_type(shape: Shape, element: str) -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def typed(*tensors: Tensor) -> str:
    return f"{', '.join(t.name for t in tensors)} : {', '.join(t.type for t in tensors)}"


def sizes(shape: Shape) -> str:
    return f"[{', '.join(map(str, shape)).replace('?', '%tokens')}]"


def affine_map(loops: int, indices: Indices) -> str:
    results = ", ".join("0" if loop is None else f"d{loop}" for loop in indices)
    return f"affine_map<({', '.join(f'd{loop}' for loop in range(loops))}) -> ({results})>"


class Function:
    """Equal ops are written once, as after an exporter's CSE."""

    def __init__(self) -> None:
        self.arguments: list[Tensor] = []
        self.lines: list[str] = []
        self.names: dict[str, str] = {}
        self.blobs: list[bytes] = []

    def value(self, op: str, results: int = 1) -> str:
        """The name of the op's first result."""
        if op not in self.names:
            name = f"%v{len(self.lines)}"
            self.lines.append(f"{name}:{results} = {op}" if results > 1 else f"{name} = {op}")
            self.names[op] = f"{name}#0" if results > 1 else name
        return self.names[op]

    def tensor(self, op: str, shape: Shape, element: str) -> Tensor:
        """`op` lacks only the type of its result."""
        return Tensor(self.value(f"{op} {tensor_type(shape, element)}"), shape, element)

    def scalar(self, value: float | str, element: str) -> str:
        literal = f"{value:.9e}" if isinstance(value, float) else value
        return self.value(f"arith.constant {literal} : {element}")

    def argument(self, name: str, shape: Shape, element: str) -> Tensor:
        x = Tensor(f"%{name}", shape, element)
        if "?" in shape and not self.arguments:
            self.lines.append(
                f"%tokens = tensor.dim {x.name}, {self.scalar(shape.index('?'), 'index')} : {x.type}"
            )
        self.arguments.append(x)
        return x

    def constant(self, shape: Shape, element: str, data: bytes) -> Tensor:
        self.blobs.append(data)
        return self.tensor(f"arith.constant dense_resource<w{len(self.blobs) - 1}> :", shape, element)

    def empty(self, shape: Shape, element: str) -> Tensor:
        return self.tensor(f"tensor.empty({', '.join(['%tokens'] * shape.count('?'))}) :", shape, element)

    def named(self, op: str, inputs: str, init: Tensor) -> Tensor:
        return self.tensor(f"linalg.{op} ins({inputs}) outs({typed(init)}) ->", init.shape, init.element)

    def filled(self, shape: Shape, element: str, value: float | str) -> Tensor:
        return self.named("fill", f"{self.scalar(value, element)} : {element}", self.empty(shape, element))

    def generic(
        self,
        body: str,
        inputs: Sequence[Tensor],
        inits: Sequence[Tensor],
        indices: Sequence[Indices],
        sums: bool = False,
    ) -> Tensor:
        """`body` has ops between semicolons, which read `%in0`, `%in1`... and define `%r0`, `%r1`...

        `T` stands for the first input's element type. With `sums`, the last loop is a reduction.
        """
        loops = (inputs if sums else inits)[0].rank
        maps = ", ".join(affine_map(loops, own) for own in indices)
        kinds = ", ".join(
            '"reduction"' if sums and loop == loops - 1 else '"parallel"' for loop in range(loops)
        )
        elements = ", ".join(f"%in{index}: {t.element}" for index, t in enumerate([*inputs, *inits]))
        results = ", ".join(f"%r{index}" for index in range(len(inits))) if body else "%in0"
        ops = [op.strip().replace(": T", f": {inputs[0].element}") for op in body.split(";") if op]
        lines = [
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} "
            f"ins({typed(*inputs)}) outs({typed(*inits)}) {{",
            f"^bb0({elements}):",
            *(f"  {op}" for op in ops),
            f"  linalg.yield {results} : {', '.join(t.element for t in inits)}",
            f"}} -> ({', '.join(t.type for t in inits)})",
        ]
        return Tensor(self.value("\n  ".join(lines), len(inits)), inits[0].shape, inits[0].element)

    def pointwise(self, body: str, x: Tensor, *others: Tensor, element: str | None = None) -> Tensor:
        """The others are broadcast to `x`, by NumPy's rules."""
        init = self.empty(x.shape, element or x.element)
        indices = [
            [loop if size == x.shape[loop] else None for loop, size in enumerate(t.shape, x.rank - t.rank)]
            for t in (x, *others, init)
        ]
        return self.generic(body, [x, *others], [init], indices)

    def binary(self, op: str, x: Tensor, y: Tensor | float) -> Tensor:
        if isinstance(y, Tensor):
            return self.pointwise(f"%r0 = arith.{op} %in0, %in1 : T", x, y)
        return self.pointwise(f"%r0 = arith.{op} %in0, {self.scalar(float(y), x.element)} : T", x)

    def cast(self, x: Tensor, element: str) -> Tensor:
        if x.element == element:
            return x
        op = "extf" if element == "f32" else "truncf"
        return self.pointwise(f"%r0 = arith.{op} %in0 : T to {element}", x, element=element)

    def broadcast(self, x: Tensor, shape: Shape, indices: Indices) -> Tensor:
        return self.generic("", [x], [self.empty(shape, x.element)], [indices, range(len(shape))])

    def row_sums(self, x: Tensor) -> Tensor:
        init = self.filled((*x.shape[:-1], 1), x.element, 0.0)
        indices: list[Indices] = [range(x.rank), [*range(x.rank - 1), None]]
        return self.generic("%r0 = arith.addf %in0, %in1 : T", [x], [init], indices, sums=True)

    def transpose(self, x: Tensor, order: Sequence[int]) -> Tensor:
        init = self.empty(tuple(x.shape[axis] for axis in order), x.element)
        op = f"linalg.transpose ins({typed(x)}) outs({typed(init)}) permutation = {list(order)}"
        return Tensor(self.value(op), init.shape, x.element)

    def reshape(self, x: Tensor, shape: Shape, axis: int) -> Tensor:
        """Splits the dimension `axis` into several, or merges several into it."""
        few, many = sorted((x.rank, len(shape)))
        end = axis + many - few + 1
        groups = [*([i] for i in range(axis)), list(range(axis, end)), *([i] for i in range(end, many))]
        if x.rank == many:
            return self.tensor(f"tensor.collapse_shape {x.name} {groups} : {x.type} into", shape, x.element)
        op = f"tensor.expand_shape {x.name} {groups} output_shape {sizes(shape)} : {x.type} into"
        return self.tensor(op, shape, x.element)

    def slice(self, x: Tensor, offsets: list[int], shape: Shape) -> Tensor:
        op = f"tensor.extract_slice {x.name}{offsets} {sizes(shape)} {[1] * x.rank} : {x.type} to"
        return self.tensor(op, shape, x.element)

    def pad_image(self, x: Tensor, margin: int, value: float | str) -> Tensor:
        if not margin:
            return x
        edges, fill = [0, 0, margin, margin], self.scalar(value, x.element)
        op = (
            f"tensor.pad {x.name} low{edges} high{edges} {{\n"
            "  ^bb0(%image: index, %channel: index, %row: index, %column: index):\n"
            f"    tensor.yield {fill} : {x.element}\n  }} : {x.type} to"
        )
        return self.tensor(op, (*x.shape[:2], x.size(2) + 2 * margin, x.size(3) + 2 * margin), x.element)

    def module(self, result: Tensor, destination: bool) -> Iterator[str]:
        """The lines of `@forward` and its weights. With `destination`, it writes a last, memref argument."""
        parameters = ", ".join(f"{x.name}: {x.type}" for x in self.arguments)
        buffer = result.type.replace("tensor", "memref")
        if destination:
            yield f"func.func @forward({parameters}, %out: {buffer}) attributes {{llvm.emit_c_interface}} {{"
            store = f"bufferization.materialize_in_destination {result.name} in restrict writable %out"
            ending = [f"{store} : ({result.type}, {buffer}) -> ()", "return"]
        else:
            yield f"func.func @forward({parameters}) -> {result.type} {{"
            ending = [f"return {typed(result)}"]
        yield from (f"  {line}" for line in self.lines + ending)
        yield "}"
        if self.blobs:
            yield "{-# dialect_resources: { builtin: {"
            for index, data in enumerate(self.blobs):
                # A blob starts with its alignment, 64, as four little-endian bytes.
                yield f'  w{index}: "0x40000000{data.hex()}"' + "," * (index + 1 < len(self.blobs))
            yield "} } #-}"
