"""What TOSA's ops on single numbers compute. It shares nothing with the lowering."""

# Each formula is called before its loop goes on.
# ruff: noqa: B023

import math
import operator

from specification import Case, arrays, each, extremum, scale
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
    rng,
    row,
    scalar,
    tabulate,
    width,
)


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


GROUPS = [elementwise, casts, quantization, narrow_floats]
