"""Lowers single ops, and compares what they compute with Python's own arithmetic.

lowered_values.py DIRECTORY CPU formats|functions

The library is linked against libm and libc alone, so it fails if it needs the compiler's runtime.
"""

import bisect
import cmath
import ctypes
import itertools
import math
import operator
import struct
import subprocess
import sys
from fractions import Fraction
from math import inf, nan
from pathlib import Path

# Exponent bits, fraction bits, bias, and which codes are not numbers.
FORMATS = {
    "f16": (5, 10, 15, "ieee"),
    "bf16": (8, 7, 127, "ieee"),
    "f8E5M2": (5, 2, 15, "ieee"),
    "f8E4M3": (4, 3, 7, "ieee"),
    "f8E3M4": (3, 4, 3, "ieee"),
    "f8E4M3FN": (4, 3, 7, "last"),
    "f8E5M2FNUZ": (5, 2, 16, "minus zero"),
    "f8E4M3FNUZ": (4, 3, 8, "minus zero"),
    "f8E4M3B11FNUZ": (4, 3, 11, "minus zero"),
    "f6E2M3FN": (2, 3, 1, "none"),
    "f6E3M2FN": (3, 2, 3, "none"),
    "f4E2M1FN": (2, 1, 1, "none"),
}
PACKING = {"f32": "f", "f64": "d", "i1": "B", "i8": "b", "i32": "i", "i64": "q", "index": "q"}


class Format:
    def __init__(self, name):
        exponent, fraction, bias, self.special = FORMATS[name]
        self.sign = 1 << exponent + fraction
        count = self.sign - {"ieee": 1 << fraction, "last": 1}.get(self.special, 0)
        # The last size is the first that overflows.
        self.sizes = [
            math.ldexp(
                code % (1 << fraction) + ((code >> fraction > 0) << fraction),
                max(code >> fraction, 1) - bias - fraction,
            )
            for code in range(count + 1)
        ]
        self.overflow = {"ieee": inf, "none": self.sizes[-2]}.get(self.special, nan)

    def decode(self, code):
        size = code % self.sign
        if size >= len(self.sizes) or (self.special == "minus zero" and code == self.sign):
            return nan
        value = self.overflow if size == len(self.sizes) - 1 else self.sizes[size]
        return -value if code >= self.sign else value

    def round(self, x):
        if x != x:
            return x
        code = min(bisect.bisect_left(self.sizes, abs(x)), len(self.sizes) - 1)
        middle = (self.sizes[code] + self.sizes[code - 1]) / 2
        code -= code > 0 and (abs(x) < middle or (abs(x) == middle and code % 2))
        size = self.overflow if code == len(self.sizes) - 1 else self.sizes[code]
        return 0.0 if size == 0 and self.special == "minus zero" else math.copysign(size, x)


CASES = []


def case(body, operands, result, inputs, truth, tolerance=0, lanes=(1,)):
    """`body` makes %y from %a, %b and %c. In it, [T] is the type T with each number of `lanes`."""
    inputs = [row if isinstance(row, tuple) else (row,) for row in inputs]
    CASES.extend((body, operands, result, inputs, truth, tolerance, count) for count in lanes)


def add_format_cases(name):
    format = Format(name)
    width = format.sign.bit_length()
    step = 1 if width <= 8 else 61
    codes = [*range(0, 2 * format.sign, step), format.sign, len(format.sizes) - 1]
    load = f"%n = arith.trunci %a : [i32] to [i{width}]\n%x = arith.bitcast %n : [i{width}] to [{name}]\n"
    widen = f"\n%y = arith.extf %r : [{name}] to [f64]"
    case(load + widen.replace("%r", "%x"), ["i32"], "f64", codes, format.decode, lanes=(1, 8))
    middles = [(low + high) / 2 for low, high in itertools.pairwise(format.sizes)]
    near = [x * (1 + by) for x in middles[::step] + middles[-2:] for by in (0, 2**-40, -(2**-40), 2**-22)]
    reals = [sign * x for x in [*near, 0.0, 1e-300, 1e300, inf] for sign in (1, -1)]
    reals += [nan] * (format.special != "none")
    narrow = f"%r = arith.truncf %a : [f64] to [{name}]"
    case(narrow + widen, ["f64"], "f64", reals, format.round, lanes=(1, 8))
    wholes = [-3, 0, 17, 2**24 + 2**16 + 1, 2**62 + 2**54 + 1, -(2**62 + 2**54 + 1), -(2**63)]
    case(f"%r = arith.sitofp %a : [i64] to [{name}]" + widen, ["i64"], "f64", wholes, format.round)
    constant = f"%k = arith.constant 1.5 : {name}\n%r = arith.mulf %x, %k : {name}"
    case(load + constant + widen, ["i32"], "f64", codes, lambda code: format.round(format.decode(code) * 1.5))


