"""The TOSA specification's helper functions, and a case: an op with its operands and true results."""

from dataclasses import dataclass

from tensors import NAN, tabulate


@dataclass
class Case:
    op: str
    # Tensors, and lists for shapes.
    operands: list
    results: list
    attributes: str = ""
    is_exact: bool = True


def arrays(**lists):
    return ", ".join(f"{name} = array<i64: {str(list(values))[1:-1]}>" for name, values in lists.items())


def each(op, formula, *inputs, kind=None, more=(), attributes="", is_exact=True):
    shape = [max(sizes) for sizes in zip(*(x.shape for x in inputs), strict=True)]
    result = tabulate(kind or inputs[-1].kind, shape, lambda *at: formula(*(x[at] for x in inputs)))
    return Case(op, [*inputs, *more], [result], attributes, is_exact)


def extremum(choose, mode):
    def pick(a, b):
        if a != a or b != b:
            return NAN if mode == "PROPAGATE" else b if a != a else a
        return choose(a, b)

    return pick


def scale(value, multiplier, shift, twice=False):
    half = 1 << shift >> 1
    if twice and shift > 31:
        half += 1 << 30 if value >= 0 else -(1 << 30)
    return value * multiplier + half >> shift
