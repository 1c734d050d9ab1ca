"""Compiles seeded random contraction graphs for the CPU and checks each with tenon-run.

random_models.py STRATEGIES_FOLDER FIRST_SEED COUNT
"""

import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

GRAPHS_IN_MODEL = 3
SIZES = {
    "b": [1, 2, 3],
    "m": [1, 1, 2, 5, 6, 8, 13, 31],
    "n": [1, 3, 8, 16, 21, 40, 83],
    "k": [1, 2, 7, 16, 45],
}
LAYOUTS = [
    ("mk", "kn", "mn"),
    ("mk", "kn", "mn"),
    ("mk", "nk", "mn"),
    ("km", "kn", "mn"),
    ("mk", "kn", "nm"),
    ("bmk", "bkn", "bmn"),
    ("bmk", "bnk", "bmn"),
    ("bmk", "kn", "bmn"),
    ("mbk", "bkn", "mbn"),
    ("mk", "k", "m"),
    ("k", "kn", "n"),
]
TYPES = [("f32", "f32")] * 4 + [("f64", "f64"), ("i32", "i32"), ("i8", "i32"), ("f16", "f32")]
OPTIONS = [
    "",
    '{triple = "x86_64", cpu = "haswell", cache_kib = [1, 64]}',
    "{always_pack}",
    "{block = [4, 0, 5]}",
    "{block = [9, 0, 16], always_pack}",
    "{register_tile = [3, 12, 4]}",
    '{triple = "x86_64", cpu = "nehalem", cache_kib = [1, 4]}',
    "{register_tile = [2, 2, 1], block = [2, 0, 3]}",
    '{triple = "x86_64", cpu = "skylake-avx512"}',
    '{triple = "aarch64", cache_kib = [1, 8]}',
]


class Graph:
    def __init__(self, model):
        self.model, self.rng = model, model.rng
        self.sizes = {axis: self.rng.choice(sizes) for axis, sizes in SIZES.items()}
        self.dynamic = {axis for axis in SIZES if self.rng.random() < (0.4 if axis == "m" else 0.1)}
        self.left, self.right, self.axes = self.rng.choice(LAYOUTS)
        self.narrow, self.element = self.rng.choice(TYPES)
        self.kind = self.element[0]
        self.like = self.argument(self.axes, self.element)

    def type_of(self, axes, element):
        return f"tensor<{''.join('?x' if a in self.dynamic else f'{self.sizes[a]}x' for a in axes)}{element}>"

    def argument(self, axes, element):
        name = f"%a{len(self.model.arguments)}"
        self.model.arguments.append(f"{name}: {self.type_of(axes, element)}")
        self.model.inputs.append("--input=" + "x".join(str(self.sizes[a]) for a in axes) + f"x{element}")
        return name, axes, element

    def literal(self, axes):
        if not axes:
            return str(self.rng.randint(-4, 4)) + (".0" if self.kind == "f" else "")
        return f"[{', '.join(self.literal(axes[1:]) for _ in range(self.sizes[axes[0]]))}]"

    def operand(self, axes, element):
        if len(axes) > 1 and self.rng.random() < 0.2:
            return self.generic([self.operand(axes[::-1], element)], self.empty(axes, element), "%x0")
        if self.dynamic & set(axes) or self.rng.random() < 0.5:
            return self.argument(axes, element)
        constant = f"arith.constant dense<{self.literal(axes)}> : {self.type_of(axes, element)}"
        return self.model.emit(constant), axes, element

    def empty(self, axes, element):
        sizes = [self.model.size(self.sizes[axis]) for axis in axes if axis in self.dynamic]
        return (
            self.model.emit(f"tensor.empty({', '.join(sizes)}) : {self.type_of(axes, element)}"),
            axes,
            element,
        )

    def generic(self, inputs, init, result, body=""):
        operands = [*inputs, init]
        loops = sorted({axis for _, axes, _ in operands for axis in axes})
        self.rng.shuffle(loops)
        maps = ", ".join(
            f"affine_map<({', '.join(loops)}) -> ({', '.join(axes)})>" for _, axes, _ in operands
        )
        kinds = ", ".join('"parallel"' if loop in init[1] else '"reduction"' for loop in loops)
        names = ", ".join(name for name, _, _ in inputs)
        types = ", ".join(self.type_of(*operand[1:]) for operand in inputs)
        scalars = ", ".join(f"%x{i}: {element}" for i, (_, _, element) in enumerate(operands))
        out = self.type_of(*init[1:])
        text = (
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} ins({names} : {types})"
            f" outs({init[0]} : {out}) {{\n^bb0({scalars}):\n{body}\n"
            f"linalg.yield {result} : {init[2]}\n}} -> {out}"
        )
        return self.model.emit(text), *init[1:]

    def init(self):
        choice = self.rng.random()
        if choice < 0.2:
            return self.like
        empty = self.empty(self.axes, self.element)
        if choice < 0.4:
            return self.generic([self.operand(self.axes[-1], self.element)], empty, "%x0")
        scalar = self.model.emit(f"arith.constant {self.literal('')} : {self.element}")
        out = self.type_of(*empty[1:])
        fill = f"linalg.fill ins({scalar} : {self.element}) outs({empty[0]} : {out}) -> {out}"
        return self.model.emit(fill), *empty[1:]

    def contraction(self, init):
        widen = {"f": "arith.extf", "i": "arith.extsi"}[self.kind]
        body, factors = "", "%x0, %x1"
        if self.narrow != self.element:
            body = "".join(f"%w{i} = {widen} %x{i} : {self.narrow} to {self.element}\n" for i in (0, 1))
            factors = "%w0, %w1"
        body += f"%p = arith.mul{self.kind} {factors} : {self.element}\n"
        body += f"%s = arith.add{self.kind} %x2, %p : {self.element}"
        inputs = [self.operand(self.left, self.narrow), self.operand(self.right, self.narrow)]
        return self.generic(inputs, init, "%s", body)

    def combine(self, value, other):
        operation = self.rng.choice(
            {"f": ["addf", "subf", "maximumf"], "i": ["addi", "xori", "maxsi"]}[self.kind]
        )
        if other[1] == self.axes and self.rng.random() < 0.3:
            return self.generic([value], other, "%r", f"%r = arith.{operation} %x0, %x1 : {self.element}")
        init = value if self.rng.random() < 0.3 else self.empty(self.axes, self.element)
        return self.generic([value, other], init, "%r", f"%r = arith.{operation} %x0, %x1 : {self.element}")

    def build(self):
        values = [self.contraction(self.init())]
        for _ in range(self.rng.randint(0, 3)):
            value = values[-1]
            steps = [
                lambda value: self.contraction(value),
                lambda value: self.combine(value, self.contraction(self.init())),
                lambda value: self.combine(value, self.operand(self.rng.choice(self.axes), self.element)),
                lambda value: self.combine(value, self.operand(self.axes[::-1], self.element)),
                lambda value: self.combine(value, self.rng.choice([*values, self.like])),
            ]
            values.append(self.rng.choice(steps)(value))
        kept = [value for value in values[:-1] if self.rng.random() < 0.2]
        return [(name, self.type_of(axes, element)) for name, axes, element in [*kept, values[-1]]]


