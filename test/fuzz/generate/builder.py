"""Writes a function, and keeps what is known of the values in scope, so that each op is well defined."""

import random
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from typing import Literal, TypeVar

Item = TypeVar("Item")
Statement = Callable[["Builder"], None]
CONSTANTS: dict[str, list[object]] = {
    "i32": [0, 1, 2, 3, 5, -1, -7, 40, 2147483647],
    "f32": [0.0, -0.0, 1.0, 0.1, -2.5, 3.0],
    "i1": [0, 1],
}


@dataclass(frozen=True)
class Index:
    """An index value, its bounds wherever the current op runs, and what affine ops may take it for."""

    name: str
    low: int
    high: int
    role: Literal["dim", "symbol"] | None = None


@dataclass(frozen=True)
class Buffer:
    name: str
    # The least size of each dimension.
    shape: tuple[int, ...]
    element: str
    type: str

    def is_contiguous(self) -> bool:
        return "strided" not in self.type or bool(re.search(r"[\[ ]1\]", self.type))


def memref(shape: Sequence[object], element: str, layout: str = "") -> str:
    return f"memref<{'x'.join(map(str, [*shape, element]))}{layout and ', ' + layout}>"


@dataclass
class Scope:
    values: dict[str, tuple[str, ...]]
    indices: tuple[Index, ...]
    buffers: tuple[Buffer, ...]
    # The induction variables, outermost first.
    loops: tuple[str, ...] = ()
    nonzero: tuple[str, ...] = ()
    depth: int = 0
    # The values of this block that nothing has used yet, with their types.
    unused: dict[str, str] = field(default_factory=dict)


class Builder:
    def __init__(self, rng: random.Random, scope: Scope, weights: Mapping[Statement, float]) -> None:
        self.rng, self.scope, self.weights = rng, scope, weights
        self.lines: list[str] = []
        self.constants: dict[str, str] = {}
        # The module's other ops.
        self.definitions: dict[str, str] = {}
        self.names = 0
        self.has_fixed_steps = False
        # How likely a subscript is just an induction variable, and a loop affine.
        self.plainness = rng.choice([0.5, 0.8, 0.95])
        self.affinity = rng.choice([0.1, 0.5, 0.9, 1.0])

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def recent(self, items: Sequence[Item]) -> Item:
        return items[-1 - int(self.rng.expovariate(0.6)) % len(items)]

    def fresh(self) -> str:
        self.names += 1
        return f"%v{self.names}"

    def add(self, text: str) -> None:
        self.lines.append(text)

    def emit(self, text: str) -> str:
        name = self.fresh()
        self.add(f"{name} = {text}")
        return name

    def constant(self, value: object, type: str = "index") -> str:
        text = f"arith.constant {value} : {type}"
        if self.chance(0.1):
            return self.emit(text)
        if text not in self.constants:
            self.constants[text] = self.fresh()
        return self.constants[text]

    def offer(self, name: str, type: str) -> str:
        self.scope.values = self.scope.values | {type: (*self.scope.values[type], name)}
        if type != "i1":
            self.scope.unused[name] = type
        return name

    def define(self, text: str, type: str) -> str:
        return self.offer(self.emit(text), type)

    def value(self, type: str) -> str:
        if self.chance(0.12):
            return self.constant(self.rng.choice(CONSTANTS[type]), type)
        names = self.scope.values[type]
        name = self.recent(names) if self.chance(0.7) else self.rng.choice(names)
        self.scope.unused.pop(name, None)
        return name

    def know(self, index: Index) -> Index:
        """Adds an index to the scope, or narrows its bounds."""
        self.scope.indices = (*(other for other in self.scope.indices if other.name != index.name), index)
        return index

    def index(self, affine: bool = False) -> Index:
        return self.recent([index for index in self.scope.indices if index.role or not affine])

    def induction_variables(self) -> list[Index]:
        """Outermost first, each with the bounds that it has here."""
        return [index for name in self.scope.loops for index in self.scope.indices if index.name == name]

    def gather(self, type: str) -> str:
        """A value that depends on each unused one of the type, so that none is dead."""
        names = [name for name, its_type in self.scope.unused.items() if its_type == type]
        result = names[0] if names else self.value(type)
        for name in names[1:]:
            result = self.emit(f"arith.sub{type[0]} {name}, {result} : {type}")
        for name in names:
            del self.scope.unused[name]
        return result

    def observe(self, name: str, type: str) -> None:
        self.definitions[f"observe {type}"] = f"func.func private @host_observe_{type}({type})"
        self.add(f"func.call @host_observe_{type}({name}) : ({type}) -> ()")

    def observe_unused(self) -> None:
        for type in sorted(set(self.scope.unused.values())):
            self.observe(self.gather(type), type)

    @contextmanager
    def block(self) -> Iterator[None]:
        outer = self.scope
        self.scope = copy(outer)
        self.scope.unused, self.scope.depth = {}, outer.depth + 1
        yield
        self.scope = outer

    def statements(self, count: int) -> None:
        for statement in self.rng.choices(list(self.weights), list(self.weights.values()), k=count):
            statement(self)

    def open_op(self, types: Sequence[str], text: str) -> list[str]:
        """Starts an op with regions, and returns its results, which are not in scope yet."""
        results = [self.fresh() for _ in types]
        self.add(f"{', '.join(results)} = {text}" if results else text)
        return results

    def offer_all(self, names: Sequence[str], types: Sequence[str]) -> None:
        for name, type in zip(names, types, strict=True):
            self.offer(name, type)

    def terminate(self, op: str, names: Sequence[str], types: Sequence[str]) -> None:
        self.add(f"{op} {', '.join(names)} : {', '.join(types)}" if names else op)

    def result_types(self) -> list[str]:
        return self.rng.choice([[], ["i32"], ["i32"], ["i32"], ["i32", "i32"], ["f32"], ["i32", "f32"]])

    def function(self, head: str) -> str:
        constants = [f"{name} = {text}" for text, name in self.constants.items()]
        return "\n".join([f"{head} {{", *constants, *self.lines, "}"])