def add_rounding_cases():
    format = Format("bf16")
    reals = [sign * x for x in (1.0, 1.001, 1 + 2**-8, 1.007, 1e-45, 1e39) for sign in (1, -1)]
    grid = [-inf, *(-x for x in format.sizes[-2:0:-1]), *format.sizes[:-1], inf]

    def down(x):
        return math.copysign(grid[bisect.bisect_right(grid, x) - 1], x)

    modes = {
        "downward": down,
        "upward": lambda x: -down(-x),
        "toward_zero": lambda x: math.copysign(down(abs(x)), x),
        "to_nearest_away": lambda x: format.round(x * (1 + 2**-40)),
    }
    for mode, truth in modes.items():
        body = f"%r = arith.truncf %a {mode} : [f64] to [bf16]\n%y = arith.extf %r : [bf16] to [f64]"
        case(body, ["f64"], "f64", reals, truth)
    body = "%r = arith.truncf %a : [f32] to [f8E8M0FNU]\n%y = arith.extf %r : [f8E8M0FNU] to [f32]"
    scales = {1.0: 1.0, 1.4: 1.0, 1.6: 2.0, 2.0**-127: 2.0**-127, 2.0**127: 2.0**127, inf: nan}
    case(body, ["f32"], "f32", scales, scales.get, lanes=(1, 8))
    body = "%r = arith.scaling_truncf %a, %b : [f32], [f32] to [f4E2M1FN]\n"
    body += "%y = arith.scaling_extf %r, %b : [f4E2M1FN], [f32] to [f32]"
    case(body, ["f32"] * 2, "f32", [(11.0, 4.0), (13.0, 5.0)], lambda *_: 12.0, lanes=(1, 8))


def add_choice_case():
    """LLVM itself converts a bf16 that crosses a branch."""
    body = """%old = arith.truncf %a : f32 to bf16
    %cell = memref.alloca() : memref<bf16>
    memref.store %old, %cell[] : memref<bf16>
    %end = arith.fptosi %a : f32 to i32
    %one = arith.constant 1 : i32
    %r = scf.for %i = %one to %end step %one iter_args(%last = %old) -> bf16 : i32 {
      %seen = memref.atomic_rmw addf %last, %cell[] : (bf16, memref<bf16>) -> bf16
      scf.yield %seen : bf16
    }
    %y = arith.extf %r : bf16 to f32"""
    case(body, ["f32"], "f32", [1.0, 5.0], {1.0: 1.0, 5.0: 25.0}.get)


def add_real_cases():
    names = "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10 log1p log2"
    for name in [*names.split(), "sin", "sinh", "sqrt", "tan", "tanh"]:
        reals = [1.5, 9.0] if name == "acosh" else [2.0**-40, 0.25, 0.75]
        case(f"%y = math.{name} %a : [f64]", ["f64"], "f64", reals, getattr(math, name), 1e-15)
        case(f"%y = math.{name} %a : [f32]", ["f32"], "f32", reals, getattr(math, name), 3e-7, (8,))
    odd = [0.0, 1e-40, -2.0, -inf, nan]
    tests = {"isnan": math.isnan, "isinf": math.isinf, "isfinite": math.isfinite, "isnormal": (-2.0).__eq__}
    for name, truth in tests.items():
        case(
            f"%t = math.{name} %a : [f32]\n%y = arith.extui %t : [i1] to [i8]",
            ["f32"],
            "i8",
            odd,
            truth,
            0,
            (1, 8),
        )
    zeros = [(0.0, -0.0), (-0.0, 0.0)]
    case("%y = arith.maximumf %a, %b : [f32]", ["f32"] * 2, "f32", zeros, lambda *_: 0.0, 0, (1, 8))
    case("%y = arith.minimumf %a, %b : [f32]", ["f32"] * 2, "f32", zeros, lambda *_: -0.0, 0, (1, 8))
    case("%s, %y = math.sincos %a : [f64]", ["f64"], "f64", [1.0], math.cos, 1e-15)
    rows = [(x, 1.0, 2.0) for x in (0.5, 1.5, 3.0)]
    case("%y = math.clampf %a to [%b, %c] : [f32]", ["f32"] * 3, "f32", rows, lambda *row: sorted(row)[1])
    rows = [(-2.0, 5), (-2.0, -130), (1 + 2**-20, 10**6), (-1.0, 2**60 + 1), (nan, 0)]
    truth = lambda x, n: math.copysign(abs(x) ** n, x if n % 2 else 1)  # noqa: E731
    case("%y = math.fpowi %a, %b : [f32], [i64]", ["f32", "i64"], "f32", rows, truth, 1e-7, (1, 8))


