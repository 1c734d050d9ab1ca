"""The scaling benchmark: how the time to compile a model, and the memory to run it, grow with its depth."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks import harness_driver, weights
from benchmarks.loops import kernels
from benchmarks.loops.nest import Nest
from benchmarks.network.cases import parse
from benchmarks.network.linalg import Function, Tensor, typed
from benchmarks.process import Failure, Progress, measure
from benchmarks.results import Growth, Results

Program = tuple[Function, Tensor]
PATIENCE = 30  # Seconds for one compilation.
LOOP_STRATEGIES = [
    f"--transform-interpreter=entry-point={name} disable-expensive-checks"
    for name in ("tenon_loops", "tenon_parallelize_loops")
]


def elementwise_chain(count: int) -> Program:
    ir = Function()
    x, y = (ir.argument(name, (64, 256), "f32") for name in "xy")
    for step in range(count):
        x = ir.binary("mulf" if step % 2 else "addf", x, y)
    return ir, x


def branch_chain(count: int) -> Program:
    """Each `scf.if` tests one element of an argument, and either adds to the tensor or passes it on."""
    ir = Function()
    x, y = (ir.argument(name, (64, 256), "f32") for name in "xy")
    flags, zero = ir.argument("flags", (count,), "f32"), ir.scalar(0.0, "f32")
    init = ir.empty(x.shape, "f32")
    for step in range(count):
        flag = ir.value(f"tensor.extract {flags.name}[{ir.scalar(step, 'index')}] : {flags.type}")
        taken = ir.value(f"arith.cmpf ogt, {flag}, {zero} : f32")
        branch = f"""scf.if {taken} -> {x.type} {{
    %sum = linalg.add ins({typed(x, y)}) outs({typed(init)}) -> {x.type}
    scf.yield %sum : {x.type}
  }} else {{
    scf.yield {typed(x)}
  }}"""
        x = Tensor(ir.value(branch), x.shape, "f32")
    return ir, x


def matmul_chain(count: int) -> Program:
    ir = Function()
    x, weight = ir.argument("x", (1024, 256), "f32"), ir.argument("weight", (256, 256), "f32")
    for _ in range(count):
        x = ir.named("matmul", typed(x, weight), ir.filled(x.shape, "f32", 0.0))
    return ir, x


def bert_layers(count: int) -> Program:
    net, result = parse(f"bert,hidden=256,heads=4,ffn=1024,layers={count}").build()
    return net.linalg, result


def loop_nests(count: int) -> str:
    """One function, in which stencils and products take turns."""
    nest = Nest(500)
    for _ in range(count // 2):
        kernels.jacobi_2d(nest)
        kernels.gemm(nest)
    return nest.as_mlir(may_alias=True)


@dataclass(frozen=True)
class Gauge:
    prefix: Path
    folder: Path

    @property
    def library(self) -> Path:
        return self.folder.absolute() / "scaling.so"

    def compile_seconds(self, program: Program) -> float:
        function, result = program
        source = self.library.with_suffix(".mlir")
        source.write_text("\n".join(function.module(result, destination=True)))
        return measure([self.prefix / "bin/tenon-run", source, f"--emit={self.library}"], PATIENCE).seconds

    def footprint(self, program: Program) -> dict[str, float]:
        self.compile_seconds(program)
        function, result = program
        shapes = ["x".join(map(str, x.shape)) for x in (*function.arguments, result)]
        command = [
            sys.executable,
            "-P",
            str(Path(__file__).with_name("footprint.py")),
            str(self.library),
            *shapes,
        ]
        done = subprocess.run(command, capture_output=True, text=True, env=harness_driver.environment(1))
        if done.returncode:
            raise Failure(f"the call exited with {done.returncode}: {done.stderr.strip()}")
        return dict(json.loads(done.stdout))

    def compile_times(self, generate: Callable[[int], Program], count: int) -> tuple[float, float]:
        return self.compile_seconds(generate(count // 10)), self.compile_seconds(generate(count))

    def nest_times(self, count: int, *options: str) -> tuple[float, float]:
        def take(nests: int) -> float:
            source = self.library.with_suffix(".mlir")
            source.write_text(loop_nests(nests))
            return measure(
                [self.prefix / "bin/tenon-opt", source, *options, "-o", os.devnull], 10 * PATIENCE
            ).seconds

        return take(count // 10), take(count)

    def memory(self) -> tuple[float, float]:
        return self.footprint(matmul_chain(10))["megabytes"], self.footprint(matmul_chain(100))["megabytes"]

    def faults(self) -> tuple[float, float]:
        taken = self.footprint(bert_layers(4))
        return taken["first_faults"], taken["warm_faults"]


def run(prefix: Path, folder: Path, results: Results) -> None:
    gauge = Gauge(prefix, folder)
    measures: dict[str, Callable[[], tuple[float, float]]] = {
        "Seconds to compile 1 BERT layer, and 10": partial(gauge.compile_times, bert_layers, 10),
        "Seconds to compile 50 elementwise ops, and 500": partial(
            gauge.compile_times, elementwise_chain, 500
        ),
        "Seconds to compile 20 `scf.if` on tensors, and 200": partial(gauge.compile_times, branch_chain, 200),
        "Seconds to schedule and thread 10 loop nests, and 100": partial(
            gauge.nest_times, 100, *LOOP_STRATEGIES
        ),
        "Seconds to advise on 100 loop nests, and 1,000": partial(gauge.nest_times, 1000, "--tenon-advise"),
        "MB to run 10 matmuls, and 100": gauge.memory,
        "Page faults of 4 BERT layers in the first call, and in the third": gauge.faults,
        "MB of weights in a `.safetensors` file, and MB to compile, emit and run them": partial(
            weights.memory, prefix, folder
        ),
    }
    progress = Progress("scaling", len(measures))
    for title, take in measures.items():
        try:
            figures = list(take())
        except Failure as failure:
            figures = []
            results["failures"].append(f"{title}: {failure}")
        results["scaling"].append(Growth(title=title, figures=figures))
        progress.step(f"{title}: {', '.join(f'{figure:.4g}' for figure in figures) or 'failed'}")
