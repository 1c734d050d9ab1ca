"""The benchmark of examples/pin_profile: what pins from a profile gain on its mix of batches."""

import math
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks import harness_driver
from benchmarks.process import LLVM, Command, Failure, Progress
from benchmarks.results import PinGain, Results

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples/pin_profile"
WIDTHS = (32, 128, 512)
# A process keeps its physical pages, which decide what a cache can hold. So each turn is a new one.
TURNS = 5
SECONDS_IN_TURN = 0.05


def call(command: Command, folder: Path) -> str:
    one_core = {
        "OMP_NUM_THREADS": "1",
        "OMP_PROC_BIND": "true",
        "OMP_PLACES": f"{{{harness_driver.cores()[-1]}}}",
    }
    done = subprocess.run(command, cwd=folder, env=os.environ | one_core, capture_output=True, text=True)
    if done.returncode:
        raise Failure(f"{command[0]} exited with {done.returncode}:\n{done.stderr[:2000].rstrip()}")
    return done.stdout


def build(prefix: Path, folder: Path, name: str, *options: str) -> None:
    (folder / name).mkdir()
    emit = ["--emit", f"{name}/model.so", "--emit", f"{name}/model.mlir"]
    call([prefix / "bin/tenon-run", "model.mlir", *options, *emit], folder)
    sources: Command = [EXAMPLE / "serve.c", f"./{name}/model.so"]
    call([LLVM / "bin/clang", "-O2", f"-I{name}", *sources, "-o", f"{name}/serve"], folder)


def serve(folder: Path, name: str, width: int, rounds: int) -> tuple[float, float]:
    """Microseconds for a call, and the checksum."""
    words = call([f"./{name}/serve", str(width), str(rounds)], folder).split()
    return float(words[0]), float(words[-1])


def measure(prefix: Path, folder: Path, width: int) -> PinGain:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    shutil.copyfile(EXAMPLE / "script.mlir", folder / "script.mlir")
    sizes = ["--rows=?", f"--inputs={width}", f"--outputs={width}"]
    (folder / "model.mlir").write_text(
        call([sys.executable, ROOT / "benchmarks/models.py", "mlp", *sizes], folder)
    )

    build(prefix, folder, "general")
    build(prefix, folder, "counted", "--script=script.mlir", "--entry-point=count")
    microseconds, expected = serve(folder, "counted", width, 1)
    build(prefix, folder, "pinned", "--script=script.mlir", "--entry-point=pin")

    rounds = math.ceil(SECONDS_IN_TURN * 1e6 / (200 * microseconds)) + 2
    fastest = dict.fromkeys(("general", "counted", "pinned"), math.inf)
    for _ in range(TURNS):
        for name in fastest:
            microseconds, checksum = serve(folder, name, width, rounds)
            if not math.isclose(checksum, expected, rel_tol=1e-3):
                raise Failure(f"the {name} code gives the checksum {checksum}, not {expected}")
            fastest[name] = min(fastest[name], microseconds)
    pins = re.findall(r"func private @forward_pinned_(\d+)\(", (folder / "pinned/model.mlir").read_text())
    return PinGain(
        width=width,
        pins=[int(rows) for rows in pins],
        microseconds=fastest,
        library_bytes={name: (folder / name / "model.so").stat().st_size for name in fastest},
    )


def run(prefix: Path, folder: Path, quick: bool, results: Results) -> None:
    widths = WIDTHS[:1] if quick else WIDTHS
    progress = Progress("pinning", len(widths))
    for width in widths:
        progress.step(f"an MLP of width {width}")
        try:
            gain = measure(prefix.absolute(), folder / f"pinning-{width}", width)
            results.setdefault("pins", []).append(gain)
        except Failure as failure:
            results["failures"].append(f"pinning an MLP of width {width}: {failure}")
