"""Tensor values for the layout programs: sources, packs and unpacks."""

import math
import random
import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ir import Program

# How a resource stores each element type.
FORMATS = {"i8": "b", "i16": "h", "i32": "i", "i64": "q", "f16": "e", "f32": "f", "f64": "d"}


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[int, ...]
    element: str
    # The dimensions whose size the type hides.
    dynamic: frozenset[int] = frozenset()

    @property
    def type(self) -> str:
        sizes = ["?" if dim in self.dynamic else str(size) for dim, size in enumerate(self.shape)]
        return f"tensor<{'x'.join([*sizes, self.element])}>"


@dataclass(frozen=True)
class Blocking:
    outer: tuple[int, ...]
    inner: tuple[int, ...]
    tiles: tuple[int, ...]

    def __str__(self) -> str:
        order = f"outer_dims_perm = {list(self.outer)} " if list(self.outer) != sorted(self.outer) else ""
        return f"{order}inner_dims_pos = {list(self.inner)} inner_tiles = {list(self.tiles)}"

    def tile(self, dim: int) -> int:
        return self.tiles[self.inner.index(dim)] if dim in self.inner else 1


def affine_map(loops: Sequence[str], results: Sequence[str]) -> str:
    return f"affine_map<({', '.join(loops)}) -> ({', '.join(results)})>"