class Model:
    def __init__(self, rng):
        self.rng, self.arguments, self.inputs, self.lines = rng, [], [], []

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def size(self, value):
        self.arguments.append(f"%a{len(self.arguments)}: index")
        self.inputs.append(f"--input={value}")
        return f"%a{len(self.arguments) - 1}"

    def build(self):
        results = [result for _ in range(GRAPHS_IN_MODEL) for result in Graph(self).build()]
        names, types = (", ".join(column) for column in zip(*results, strict=True))
        head = f"func.func @model({', '.join(self.arguments)}) -> ({types}) {{"
        return "\n".join([head, *self.lines, f"return {names} : {types}", "}"])


def check(seed, strategy, folder):
    rng = random.Random(seed)
    model = Model(rng)
    payload, script, tuned = (folder / f"{seed}-{name}.mlir" for name in ("model", "script", "tuned"))
    payload.write_text(model.build())
    options = rng.choice(OPTIONS)
    assert "cpu_tiles %ops :" in strategy and "serialize_forall %root {" in strategy
    strategy = strategy.replace("cpu_tiles %ops :", f"cpu_tiles %ops {options} :")
    # Loops this small would all stay on one thread.
    if rng.random() < 0.7:
        strategy = strategy.replace("serialize_forall %root {", "serialize_forall %root {max_ops = 0, ")
    script.write_text(strategy.replace("@tenon_cpu", "@varied"))
    command = ["tenon-run", payload, f"--script={script}", "--entry-point=varied"]
    run = subprocess.run([*command, "--check", "--threads=2", *model.inputs], capture_output=True, text=True)
    if run.returncode:
        sys.exit(f"seed {seed}, options '{options}', files in {folder}:\n{run.stdout}{run.stderr}")
    subprocess.run([*command, f"--emit={tuned}"], check=True)
    if re.search(r'iterator_types = .*"reduction"|linalg\.\w*matmul', tuned.read_text()):
        sys.exit(f"seed {seed}: a contraction in {tuned} got no kernel")


def main():
    strategies, first, count = sys.argv[1:]
    strategy = Path(strategies, "cpu.mlir").read_text()
    folder = Path(tempfile.mkdtemp(dir="."))
    for seed in range(int(first), int(first) + int(count)):
        check(seed, strategy, folder)
    print(f"{count} models agree")


main()
