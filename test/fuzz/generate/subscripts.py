"""Subscripts that stay in bounds, and often touch one, so that a moved access shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from generate.builder import Builder, Index


@dataclass(frozen=True)
class Subscript:
    """A sum of terms, then optionally a `mod` or a `floordiv` by a constant."""

    terms: tuple[tuple[Index, int], ...]
    offset: int = 0
    wrap: tuple[str, int] | None = None

    def bounds(self) -> tuple[int, int]:
        ends = [sorted((index.low * factor, index.high * factor)) for index, factor in self.terms]
        return self.offset + sum(end[0] for end in ends), self.offset + sum(end[1] for end in ends)

    def is_affine(self) -> bool:
        return all(index.role for index, _ in self.terms)

    def spell(self, names: Sequence[str]) -> str:
        products = [f"{name} * {factor}" for name, (_, factor) in zip(names, self.terms, strict=True)]
        total = " + ".join([*products, str(self.offset)])
        return f"({total}) {self.wrap[0]} {self.wrap[1]}" if self.wrap else total

    def inline(self) -> str:
        """As affine.load takes it."""
        return self.spell([f"symbol({i.name})" if i.role == "symbol" else i.name for i, _ in self.terms])

    def compute(self, b: Builder) -> str:
        if not self.terms:
            return b.constant(self.offset)
        if self == Subscript(((self.terms[0][0], 1),)):
            return self.terms[0][0].name
        if b.chance(0.4):
            dims = [f"d{at}" for at in range(len(self.terms))]
            operands = ", ".join(index.name for index, _ in self.terms)
            return b.emit(f"affine.apply affine_map<({', '.join(dims)}) -> ({self.spell(dims)})>({operands})")
        total = b.constant(self.offset)
        for index, factor in self.terms:
            term = (
                index.name
                if abs(factor) == 1
                else b.emit(f"arith.muli {index.name}, {b.constant(abs(factor))} : index")
            )
            total = b.emit(f"arith.{'addi' if factor > 0 else 'subi'} {total}, {term} : index")
        if not self.wrap:
            return total
        op = b.rng.choice({"mod": ["remui", "remsi"], "floordiv": ["divui", "divsi"]}[self.wrap[0]])
        return b.emit(f"arith.{op} {total}, {b.constant(self.wrap[1])} : index")


def fit(b: Builder, subscript: Subscript, size: int) -> Subscript:
    low, high = subscript.bounds()
    least, most = -low, size - 1 - high
    if least > most:
        wrap = ("floordiv", (high - low) // size + 1) if b.chance(0.3) else ("mod", size)
        return replace(subscript, offset=least, wrap=wrap)
    near = [offset for offset in (-1, 1, 2) if least <= offset <= most]
    if least <= 0 <= most and b.chance(b.plainness * 0.8):
        return subscript
    return replace(subscript, offset=b.rng.choice([least, most, *near]))


def subscripts(b: Builder, shape: Sequence[int]) -> list[Subscript]:
    """By default the innermost loops index the last dimensions."""
    loops = b.induction_variables()
    result = []
    for from_last, size in zip(range(len(shape), 0, -1), shape, strict=True):
        if from_last <= len(loops) and b.chance(b.plainness):
            terms = [(loops[-from_last], 1)]
        else:
            indices = {b.index(): None for _ in range(b.rng.choice([0, 1, 1, 1, 2]))}
            terms = [(index, b.rng.choice([1, 1, 1, 2, -1])) for index in indices]
        result.append(fit(b, Subscript(tuple(terms)), size))
    return result