class TensorBuilder:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.lines: list[str] = []
        self.blobs: list[tuple[str, str]] = []
        self.observed: set[str] = set()
        # For a type, a function that returns its argument.
        self.hiders: dict[str, str] = {}
        # For a size, a `tensor.dim` that gives it.
        self.dims: dict[int, str] = {}

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def shuffled(self, items: Sequence[str]) -> list[str]:
        return self.rng.sample(items, len(items)) if self.chance(0.6) else list(items)

    def emit(self, text: str) -> str:
        name = f"%t{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def define(self, like: Tensor, text: str) -> Tensor:
        return replace(like, name=self.emit(text))

    def number(self, element: str) -> float:
        if element == "i1":
            return self.rng.randint(0, 1)
        if element.startswith("i"):
            return self.rng.randint(-7, 7)
        # Thirds make a sum depend on its order, and -0.0 makes it depend on its padding.
        return self.rng.choice([-0.0, self.rng.randint(-9, 9) / 3, self.rng.randint(-9, 9) / 3])

    def hide(self, name: str, type: str) -> str:
        """The same value, known only at run time."""
        callee = self.hiders.setdefault(type, f"@hide{len(self.hiders)}")
        return self.emit(f"func.call {callee}({name}) : ({type}) -> {type}")

    def scalar(self, element: str) -> str:
        value = self.rng.choice([self.number(element), 0 if element.startswith("i") else 0.0])
        name = self.emit(f"arith.constant {value} : {element}")
        return self.hide(name, element) if self.chance(0.1) else name

    def literal(self, shape: Sequence[int], element: str) -> str:
        if not shape:
            return str(self.number(element))
        return f"[{', '.join(self.literal(shape[1:], element) for _ in range(shape[0]))}]"

    def constant(self, like: Tensor) -> Tensor:
        static = replace(like, dynamic=frozenset())
        if like.element in FORMATS and self.chance(0.25):
            numbers = [self.number(like.element) for _ in range(math.prod(like.shape))]
            data = struct.pack(f"<I{len(numbers)}{FORMATS[like.element]}", 8, *numbers)
            self.blobs.append((f"blob{self.rng.getrandbits(64)}_", f'"0x{data.hex()}"'))
            value = f"dense_resource<{self.blobs[-1][0]}>"
        else:
            value = f"dense<{self.literal(() if self.chance(0.15) else like.shape, like.element)}>"
        return self.cast(self.define(static, f"arith.constant {value} : {static.type}"), like)

    def cast(self, tensor: Tensor, like: Tensor) -> Tensor:
        if tensor.type == like.type:
            return tensor
        return self.define(like, f"tensor.cast {tensor.name} : {tensor.type} to {like.type}")

    def size(self, size: int) -> str:
        return self.dims.get(size) or self.hide(self.emit(f"arith.constant {size} : index"), "index")

    def measure(self, tensor: Tensor, dim: int) -> None:
        size = tensor.shape[dim]
        pins = f"{{pin_to_constants = {[self.rng.choice([size, size + 1]), self.rng.randint(1, 6)]}}}"
        position = self.emit(f"arith.constant {dim} : index")
        self.dims[size] = self.emit(
            f"tensor.dim {pins if self.chance(0.3) else ''} {tensor.name}, {position} : {tensor.type}"
        )

    def empty(self, like: Tensor) -> Tensor:
        sizes = [self.size(like.shape[dim]) for dim in sorted(like.dynamic)]
        return self.define(like, f"tensor.empty({', '.join(sizes)}) : {like.type}")

    def fill(self, like: Tensor) -> Tensor:
        scalar, empty = self.scalar(like.element), self.empty(like)
        return self.define(
            like,
            f"linalg.fill ins({scalar} : {like.element}) outs({empty.name} : {like.type}) -> {like.type}",
        )

    def source(self, like: Tensor, fills: float = 0.1) -> Tensor:
        if self.chance(fills):
            return self.fill(like)
        constant = self.constant(like)
        # MLIR's folders make invalid IR of a dead branch whose pinned size contradicts a constant's.
        if not like.dynamic and self.chance(0.3):
            return constant
        hidden = replace(like, name=self.hide(constant.name, like.type))
        for dim in sorted(like.dynamic):
            self.measure(hidden, dim)
        return hidden

    def pack(self, source: Tensor, blocking: Blocking) -> Tensor:
        counts = [math.ceil(source.shape[dim] / blocking.tile(dim)) for dim in blocking.outer]
        dynamic = frozenset(at for at, dim in enumerate(blocking.outer) if dim in source.dynamic)
        destination = self.empty(Tensor("", (*counts, *blocking.tiles), source.element, dynamic))
        pads = any(source.shape[dim] % blocking.tile(dim) for dim in blocking.inner) or self.chance(0.2)
        padding = f"padding_value({self.scalar(source.element)} : {source.element}) " if pads else ""
        types = f"{source.type} -> {destination.type}"
        return self.define(
            destination, f"linalg.pack {source.name} {padding}{blocking} into {destination.name} : {types}"
        )

    def unpack(self, source: Tensor, blocking: Blocking, like: Tensor) -> Tensor:
        destination = self.empty(like)
        types = f"{source.type} -> {like.type}"
        return self.define(like, f"linalg.unpack {source.name} {blocking} into {destination.name} : {types}")

    def generic(
        self, maps: Sequence[str], kinds: Sequence[str], operands: Sequence[Tensor], body: str
    ) -> Tensor:
        """The last operand is the init. `body` computes %out from %in0, %in1 and so on."""
        *inputs, init = operands
        arguments = ", ".join(f"%in{at}: {operand.element}" for at, operand in enumerate(operands))
        ins = f"ins({', '.join(t.name for t in inputs)} : {', '.join(t.type for t in inputs)})"
        iterators = ", ".join(f'"{kind}"' for kind in kinds)
        traits = f"{{indexing_maps = [{', '.join(maps)}], iterator_types = [{iterators}]}}"
        region = f"{{\n^bb0({arguments}):\n{body}\n}}"
        return self.define(
            init, f"linalg.generic {traits} {ins} outs({init.name} : {init.type}) {region} -> {init.type}"
        )

    def observe(self, tensor: Tensor) -> None:
        # A call is where bufferization has to make a view contiguous.
        if self.chance(0.4):
            tensor = replace(tensor, name=self.hide(tensor.name, tensor.type))
        flat = Tensor(
            "", (math.prod(tensor.shape),), tensor.element, frozenset({0} if tensor.dynamic else ())
        )
        if len(tensor.shape) > 1:
            groups = [list(range(len(tensor.shape)))]
            tensor = self.define(
                flat, f"tensor.collapse_shape {tensor.name} {groups} : {tensor.type} into {flat.type}"
            )
        tensor = self.cast(tensor, replace(flat, dynamic=frozenset({0})))
        self.lines.append(
            f"func.call @host_observe_all_{tensor.element}({tensor.name}) : ({tensor.type}) -> ()"
        )
        self.observed.add(tensor.element)

    def hider_functions(self) -> list[str]:
        return [
            f"func.func private {name}(%x: {type}) -> {type} {{ return %x : {type} }}"
            for type, name in self.hiders.items()
        ]

    def finish(self) -> Program:
        hosts = [f"func.func private @host_observe_all_{e}(tensor<?x{e}>)" for e in sorted(self.observed)]
        hosts += self.hider_functions()
        return Program(
            "\n".join([*hosts, "func.func @kernel() {", *self.lines, "return", "}\n"]), tuple(self.blobs)
        )
