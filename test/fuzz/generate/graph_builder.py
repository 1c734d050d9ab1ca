"""Builds a graph of tensor ops backwards: a rule makes a tensor of a wanted shape, and asks for operands."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from generate.tensors import Tensor, TensorBuilder, affine_map

# A rule gives None for a shape or an element type that it cannot make.
Rule = Callable[["GraphBuilder", Tensor], Tensor | None]
# A tensor, and its indices in terms of the loops d0, d1 and so on.
Operand = tuple[Tensor, Sequence[str]]

WIDTHS = {
    "i1": 1,
    "i8": 8,
    "i16": 16,
    "i32": 32,
    "i64": 64,
    "index": 64,
    "f16": 16,
    "bf16": 16,
    "f32": 32,
    "f64": 64,
}
INFINITIES = {"f16": 0x7C00, "bf16": 0x7F80, "f32": 0x7F800000, "f64": 0x7FF << 52}


def is_float(element: str) -> bool:
    return "f" in element


def infinity(element: str, negative: bool = False) -> str:
    return hex(INFINITIES[element] | negative << (WIDTHS[element] - 1))


def loops(count: int) -> list[str]:
    return [f"d{at}" for at in range(count)]


class Body:
    """The scalar ops of a linalg op."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def emit(self, text: str) -> str:
        self.lines.append(f"%s{len(self.lines)} = {text}")
        return f"%s{len(self.lines) - 1}"

    def constant(self, value: int, element: str) -> str:
        return self.emit(f"arith.constant {float(value) if is_float(element) else value} : {element}")

    def arithmetic(self, name: str, left: str, right: str, element: str) -> str:
        return self.emit(f"arith.{name}{'f' if is_float(element) else 'i'} {left}, {right} : {element}")

    def convert(self, value: str, source: str, target: str) -> str:
        """A float becomes an integer by its sign, so that none is out of range."""
        if source == target:
            return value
        if is_float(source) and not is_float(target):
            sign = self.emit(f"arith.cmpf ogt, {value}, {self.constant(0, source)} : {source}")
            return self.convert(sign, "i1", target)
        if is_float(source) and WIDTHS[source] == WIDTHS[target]:
            return self.convert(self.convert(value, source, "f32"), "f32", target)
        if is_float(target) and source in ("index", "i64", "i32", "i16"):
            return self.convert(self.convert(value, source, "i8"), "i8", target)
        widens = WIDTHS[target] > WIDTHS[source]
        if is_float(target):
            name = ("extf" if widens else "truncf") if is_float(source) else "sitofp"
        elif "index" in (source, target):
            name = "index_cast"
        else:
            name = "extsi" if widens else "trunci"
        return self.emit(f"arith.{name} {value} : {source} to {target}")


