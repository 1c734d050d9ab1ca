"""Sends random graphs through all of @tenon_cpu_exact and @tenon_cpu, and compares them with plain loops.

An even seed must give the same numbers under @tenon_cpu_exact. An odd one must come close under @tenon_cpu,
with the same bits on one thread and on three.
"""

import argparse
import math
import random
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from generate import images
from generate.graph_builder import GraphBuilder
from generate.graphs import RULES, grow
from generate.tensors import Tensor
from ir import Program, resource_section

SMALL = [1, 1, 2, 3, 4, 5, 7, 8, 9, 12, 16, 17, 24]
LARGE = [1, 2, 3, 6, 13, 16, 32, 33, 48, 64, 100, 130, 300, 1100, 70000]
MAX_CONSTANT_ELEMENTS = 40000


class ModelBuilder(GraphBuilder):
    """What only the run time knows is an argument."""

    def __init__(self, rng: random.Random, is_smooth: bool) -> None:
        super().__init__(
            rng,
            rng.choice([RULES, RULES, RULES, images.RULES]),
            *rng.choice([(SMALL, 3000), (LARGE, 600000)]),
        )
        self.arguments: list[str] = []
        self.inputs: list[str] = []
        self.result_count = 0
        self.is_smooth = is_smooth
        if is_smooth:
            self.elements = rng.choice([["f32"], ["f32"], ["f64"], ["f32", "i8"], ["i32", "i8"]])

    def argument(self, type: str, value: str) -> str:
        self.arguments.append(f"%a{len(self.inputs)}: {type}")
        self.inputs.append(f"--input={value}")
        return f"%a{len(self.inputs) - 1}"

    def unknown(self, like: Tensor) -> Tensor:
        sizes = "x".join(map(str, like.shape)) if like.dynamic else "_"
        return replace(like, name=self.argument(like.type, sizes))

    def constant(self, like: Tensor) -> Tensor:
        return self.unknown(like) if math.prod(like.shape) > MAX_CONSTANT_ELEMENTS else super().constant(like)

    def model(self) -> str:
        results = grow(self, self.rng.choice([3, 5, 8, 12]))
        names, types = ", ".join(t.name for t in results), ", ".join(t.type for t in results)
        self.result_count = len(results)
        head = f"func.func @model({', '.join(self.arguments)}) -> ({types}) {{"
        resources = resource_section([Program("", tuple(self.blobs))])
        return "\n".join(
            [*self.hider_functions(), head, *self.lines, f"return {names} : {types}", "}", resources]
        )


def find_problem(seed: int, folder: Path) -> str:
    is_relaxed = seed % 2 == 1
    b = ModelBuilder(random.Random(seed), is_smooth=is_relaxed)
    model = folder / f"{seed}.mlir"
    text = b.model()
    model.write_text(f"// {' '.join(b.inputs)}\n{text}")
    if is_relaxed:
        runs = [["--threads=3", "--check", "--rtol=2e-3"], ["--threads=1"]]
    else:
        runs = [["--threads=3", "--strategy=tenon_cpu_exact", "--check", "--rtol=0", "--atol=0"]]
    outputs = []
    for flags in runs:
        files = [folder / f"{seed}-{at}.npy" for at in range(b.result_count)]
        command = ["tenon-run", str(model), *b.inputs, *flags, *(f"--output=@{file}" for file in files)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        if done.returncode:
            return f"{' '.join(flags)}: status {done.returncode}\n{done.stdout}{done.stderr}"
        outputs.append([file.read_bytes() for file in files])
        for file in files:
            file.unlink()
    if outputs[0] != outputs[-1]:
        return "one thread and three give different bits"
    model.unlink()
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10, help="the number of graphs (10)")
    parser.add_argument("--seed", type=int, default=0, help="the first graph's seed (0)")
    parser.add_argument("--save", type=Path, help="a folder for the model of each fault")
    args = parser.parse_args()
    faults = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.save or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for seed in range(args.seed, args.seed + args.count):
            if problem := find_problem(seed, folder):
                faults += 1
                print(f"seed {seed}: {problem[:600]}", flush=True)
    print(f"{args.count} graphs, {faults} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
