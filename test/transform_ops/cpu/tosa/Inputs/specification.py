"""What TOSA's ops compute, element by element, and cases for each. It shares nothing with the lowering."""

import cmath
import math
import operator
from dataclasses import dataclass
from functools import reduce

from tensors import (
    FLOATS,
    INF,
    NAN,
    Tensor,
    between,
    clip,
    edgy,
    fit,
    plain,
    positions,
    rng,
    row,
    scalar,
    tabulate,
    width,
)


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


def cast(value, source, kind):
    if kind == "i1":
        return value != 0
    if source in FLOATS and kind not in FLOATS:
        return 0 if value != value else round(clip(value, kind))
    return value


def elementwise():
    for kind in ("f32", "bf16", "i32", "ui8"):
        a, b = edgy(kind, 3, 1, 5), edgy(kind, 1, 4, 5)
        yield each("add", operator.add, a, b)
        yield each("mul", operator.mul, a, b, more=[scalar("i8")])
        yield each("greater", operator.gt, a, b, kind="i1")
        yield each("greater_equal", operator.ge, a, b, kind="i1")
        yield each("abs", abs, a)
        for mode in ("PROPAGATE", "IGNORE")[: 1 + (kind in FLOATS)]:
            high, low = extremum(max, mode), extremum(min, mode)
            yield each("maximum", high, a, b, attributes=f"nan_mode = {mode}")
            yield each("minimum", low, a, b, attributes=f"nan_mode = {mode}")
            least, most = (0.5, 2.0) if kind in FLOATS else (3, 200)
            bounds = f"min_val = {least} : {kind}, max_val = {most} : {kind}, nan_mode = {mode}"
            yield each("clamp", lambda x: low(high(x, least), most), edgy(kind, 20), attributes=bounds)
    yield each("sub", operator.sub, edgy("f16", 2, 9), edgy("f16", 2, 1))
    yield each("equal", operator.eq, edgy("f32", 30), edgy("f32", 30), kind="i1")
    yield each(
        "select", lambda c, a, b: a if c else b, plain("i1", 4, 1), plain("i8", 1, 3), plain("i8", 4, 3)
    )
    yield each("mul", operator.mul, edgy("i16", 9), edgy("i16", 9), kind="i32", more=[scalar("i8")])
    for shift in (scalar("i8", 31), row("i8", 40)):
        a, b = edgy("i32", 12), plain("i32", 12)
        yield each("mul", lambda a, b: scale(a, b, shift.data[0]), a, b, more=[shift])
    yield each("intdiv", lambda a, b: int(a / b), row("i32", 7, -7, 7, -(2**31)), row("i32", 2, 2, -2, 3))
    yield each("negate", operator.neg, edgy("f32", 9), more=[scalar("f32")] * 2)
    for zeros in ([scalar("i8", -128), scalar("i8", -100)], [row("i8", 127), row("i8", 9)]):
        total = zeros[0].data[0] + zeros[1].data[0]
        yield each("negate", lambda x: clip(total - x, "i8"), edgy("i8", 16), more=zeros)
    for name, formula in (("and", operator.and_), ("or", operator.or_), ("xor", operator.xor)):
        yield each(f"bitwise_{name}", formula, plain("i16", 7), plain("i16", 7))
        yield each(f"logical_{name}", formula, row("i1", 0, 0, 1, 1), row("i1", 0, 1, 0, 1))
    yield each("bitwise_not", operator.invert, edgy("i8", 7))
    yield each("logical_not", operator.not_, row("i1", 0, 1))
    yield each("clz", lambda x: 32 - (x % 2**32).bit_length(), row("i32", 0, 1, -1, 300))
    for kind in ("i8", "i32"):
        x, by = edgy(kind, 6, 1), tabulate(kind, [1, width(kind)], lambda _, i: i)
        yield each("logical_left_shift", operator.lshift, x, by)
        yield each("logical_right_shift", lambda x, by: x % 2 ** width(kind) >> by, x, by)
        yield each("arithmetic_right_shift", operator.rshift, x, by, attributes="round = false")
        yield each("arithmetic_right_shift", lambda x, by: scale(x, 1, by), x, by, attributes="round = true")
    functions = {name: getattr(math, name) for name in ["ceil", "floor", "cos", "sin", "erf", "exp", "tanh"]}
    functions["sigmoid"] = lambda x: 1 / (1 + math.exp(-x))
    for kind in ("f32", "f16"):
        for name, formula in functions.items():
            yield each(name, formula, row(kind, -12, -2.5, -0.25, 0, 0.75, 9), is_exact=False)
        x = row(kind, 0.25, 1, 3, 100)
        for name, formula in (
            ("log", math.log),
            ("rsqrt", lambda x: x**-0.5),
            ("reciprocal", lambda x: 1 / x),
        ):
            yield each(name, formula, x, is_exact=False)
        yield each("pow", operator.pow, x, row(kind, -1.5, 7, 0, 0.5), is_exact=False)


def casts():
    kinds = ("i1", "i8", "ui8", "i32", "i64", "f16", "bf16", "f32")
    numbers = [-INF, INF, NAN, 0.5, 1.5, -2.5, 127.5, -128.5, 255.5, 2.0**31, -(2.0**31), 2.0**63, 65504, 256]
    for source in kinds:
        x = row(source, *numbers) if source in FLOATS else edgy(source, 12)
        for kind in kinds:
            if kind != source:
                yield each("cast", lambda x: cast(x, source, kind), x, kind=kind)