def add_integer_cases():
    def wrap(x):
        return (x + 2**63) % 2**64 - 2**63

    numbers = [-(2**63), -7, -2, -1, 1, 2, 7, 2**63 - 1]
    pairs = [pair for pair in itertools.product(numbers, numbers) if pair != (-(2**63), -1)]
    truths = {
        "%y = arith.ceildivsi %a, %b : [index]": lambda a, b: math.ceil(Fraction(a, b)),
        "%y = arith.floordivsi %a, %b : [index]": operator.floordiv,
        "%y = arith.ceildivui %a, %b : [index]": lambda a, b: wrap(-(a % 2**64 // -(b % 2**64))),
        "%l, %y = arith.mulsi_extended %a, %b : [index]": lambda a, b: a * b >> 64,
        "%y = math.ipowi %a, %b : [index]": lambda a, b: wrap(pow(a, abs(b), 2**64)) * (b > 0 or abs(a) == 1),
    }
    for body, truth in truths.items():
        case(body, ["index"] * 2, "index", pairs, truth, 0, (1, 8))
    case("%y = index.ceildivs %a, %b", ["index"] * 2, "index", pairs, lambda a, b: math.ceil(Fraction(a, b)))


def add_complex_cases():
    wide = "complex<f64>"
    plain = [
        complex(*parts) for parts in itertools.product((-2.5, -0.0, 0.0, 0.75, 30), (-0.0, 0.0, 0.5, -3))
    ]
    nonzero = [z for z in plain if z]
    extreme = [3e300 + 4e300j, -3e-310 + 4e-310j]
    functions = {
        "exp": (cmath.exp, [*plain, 710 + 0.8j]),
        "log": (cmath.log, [*nonzero, *extreme, 1 + 1e-9j]),
        "sqrt": (cmath.sqrt, [*plain, *extreme, complex(-inf, 1), complex(1, inf)]),
        "rsqrt": (lambda z: 1 / cmath.sqrt(z), [4 + 3j, -1e300 + 1e300j]),
        "sign": (lambda z: z / abs(z) if z else z, [0j, 3 + 4j, extreme[0]]),
        "expm1": (lambda z: z + z * z / 2, [1e-9 + 2e-9j]),
        "log1p": (lambda z: z - z * z / 2, [1e-9 + 2e-9j]),
        "tanh": (cmath.tanh, [*plain, 1000 + 1j]),
        **{name: (getattr(cmath, name), plain) for name in ("sin", "cos", "tan")},
    }
    for name, (truth, inputs) in functions.items():
        case(f"%y = complex.{name} %a : {wide}", [wide], wide, inputs, truth, 2e-15)
    case(f"%y = complex.abs %a : {wide}", [wide], "f64", [*plain, *extreme, complex(nan, inf)], abs, 1e-15)
    pairs = [(1 + 2j, 3 - 4j), (1e300 + 1e300j, 2e300 + 1e300j), (1e-200 + 3e-200j, 1e-300 + 2e-300j)]
    case(f"%y = complex.div %a, %b : {wide}", [wide] * 2, wide, pairs, operator.truediv, 1e-15)
    case(
        f"%y = complex.pow %a, %b : {wide}", [wide] * 2, wide, [pairs[0], (0j, 0j), (0j, 2 + 0j)], pow, 1e-14
    )
    case(
        f"%y = complex.powi %a, %b : {wide}, i32",
        [wide, "i32"],
        wide,
        [(1 + 2j, 5), (2 + 1j, -2)],
        pow,
        1e-15,
    )
    truth = lambda y, x: cmath.atan(y / x)  # noqa: E731
    case(f"%y = complex.atan2 %a, %b : {wide}", [wide] * 2, wide, [(1 + 1j, 3 + 1j)], truth, 1e-14)
    # MLIR would fold both of these to %a.
    body = f"%e = complex.exp %a : {wide}\n%y = complex.log %e : {wide}"
    case(body, [wide], wide, [1 + 7j], lambda z: cmath.log(cmath.exp(z)), 1e-15)
    body = f"%d = complex.sub %a, %b : {wide}\n%y = complex.add %d, %b : {wide}"
    case(body, [wide] * 2, wide, [(1 + 1j, 1e30 + 0j)], lambda a, b: a - b + b)


def define(name, body, operands, result, lanes):
    """Eight lanes are two rows, which takes every op through MLIR's unrolling too."""

    def shaped(type):
        return type if lanes == 1 else f"vector<2x4x{type}>"

    for type in [*PACKING, *FORMATS, "f8E8M0FNU", "i4", "i6", "i16"]:
        body = body.replace(f"[{type}]", shaped(type))
    lines = ["%zero = arith.constant 0 : index"]
    arguments = []
    for letter, type in [*zip("abc", operands, strict=False), ("y", result)]:
        buffer = f"memref<2x4x{type}>"
        arguments.append(f"%{letter}s: {buffer}")
        place = f"%{letter}s[%zero, %zero] : {buffer}" + ("" if lanes == 1 else f", {shaped(type)}")
        dialect = "memref" if lanes == 1 else "vector"
        lines += (
            [body, f"{dialect}.store %y, {place}"]
            if letter == "y"
            else [f"%{letter} = {dialect}.load {place}"]
        )
    return "\n".join([f"func.func @{name}({', '.join(arguments)}) {{", *lines, "return\n}\n"])


def pack(type, value):
    return (
        struct.pack("dd", value.real, value.imag) if "complex" in type else struct.pack(PACKING[type], value)
    )


def unpack(type, data):
    if "complex" in type:
        return complex(*struct.unpack_from("dd", data))
    return struct.unpack_from(PACKING[type], data)[0]


def agree(got, truth, tolerance):
    if isinstance(got, complex):
        return agree(got.real, truth.real, tolerance) and agree(got.imag, truth.imag, tolerance)
    if isinstance(got, int) or truth != truth:
        return got == truth or (got != got and truth != truth)
    return math.isclose(got, truth, rel_tol=tolerance) and math.copysign(1, got) == math.copysign(1, truth)


def run(*command, text=None):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


directory, cpu, subject = sys.argv[1:]
Path(directory).mkdir(exist_ok=True)
if subject == "formats":
    for name in FORMATS:
        add_format_cases(name)
    add_rounding_cases()
    add_choice_case()
else:
    add_real_cases()
    add_integer_cases()
    add_complex_cases()
payload = "".join(define(f"case{n}", *one[:3], one[-1]) for n, one in enumerate(CASES))
lowered = run(
    "tenon-opt",
    "--transform-interpreter=entry-point=tenon_lower_to_llvm",
    text=f'module attributes {{tenon.target_cpu = "{cpu}"}} {{{payload}}}',
)
path = f"{directory}/{cpu}-{subject}.so"
flags = ["-O1", f"-march={cpu}", "-shared", "-fPIC", "-nostdlib", "-Wl,-z,defs", "-Wno-override-module"]
run(
    "clang",
    *flags,
    "-xir",
    "-",
    "-lm",
    "-lc",
    "-o",
    path,
    text=run("mlir-translate", "--mlir-to-llvmir", text=lowered),
)
library = ctypes.CDLL(path)

faults = 0
for number, (body, operands, result, inputs, truth, tolerance, lanes) in enumerate(CASES):
    for row in inputs:
        buffers = [ctypes.create_string_buffer(pack(*pair) * 8) for pair in zip(operands, row, strict=True)]
        buffers.append(ctypes.create_string_buffer(128))
        shape = [ctypes.c_int64(size) for size in (0, 2, 4, 4, 1)]
        library[f"case{number}"](*(part for buffer in buffers for part in (buffer, buffer, *shape)))
        got = unpack(result, buffers[-1].raw[(lanes - 1) * len(pack(result, 0)) :])
        if not agree(got, truth(*row), tolerance):
            faults += 1
            print(f"{body!r} on {row}, {lanes} lanes: {got}, not {truth(*row)}")
sys.exit(f"{faults} wrong values" if faults else 0)
