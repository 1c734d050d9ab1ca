"""What TOSA's ops across elements compute. It shares nothing with the lowering."""

# Each formula is called before its loop goes on.
# ruff: noqa: B023

import cmath
import math
from functools import reduce

from specification import Case, arrays, extremum, scale
from tensors import FLOATS, Tensor, between, clip, edgy, fit, plain, positions, rng, row, scalar, tabulate


def window_sizes(sizes, kernel, pad, stride, dilation):
    return [
        (size - 1 + pad[2 * d] + pad[2 * d + 1] - (kernel[d] - 1) * dilation[d]) // stride[d] + 1
        for d, size in enumerate(sizes)
    ]


def window_taps(x, n, at, channel, kernel, pad, stride, dilation):
    """Each tap of the window that is not on padding, with the element under it."""
    for tap in positions(kernel):
        pixel = [at[d] * stride[d] - pad[2 * d] + tap[d] * dilation[d] for d in range(len(at))]
        if x.has((n, *pixel, channel)):
            yield tap, x[n, *pixel, channel]


def contractions():
    for source, weights, kind, sums, zeros in (
        ("f32", "f32", "f32", "f32", [scalar("f32")] * 2),
        ("bf16", "bf16", "bf16", "f32", [scalar("bf16")] * 2),
        ("i8", "i8", "i32", "i32", [scalar("i8", -128), row("i8", 127)]),
        ("i8", "i4", "i32", "i32", [scalar("i8", 3), scalar("i4")]),
        ("i16", "i8", "i48", "i48", [scalar("i16"), scalar("i8")]),
    ):
        xz, wz = (zero.data[0] for zero in zeros)
        if source == weights:
            a, b = plain(source, 2, 3, 5), plain(source, 2, 5, 4)
            product = tabulate(
                sums, [2, 3, 4], lambda n, i, j: sum((a[n, i, k] - xz) * (b[n, k, j] - wz) for k in range(5))
            )
            yield Case("matmul", [a, b, *zeros], [product])

        def case(op, x, w, shape, total, attributes):
            bias = between(kind, [rng.choice([1, shape[-1], shape[-1]])], -9, 9)
            result = tabulate(kind, shape, lambda *at: fit(total(*at), kind) + bias[at[-1:]])
            return Case(op, [x, w, bias, *zeros], [result], f"acc_type = {sums}, {attributes}")

        for op, sizes, *window in (
            ("conv2d", (5, 6), (3, 2), (1, 1, 0, 2), (2, 1), (1, 3)),
            ("conv3d", (3, 4, 2), (2, 2, 1), (1, 0, 0, 0, 0, 1), (1, 2, 1), (2, 1, 1)),
        ):
            x, w = plain(source, 2, *sizes, 3), plain(weights, 2, *window[0], 3)

            def forward(n, *at):
                return sum(
                    (value - xz) * (w[at[-1], *tap, c] - wz)
                    for c in range(3)
                    for tap, value in window_taps(x, n, at[:-1], c, *window)
                )

            attributes = arrays(pad=window[1], stride=window[2], dilation=window[3])
            yield case(op, x, w.constant(), [2, *window_sizes(sizes, *window), 2], forward, attributes)

        window = ((2, 3), (0, 1, 1, 1), (1, 2), (2, 1))
        for m in (1, 2):
            x, w = plain(source, 2, 4, 5, 3), plain(weights, 2, 3, 3, m)

            def depthwise(n, i, j, c):
                taps = window_taps(x, n, (i, j), c // m, *window)
                return sum((value - xz) * (w[*tap, c // m, c % m] - wz) for tap, value in taps)

            attributes = arrays(pad=window[1], stride=window[2], dilation=window[3])
            yield case(
                "depthwise_conv2d", x, w, [2, *window_sizes((4, 5), *window), 3 * m], depthwise, attributes
            )

        kernel, stride, pad = rng.choice([((3, 2), (2, 3), (-1, 2, 1, 0)), ((3, 5), (1, 2), (2, -2, -3, 1))])
        x, w = plain(source, 2, 3, 2, 2), plain(weights, 3, *kernel, 2)
        sizes = [(x.shape[d + 1] - 1) * stride[d] + pad[2 * d] + pad[2 * d + 1] + kernel[d] for d in (0, 1)]

        def transposed(n, i, j, f):
            return sum(
                (x[n, y, z, c] - xz) * (w[tap] - wz)
                for y, z, c in positions(x.shape[1:])
                if w.has(tap := (f, i - pad[0] - y * stride[0], j - pad[2] - z * stride[1], c))
            )

        yield case("transpose_conv2d", x, w, [2, *sizes, 3], transposed, arrays(out_pad=pad, stride=stride))

    for op, direction, attributes in (
        ("fft2d", -1, "inverse = false"),
        ("fft2d", 1, "inverse = true"),
        ("rfft2d", -1, ""),
    ):
        parts = [plain("f32", 2, 4, 8) for _ in range(1 + (op == "fft2d"))]

        def wave(n, i, j):
            return sum(
                complex(*(part[n, y, z] for part in parts))
                * cmath.exp(direction * 2j * math.pi * (i * y / 4 + j * z / 8))
                for y, z in positions((4, 8))
            )

        shape = [2, 4, 8 if op == "fft2d" else 5]
        results = [
            tabulate("f32", shape, lambda *at: round(getattr(wave(*at), part), 9))
            for part in ("real", "imag")
        ]
        yield Case(op, parts, results, attributes, is_exact=False)


def reductions():
    def along(op, x, axis, formula, mode=None):
        def element(*at):
            return formula([x[*at[:axis], i, *at[axis + 1 :]] for i in range(x.shape[axis])])

        shape = [1 if d == axis else size for d, size in enumerate(x.shape)]
        result = tabulate("i32" if op == "argmax" else x.kind, shape, element)
        if op == "argmax":
            result.shape = result.shape[:axis] + result.shape[axis + 1 :]
        return Case(op, [x], [result], f"axis = {axis} : i32" + f", nan_mode = {mode}" * bool(mode))

    window = ((3, 2), (2, 1, 1, 1), (2, 1), (1, 1))
    attributes = arrays(kernel=window[0], pad=window[1], stride=window[2])

    def pool(x, formula):
        def element(n, i, j, c):
            return formula([value for _, value in window_taps(x, n, (i, j), c, *window)])

        return [tabulate(x.kind, [2, *window_sizes((4, 3), *window), 3], element)]

    for kind in ("f32", "f16", "i8", "ui8"):
        for mode in ("PROPAGATE", "IGNORE")[: 1 + (kind in FLOATS)]:
            high, low = extremum(max, mode), extremum(min, mode)

            def argmax(values):
                peak = reduce(high, values)
                return next(i for i, x in enumerate(values) if x == peak or x != x and peak != peak)

            x = edgy(kind, 9, 2, 9)
            yield along("reduce_max", x, 1, lambda values: reduce(high, values), mode)
            yield along("reduce_min", x, 1, lambda values: reduce(low, values), mode)
            yield along("argmax", x, 1, argmax, mode)
            x = edgy(kind, 2, 4, 3, 3)
            yield Case(
                "max_pool2d",
                [x],
                pool(x, lambda values: reduce(high, values)),
                f"{attributes}, nan_mode = {mode}",
            )
    for kind in ("f32", "bf16", "i32"):
        yield along("reduce_sum", plain(kind, 300, 2), 0, sum)
        yield along("reduce_product", plain(kind, 2, 3, 4), 2, math.prod)
    yield along("reduce_all", plain("i1", 9, 2), 1, all)
    yield along("reduce_any", plain("i1", 2, 9), 0, any)

    for kind, sums in (("f32", "f32"), ("f16", "f16")):
        x = plain(kind, 2, 4, 3, 3)
        means = pool(x, lambda values: sum(values) / len(values))
        yield Case(
            "avg_pool2d", [x, scalar(kind), scalar(kind)], means, f"acc_type = {sums}, {attributes}", False
        )
    for kind, before, after in (("i8", -100, 20), ("i16", 0, 0)):

        def mean(values):
            bits = (len(values) - 1).bit_length()
            reciprocal = (2**30 + 1 << bits) // len(values)
            return clip(scale(sum(x - before for x in values), reciprocal, 30 + bits) + after, kind)

        x = edgy(kind, 2, 4, 3, 3)
        operands = [x, scalar(kind, before), scalar(kind, after)]
        yield Case("avg_pool2d", operands, pool(x, mean), f"acc_type = i32, {attributes}")


def movement():
    for kind in ("f32", "ui16", "i1"):
        x, y, filler = plain(kind, 2, 3, 4), plain(kind, 2, 2, 4), row(kind, 1)

        def case(op, operands, shape, element, attributes=""):
            return Case(op, [x, *operands], [tabulate(kind, shape, element)], attributes)

        yield Case("identity", [x.constant()], [x])
        yield case("transpose", [], [4, 2, 3], lambda k, i, j: x[i, j, k], "perms = array<i32: 2, 0, 1>")
        yield case("reverse", [], x.shape, lambda i, j, k: x[i, 2 - j, k], "axis = 1 : i32")
        yield case("slice", [[1, 0, 1], [1, 3, 2]], [1, 3, 2], lambda i, j, k: x[i + 1, j, k + 1])
        yield case("tile", [[2, 1, 3]], [4, 3, 12], lambda i, j, k: x[i % 2, j, k % 4])
        yield case(
            "concat",
            [y],
            [2, 5, 4],
            lambda i, j, k: x[i, j, k] if j < 3 else y[i, j - 3, k],
            "axis = 1 : i32",
        )
        yield case(
            "pad",
            [[0, 1, 2, 0, 0, 0], filler],
            [3, 5, 4],
            lambda i, j, k: x[i, j - 2, k] if i < 2 <= j else 1,
        )
        rows = Tensor("i32", (2, 2), [2, 0, 1, 2])
        yield case("gather", [rows], y.shape, lambda n, w, c: x[n, rows[n, w], c])
        yield case(
            "scatter",
            [rows, y],
            x.shape,
            lambda n, k, c: next((y[n, w, c] for w in (0, 1) if rows[n, w] == k), x[n, k, c]),
        )
    for before, after in (
        ((2, 3, 4), (-1, 4)),
        ((2, 3, 4), (4, 1, -1, 2)),
        ((6, 4), (2, 3, 4, 1)),
        ((1, 6, 1), (-1,)),
        ((1, 1), ()),
        ((), (1, 1)),
    ):
        x = plain("i32", *before)
        shape = tuple(size if size > 0 else len(x.data) // -math.prod(after) for size in after)
        yield Case("reshape", [x, list(after)], [Tensor("i32", shape, x.data)])

    for source, kind, mode in (
        ("f32", "f32", "BILINEAR"),
        ("i8", "i32", "BILINEAR"),
        ("i16", "i48", "BILINEAR"),
        ("f16", "f16", "NEAREST_NEIGHBOR"),
        ("i8", "i8", "NEAREST_NEIGHBOR"),
    ):
        for sizes, ratio, offset, border in (
            ((3, 4), [4, 2, 2, 3], [-1, 0], [1, 0]),
            ((1, 1), [3, 1, 2, 1], [0, -1], [2, 1]),
        ):
            x = plain(source, 2, *sizes, 2)

            def taps(d, position):
                whole = ratio[2 * d]
                pixel, part = divmod(position * ratio[2 * d + 1] + offset[d], whole)
                near, far = max(pixel, 0), min(pixel + 1, sizes[d] - 1)
                if mode != "BILINEAR":
                    return [(far if 2 * part >= whole else near, 1)]
                unit = whole if kind in FLOATS else 1
                return [(near, (whole - part) / unit), (far, part / unit)]

            def element(n, i, j, c):
                return sum(x[n, y, z, c] * u * v for y, u in taps(0, i) for z, v in taps(1, j))

            shape = [
                ((sizes[d] - 1) * ratio[2 * d] - offset[d] + border[d]) // ratio[2 * d + 1] + 1
                for d in (0, 1)
            ]
            result = tabulate(kind, [2, *shape, 2], element)
            yield Case("resize", [x, ratio, offset, border], [result], f"mode = {mode}", kind != "f32")


GROUPS = [contractions, reductions, movement]
