"""Small tensors in plain Python, and random ones that are rich in edge values."""

import itertools
import math
import random
from dataclasses import dataclass, replace

INF, NAN = math.inf, math.nan
# The bits of the significand, the least exponent and the largest value.
FLOATS = {
    "f64": (53, -1022, 1.7976931348623157e308),
    "f32": (24, -126, 3.4028234663852886e38),
    "f16": (11, -14, 65504.0),
    "bf16": (8, -126, 3.3895313892515355e38),
    "f8E4M3FN": (4, -6, 448.0),
    "f8E5M2": (3, -14, 57344.0),
    "f4E2M1FN": (2, 0, 6.0),
    "f8E8M0FNU": (1, -127, 2.0**127),
}
rng = random.Random(14)


def width(kind):
    return int(kind.lstrip("ui"))


def limits(kind):
    if kind in FLOATS:
        return -INF, INF
    if kind[0] == "u" or kind == "i1":
        return 0, 2 ** width(kind) - 1
    return -(2 ** (width(kind) - 1)), 2 ** (width(kind) - 1) - 1


def fit(value, kind):
    """Wraps an integer, and rounds a float to the nearest."""
    if kind not in FLOATS:
        least = limits(kind)[0]
        return (int(value) - least) % 2 ** width(kind) + least
    bits, least, largest = FLOATS[kind]
    if value != 0 and math.isfinite(value):
        unit = 2.0 ** (max(math.frexp(value)[1] - 1, least) - bits + 1)
        value = math.copysign(round(value / unit) * unit, value)
    if abs(value) > largest:
        return NAN if kind == "f8E4M3FN" else math.copysign(INF, value)
    return float(value)


def clip(value, kind):
    least, most = limits(kind)
    return min(max(value, least), most)


def positions(shape):
    return itertools.product(*map(range, shape))


@dataclass
class Tensor:
    kind: str
    shape: tuple
    data: list
    is_constant: bool = False

    def __getitem__(self, at):
        """A size of 1 is broadcast."""
        offset = 0
        for position, size in zip(at, self.shape, strict=True):
            assert size == 1 or 0 <= position < size
            offset = offset * size + (position if size > 1 else 0)
        return self.data[offset]

    def has(self, at):
        return all(0 <= position < size for position, size in zip(at, self.shape, strict=True))

    def constant(self):
        return replace(self, is_constant=True)


def tabulate(kind, shape, element):
    return Tensor(kind, tuple(shape), [fit(element(*at), kind) for at in positions(shape)])


def row(kind, *values):
    return tabulate(kind, [len(values)], lambda i: values[i])


def scalar(kind, value=0):
    return row(kind, value).constant()


def between(kind, shape, least, most):
    return tabulate(kind, shape, lambda *_: rng.randint(least, most))


def plain(kind, *shape):
    """Floats are quarters, so that short sums of products are exact in any order."""
    if kind in FLOATS:
        return tabulate(kind, shape, lambda *_: rng.randint(-12, 12) / 4)
    return between(kind, shape, *limits(kind))


def edgy(kind, *shape):
    least, most = limits(kind)
    edges = [least, least, most, 0, 1, -1] + [NAN, -0.0, 2.5] * (kind in FLOATS)
    usual = plain(kind, *shape)
    return tabulate(kind, shape, lambda *at: rng.choice(edges) if rng.random() < 0.5 else usual[at])
