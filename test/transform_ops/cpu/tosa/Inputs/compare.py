"""Runs a group of cases as one program, and compares each element.

compare.py GROUP static|dynamic PROGRAM_TO_WRITE [OPTIONS OF tenon-run]
"""

import math
import re
import struct
import subprocess
import sys
from pathlib import Path

import layer_cases
import number_cases
from tensors import FLOATS

GROUPS = number_cases.GROUPS + layer_cases.GROUPS
# tenon-run passes no such elements, so they are constants and come back widened.
WIDENED = {"i4": "i64", "i48": "i64"} | {kind: "f32" for kind in FLOATS if "E" in kind}
TOLERANCES = {"f32": 1e-5, "f16": 2e-3}


def type_of(tensor, is_dynamic=False, kind=None):
    # TOSA wants a zero point's or a shift's one element in its type.
    is_dynamic &= tensor.shape != (1,)
    sizes = "".join("?x" if is_dynamic else f"{size}x" for size in tensor.shape)
    return f"tensor<{sizes}{kind or tensor.kind}>"


def literal(tensor):
    items = [f"{x:.17e}" if tensor.kind in FLOATS else str(x) for x in tensor.data]
    for size in reversed(tensor.shape):
        items = [f"[{', '.join(items[i : i + size])}]" for i in range(0, len(items), size)]
    return items[0]


class Program:
    """A function for each case, and a @main that calls them all."""

    def __init__(self, is_dynamic):
        self.is_dynamic = is_dynamic
        self.functions, self.calls, self.arguments, self.results, self.inputs = [], [], {}, {}, []

    def add(self, number, case):
        lines, operands, arguments, results = [], {}, {}, {}
        for i, x in enumerate(case.operands):
            name = f"%x{number}_{i}"
            if isinstance(x, list):
                operands[name] = f"!tosa.shape<{len(x)}>"
                values = f"dense<{x or ''}> : tensor<{len(x)}xindex>"
                lines.append(f"{name} = tosa.const_shape {{values = {values}}} : () -> {operands[name]}")
            elif x.is_constant or x.kind in WIDENED:
                operands[name] = type_of(x)
                values = f"dense<{literal(x)}> : {type_of(x)}"
                lines.append(f'{name} = "tosa.const"() {{values = {values}}} : () -> {type_of(x)}')
            else:
                operands[name] = arguments[name] = type_of(x, self.is_dynamic)
                self.inputs.append(f"--input={type_of(x)[7:-1]}={','.join(map(repr, x.data))}")
        made = {f"%y{number}_{i}": type_of(y, self.is_dynamic) for i, y in enumerate(case.results)}
        lines.append(
            f"{', '.join(made)} = tosa.{case.op} {', '.join(operands)} {{{case.attributes}}} "
            f": ({', '.join(operands.values())}) -> ({', '.join(made.values())})"
        )
        for (name, made_type), y in zip(made.items(), case.results, strict=True):
            if y.kind in WIDENED:
                wide = type_of(y, self.is_dynamic, WIDENED[y.kind])
                lines.append(f"{name}w = tosa.cast {name} : ({made_type}) -> {wide}")
                name, made_type = f"{name}w", wide
            results[name] = made_type
        self.functions.append(function(f"private @case{number}", arguments, lines, results))
        self.calls.append(
            f"{', '.join(results)} = call @case{number}({', '.join(arguments)}) "
            f": ({', '.join(arguments.values())}) -> ({', '.join(results.values())})"
        )
        self.arguments |= arguments
        self.results |= results

    def text(self):
        return "".join(self.functions) + function("@main", self.arguments, self.calls, self.results)


def function(name, arguments, lines, results):
    types = ", ".join(results.values())
    head = ", ".join(f"{argument}: {kind}" for argument, kind in arguments.items())
    body = "\n  ".join([*lines, f"return {', '.join(results)} : {types}"])
    return f"func.func {name}({head}) -> ({types}) attributes {{no_inline}} {{\n  {body}\n}}\n"


def read_npy(path, kind):
    """The shape and the elements."""
    data = path.read_bytes()
    end = data.index(b"\n", 10) + 1
    shape = tuple(map(int, re.findall(rb"\d+", re.search(rb"\(.*\)", data[10:end])[0])))
    if kind == "bf16":
        return shape, [struct.unpack("<f", b"\0\0" + data[i : i + 2])[0] for i in range(end, len(data), 2)]
    codes = dict(
        zip(["i1", "i8", "ui8", "i16", "ui16", "i32", "i64", "f16", "f32"], "BbBhHiqef", strict=True)
    )
    return shape, [x for (x,) in struct.iter_unpack("<" + codes[kind], data[end:])]


def find_fault(case, expected, path):
    shape, got = read_npy(path, WIDENED.get(expected.kind, expected.kind))
    if shape != expected.shape:
        return f"the shape is {shape}, not {expected.shape}"
    tolerance = 0 if case.is_exact else TOLERANCES[expected.kind]
    # A transform's sums cancel, so its error goes by the largest of them.
    floor = tolerance * max(map(abs, expected.data)) if "fft" in case.op else 0
    for i, (x, y) in enumerate(zip(got, expected.data, strict=True)):
        is_close = tolerance and math.isclose(x, y, rel_tol=tolerance, abs_tol=floor)
        if not (x == y or is_close or x != x and y != y):
            return f"element {i} is {x}, not {y}"
    return ""


def outline(case):
    return case.op, str([x for x in case.operands if isinstance(x, list)])


def main(group, sizes, path, *options):
    cases = list(next(each for each in GROUPS if each.__name__ == group)())
    if sizes == "dynamic":
        # Sizes don't depend on element types, and LLVM is slow on dynamic loops.
        cases = list({outline(case): case for case in reversed(cases)}.values())
    program = Program(sizes == "dynamic")
    for number, case in enumerate(cases):
        program.add(number, case)
    Path(path).write_text(program.text())
    expected = [(number, y) for number, case in enumerate(cases) for y in case.results]
    files = [Path(f"{path}.{i}.npy") for i in range(len(expected))]
    outputs = [f"--output=@{file}" for file in files]
    if subprocess.run(["tenon-run", path, *options, *program.inputs, *outputs]).returncode:
        return "tenon-run failed"
    faults = [
        f"@case{number}, tosa.{cases[number].op} to {y.kind}: {fault}"
        for (number, y), file in zip(expected, files, strict=True)
        if (fault := find_fault(cases[number], y, file))
    ]
    print(f"{len(cases)} cases")
    return "\n".join(faults) or 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
