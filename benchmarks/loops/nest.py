"""Records a kernel that is written as Python loops, both as affine MLIR and as C."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

ARITHMETIC = {"+": "addf", "-": "subf", "*": "mulf", "/": "divf"}


@dataclass(frozen=True)
class Index:
    """An induction variable plus a constant."""

    name: str
    offset: int = 0

    def __add__(self, step: int) -> Index:
        return Index(self.name, self.offset + step)

    def __sub__(self, step: int) -> Index:
        return self + -step

    def __str__(self) -> str:
        return f"{self.name} {'-' if self.offset < 0 else '+'} {abs(self.offset)}"


Position = Index | int


@dataclass(frozen=True)
class Number:
    """An f64, which has the same name in both languages."""

    nest: Nest
    name: str

    def __add__(self, other: Number | float) -> Number:
        return self.nest.compute(self, "+", other)

    def __sub__(self, other: Number | float) -> Number:
        return self.nest.compute(self, "-", other)

    def __mul__(self, other: Number | float) -> Number:
        return self.nest.compute(self, "*", other)

    def __rmul__(self, other: float) -> Number:
        return self.nest.compute(other, "*", self)

    def __truediv__(self, other: Number | float) -> Number:
        return self.nest.compute(self, "/", other)

    def or_less(self, other: Number) -> Number:
        less = f"%less_{next(self.nest.serial)}"
        pair = f"%{self.name}, %{other.name} : f64"
        self.nest.mlir.append(f"{self.nest.indent}{less} = arith.cmpf olt, {pair}")
        c = f"{self.name} < {other.name} ? {self.name} : {other.name}"
        return self.nest.define(f"arith.select {less}, {pair}", c)


@dataclass(frozen=True)
class Array:
    """Has `nest.size` elements in each dimension."""

    nest: Nest
    name: str
    rank: int

    @property
    def type(self) -> str:
        return f"memref<{f'{self.nest.size}x' * self.rank}f64>"

    def as_pointer(self, qualifier: str = "") -> str:
        return f"double (*{qualifier}{self.name}){f'[{self.nest.size}]' * (self.rank - 1)}"

    def element(self, place: Position | tuple[Position, ...]) -> tuple[str, str]:
        positions = place if isinstance(place, tuple) else (place,)
        subscripts = ", ".join(f"%{at}" if isinstance(at, Index) else str(at) for at in positions)
        c = self.name + "".join(f"[{at}]" for at in positions)
        return f"%{self.name}[{subscripts}] : {self.type}", c

    def __getitem__(self, place: Position | tuple[Position, ...]) -> Number:
        mlir, c = self.element(place)
        return self.nest.define(f"affine.load {mlir}", c)

    def __setitem__(self, place: Position | tuple[Position, ...], value: Number | float) -> None:
        name, (mlir, c) = self.nest.number(value).name, self.element(place)
        self.nest.write(f"affine.store %{name}, {mlir}", f"{c} = {name};")


def as_bound(position: Position) -> str:
    if isinstance(position, int):
        return str(position)
    return f"affine_map<({position.name}) -> ({position})>(%{position.name})"


class Nest:
    def __init__(self, size: int) -> None:
        self.size = size
        self.arguments: list[Array] = []
        self.temporaries: list[Array] = []
        self.mlir: list[str] = []
        self.c: list[str] = []
        self.indent = "  "
        self.serial = count()

    def write(self, mlir: str, c: str) -> None:
        self.mlir.append(self.indent + mlir)
        self.c.append(self.indent + c)

    def define(self, mlir: str, c: str) -> Number:
        name = f"v{next(self.serial)}"
        self.write(f"%{name} = {mlir}", f"double {name} = {c};")
        return Number(self, name)

    def number(self, value: Number | float) -> Number:
        if isinstance(value, Number):
            return value
        return self.define(f"arith.constant {float(value)} : f64", str(float(value)))

    def compute(self, left: Number | float, operator: str, right: Number | float) -> Number:
        a, b = self.number(left).name, self.number(right).name
        return self.define(f"arith.{ARITHMETIC[operator]} %{a}, %{b} : f64", f"{a} {operator} {b}")

    def take(self, *ranks: int) -> list[Array]:
        """Declares the arguments."""
        self.arguments = [Array(self, f"arg{place}", rank) for place, rank in enumerate(ranks)]
        return self.arguments

    def temporary(self, rank: int) -> Array:
        array = Array(self, f"local{len(self.temporaries)}", rank)
        self.temporaries.append(array)
        c = f"{array.as_pointer()} = malloc({8 * self.size**rank});"
        self.write(f"%{array.name} = memref.alloc() : {array.type}", c)
        return array

    def loop(self, start: Position = 0, stop: Position | None = None) -> Iterator[Index]:
        """Yields once, so that the body of a Python loop is recorded as this one's."""
        stop = self.size if stop is None else stop
        name = f"i{next(self.serial)}"
        c = f"for (long {name} = {start}; {name} < {stop}; ++{name}) {{"
        self.write(f"affine.for %{name} = {as_bound(start)} to {as_bound(stop)} {{", c)
        self.indent += "  "
        yield Index(name)
        self.indent = self.indent[2:]
        self.write("}", "}")

    def grid(self, depth: int = 2, margin: int = 0) -> Iterator[tuple[Index, ...]]:
        """A perfect nest, which stays `margin` elements away from each edge."""
        for index in self.loop(margin, self.size - margin):
            for inner in self.grid(depth - 1, margin) if depth > 1 else [()]:
                yield (index, *inner)

    def as_mlir(self, may_alias: bool) -> str:
        promise = "" if may_alias else " {llvm.noalias}"
        arguments = ", ".join(f"%{array.name}: {array.type}{promise}" for array in self.arguments)
        frees = [f"  memref.dealloc %{array.name} : {array.type}" for array in self.temporaries]
        return "\n".join([f"func.func @kernel({arguments}) {{", *self.mlir, *frees, "  return", "}", ""])

    def as_c(self, may_alias: bool) -> str:
        arguments = ", ".join(array.as_pointer("" if may_alias else "restrict ") for array in self.arguments)
        frees = [f"  free({array.name});" for array in self.temporaries]
        return "\n".join(["#include <stdlib.h>", f"void kernel({arguments}) {{", *self.c, *frees, "}", ""])