class GraphBuilder(TensorBuilder):
    def __init__(self, rng: random.Random, rules: Mapping[Rule, float], sizes: Sequence[int], most: int):
        super().__init__(rng)
        self.rules = rules
        # The sizes of loops, and the most points that an op may have.
        self.sizes, self.most = [*rng.choices(sizes, k=4)], most
        self.elements = rng.choice(
            [["f32"]] * 4 + [["f32", "i8"], ["f32", "bf16"], ["i32"], ["i32", "i8"], rng.sample([*WIDTHS], 3)]
        )
        self.hidden_sizes = {size for size in self.sizes if self.chance(0.5)} if self.chance(0.4) else set()
        if self.hidden_sizes and self.chance(0.25):
            self.sizes.append(0)
        # How often a type hides or shows a size against the rule.
        self.sloppiness = rng.choice([0, 0, 0, 0.15])
        self.has_odd_floats = self.chance(0.15)
        # Whether a small change to one float may only make a small change to the results.
        self.is_smooth = False
        self.made: list[Tensor] = []
        # How many more ops may be made, and how many rules are waiting for an operand.
        self.budget = self.depth = 0

    def like(self, shape: Sequence[int], element: str) -> Tensor:
        hides = [not size or (size in self.hidden_sizes) != self.chance(self.sloppiness) for size in shape]
        return Tensor("", tuple(shape), element, frozenset(at for at, hidden in enumerate(hides) if hidden))

    def element(self) -> str:
        return self.rng.choice(self.elements)

    def new_size(self, beside: Sequence[int]) -> int:
        """The size of one more loop in an op."""
        room = self.most // math.prod(size or 1 for size in beside)
        return self.rng.choice([size for size in self.sizes if size <= room] or [1 + (room > 1)])

    def new_shape(self) -> list[int]:
        shape: list[int] = []
        for _ in range(self.rng.choice([0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4])):
            shape.insert(0, self.new_size([*shape, 4]))
        return shape

    def size(self, size: int) -> str:
        """As in an export, a dynamic size is mostly that of an earlier tensor."""
        known = [(t, dim) for t in self.made for dim in sorted(t.dynamic) if t.shape[dim] == size]
        if not known or self.chance(0.1):
            constant = self.emit(f"arith.constant {size} : index")
            return self.hide(constant, "index") if self.chance(0.8) else constant
        tensor, dim = known[-1] if self.chance(0.7) else self.rng.choice(known)
        position = self.emit(f"arith.constant {dim} : index")
        return self.emit(f"tensor.dim {tensor.name}, {position} : {tensor.type}")

    def mixed_sizes(self, like: Tensor) -> list[str]:
        return [self.size(size) if dim in like.dynamic else str(size) for dim, size in enumerate(like.shape)]

    def number(self, element: str) -> float:
        if self.has_odd_floats and element in ("f16", "f32", "f64") and self.chance(0.03):
            return self.rng.choice([math.inf, -math.inf, math.nan])
        return self.rng.randint(-128, 127) if element == "i8" else super().number(element)

    def spell(self, number: float, element: str) -> str:
        if math.isnan(number):
            return hex(INFINITIES[element] | INFINITIES[element] >> 1)
        return infinity(element, number < 0) if math.isinf(number) else str(number)

    def scalar(self, element: str) -> str:
        name = self.emit(f"arith.constant {self.spell(self.number(element), element)} : {element}")
        return self.hide(name, element) if self.chance(0.1) else name

    def literal(self, shape: Sequence[int], element: str) -> str:
        if not shape:
            return self.spell(self.number(element), element)
        return super().literal(shape, element) if all(shape) else ""

    def constant(self, like: Tensor) -> Tensor:
        # MLIR's lowering crashes on a resource of one element.
        if math.prod(like.shape) > 1:
            return super().constant(like)
        static, value = replace(like, dynamic=frozenset()), self.literal(like.shape, like.element)
        return self.cast(self.define(static, f"arith.constant dense<{value}> : {static.type}"), like)

    def unknown(self, like: Tensor) -> Tensor:
        """A tensor that only the run time knows."""
        return replace(like, name=self.hide(self.constant(like).name, like.type))

    def filled(self, like: Tensor, value: str) -> Tensor:
        scalar, empty = self.emit(f"arith.constant {value} : {like.element}"), self.empty(like)
        outs = f"outs({empty.name} : {like.type}) -> {like.type}"
        return self.define(like, f"linalg.fill ins({scalar} : {like.element}) {outs}")

    def zeros(self, like: Tensor) -> Tensor:
        return self.filled(like, "0.0" if is_float(like.element) else "0")

    def leaf(self, like: Tensor) -> Tensor:
        luck = self.rng.random()
        return self.fill(like) if luck < 0.06 else self.constant(like) if luck < 0.3 else self.unknown(like)

    def make(self, like: Tensor, *favoured: Rule) -> Tensor:
        """A tensor of just that type: an earlier one, a leaf, or what a rule makes."""
        alike = [t for t in self.made if (t.shape, t.element) == (like.shape, like.element)]
        if alike and self.chance(0.25):
            return self.cast(self.rng.choice(alike), like)
        tensor = None
        if self.budget > 0 and not self.chance(0.12 * self.depth):
            self.budget -= 1
            self.depth += 1
            for rule in [*favoured, *self.rng.choices([*self.rules], [*self.rules.values()], k=5)]:
                if tensor := rule(self, like):
                    break
            self.depth -= 1
        self.made.append(self.cast(tensor or self.leaf(like), like))
        return self.made[-1]

    def operand(self, shape: Sequence[int], element: str, *favoured: Rule) -> Tensor:
        return self.make(self.like(shape, element), *favoured)

    def read(self, sizes: Sequence[int], used: Sequence[int], element: str, *favoured: Rule) -> Operand:
        """An operand over some of the loops. It may have a dimension of 1 for the others."""
        dims: list[int | None] = [*used]
        if self.chance(0.25):
            self.rng.shuffle(dims)
        if len(used) < len(sizes) and self.chance(0.25):
            dims.insert(self.rng.randint(0, len(dims)), None)
        tensor = self.operand([1 if dim is None else sizes[dim] for dim in dims], element, *favoured)
        return tensor, ["0" if dim is None else f"d{dim}" for dim in dims]

    def destination(self, like: Tensor) -> Tensor:
        """An init whose elements do not matter."""
        alike = [tensor for tensor in self.made if tensor.type == like.type and tensor.shape == like.shape]
        return self.rng.choice(alike) if alike and self.chance(0.2) else self.empty(like)

    def structured(
        self, count: int, inputs: Sequence[Operand], inits: Sequence[Operand], body: Body, *yielded: str
    ) -> list[Tensor]:
        """A generic of `count` loops. Its body has %in0, %in1 and so on, and likewise %out0."""
        maps = ", ".join(affine_map(loops(count), indices) for _, indices in [*inputs, *inits])
        kinds = ", ".join('"parallel"' if loop in inits[0][1] else '"reduction"' for loop in loops(count))
        text = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
        arguments = []
        for word, operands in (("in", inputs), ("out", inits)):
            arguments += [f"%{word}{at}: {tensor.element}" for at, (tensor, _) in enumerate(operands)]
            names, types = (", ".join(getattr(t, part) for t, _ in operands) for part in ("name", "type"))
            text += f" {word}s({names} : {types})" if operands else ""
        last = f"linalg.yield {', '.join(yielded)} : {', '.join(tensor.element for tensor, _ in inits)}"
        region = "\n".join([f"{{\n^bb0({', '.join(arguments)}):", *body.lines, last, "}"])
        results = [replace(tensor, name=f"%t{len(self.lines)}_{at}") for at, (tensor, _) in enumerate(inits)]
        self.lines.append(f"{', '.join(result.name for result in results)} = {text} {region} -> ({types})")
        return results

    def apply(self, like: Tensor, inputs: Sequence[Operand], *steps: str) -> Tensor:
        """An elementwise op on floats, which yields its last step."""
        body = Body()
        values = [body.emit(f"{step} : {like.element}") for step in steps]
        rank = len(like.shape)
        return self.structured(rank, inputs, [(self.destination(like), loops(rank))], body, values[-1])[0]

    def named(self, name: str, inputs: Sequence[Tensor], init: Tensor, end: str = "") -> Tensor:
        ins = f"ins({', '.join(t.name for t in inputs)} : {', '.join(t.type for t in inputs)})"
        return self.define(
            init, f"linalg.{name} {ins} outs({init.name} : {init.type}) {end or '-> ' + init.type}"
        )