def quantization():
    for source, kind, flags, zeros, mode, is_wide in (
        ("i32", "i8", "", (0, -7), "DOUBLE_ROUND", True),
        ("i32", "i32", "", (0, 0), "SINGLE_ROUND", True),
        ("i8", "i16", "", (-128, 0), "INEXACT_ROUND", True),
        ("i8", "i8", "input", (-56, 3), "SINGLE_ROUND", True),
        ("i8", "i8", "output", (5, -128), "SINGLE_ROUND", False),
        ("ui8", "i8", "input", (128, 0), "DOUBLE_ROUND", True),
        ("i16", "i16", "input", (-32768, 0), "SINGLE_ROUND", False),
        ("i48", "i32", "", (0, 0), "SINGLE_ROUND", False),
    ):
        for channels in (1, 3):
            x, bits = edgy(source, 8, 3), 31 if is_wide else 15
            multipliers = between(f"i{bits + 1}", [channels], 2 ** (bits - 1), 2**bits - 1)
            least = bits + max(0, width(source) - width(kind))
            shifts = between("i8", [channels], least, least + 2)
            read = f"ui{width(source)}" if flags == "input" else source
            written = f"ui{width(kind)}" if flags == "output" else kind

            def element(i, c):
                value = fit(x[i, c], read) - fit(zeros[0], read)
                value = scale(value, multipliers[c,], shifts[c,], mode == "DOUBLE_ROUND")
                return clip(value + fit(zeros[1], written), written)

            attributes = (
                f"scale32 = {is_wide}, per_channel = {channels > 1}, input_unsigned = {flags == 'input'}, "
                f"output_unsigned = {flags == 'output'}"
            )
            yield Case(
                "rescale",
                [
                    x,
                    multipliers.constant(),
                    shifts.constant(),
                    scalar(source, zeros[0]),
                    scalar(kind, zeros[1]),
                ],
                [tabulate(kind, x.shape, element)],
                f"{attributes.lower()}, rounding_mode = {mode}",
            )
    x, by = row("i32", 1, -1, 3, -3, 5, 2**31 - 1), row("i8", 32, 32, 33, 33, 31, 62)
    for mode in ("SINGLE_ROUND", "DOUBLE_ROUND"):
        operands = (x, row("i32", *[2**30] * 6), by)
        twice, attributes = mode == "DOUBLE_ROUND", f"rounding_mode = {mode}"
        yield each("apply_scale", lambda *x: scale(*x, twice), *operands, kind="i32", attributes=attributes)

    table = plain("i8", 256)
    yield each("table", lambda x: table.data[x + 128], edgy("i8", 20), more=[table.constant()])
    table = between("i16", [513], -16000, 16000)

    def interpolate(x):
        entry, part = divmod(x + 32768, 128)
        return table.data[entry] * (128 - part) + table.data[entry + 1] * part

    yield each("table", interpolate, edgy("i16", 20), kind="i32", more=[table])


def narrow_floats():
    for kind in ("f8E4M3FN", "f8E5M2"):
        yield each("cast", float, row("f32", 0.3, -17, 0.001, 440, 1e6, -INF, NAN), kind=kind)
        a, b = plain(kind, 1, 2, 5), plain(kind, 1, 5, 3)
        product = tabulate("f16", [1, 2, 3], lambda n, i, j: sum(a[n, i, k] * b[n, k, j] for k in range(5)))
        yield Case("matmul", [a, b, scalar(kind), scalar(kind)], [product])
        x = plain(kind, 1, 2, 2, 1)
        window = arrays(kernel=(3, 3), stride=(1, 1), pad=(1, 0, 1, 0))
        yield Case("max_pool2d", [x], [Tensor(kind, (1, 1, 1, 1), [max(x.data)])], window)
    block = "block_size = #tosa.block_size<BLOCK_SIZE_32>"
    for kind in ("f8E4M3FN", "f4E2M1FN"):
        x = tabulate("f32", [1, 2, 64], lambda n, i, j: rng.uniform(-7.9, 7.9) * 32.0 ** (i - j // 32))
        largest = FLOATS[kind][2]

        def shared(n, i, b):
            peak = max(abs(x[n, i, 32 * b + j]) for j in range(32))
            return 2.0 ** (math.frexp(peak)[1] - math.frexp(largest)[1])

        scales = tabulate("f8E8M0FNU", [1, 2, 2], shared)
        data = tabulate(
            kind, x.shape, lambda n, i, j: max(-largest, min(x[n, i, j] / scales[n, i, j // 32], largest))
        )
        yield Case("cast_to_block_scaled", [x], [data, scales], block)
        y = tabulate("f32", x.shape, lambda n, i, j: data[n, i, j] * scales[n, i, j // 32])
        yield Case("cast_from_block_scaled", [data, scales], [y], block)
        product = tabulate("f32", [1, 2, 2], lambda n, i, j: sum(y[n, i, k] * y[n, j, k] for k in range(64)))
        yield Case("matmul_t_block_scaled", [data, scales] * 2, [product], block, is_exact=False)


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


GROUPS = [elementwise, casts, quantization, narrow_floats, contractions, reductions, movement]
