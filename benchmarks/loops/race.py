"""The benchmark of loop nests: `@tenon_loops` against C compilers, and two threads against one."""

import json
import subprocess
import sys
from pathlib import Path

from benchmarks import harness_driver
from benchmarks.loops.kernels import KERNELS, record
from benchmarks.loops.nest import Nest
from benchmarks.process import LLVM, Command, Failure, Progress, measure
from benchmarks.results import LoopRace, Results

# Like Tenon, no compiler may fuse a multiply and an add.
C_FLAGS = ["-O3", "-march=native", "-ffp-contract=off", "-fPIC", "-shared"]
COMPILERS: dict[str, Command] = {
    "clang": [LLVM / "bin/clang"],
    "polly": [LLVM / "bin/clang", "-mllvm", "-polly", "-mllvm", "-polly-vectorizer=stripmine"],
    "gcc": ["gcc"],
}
STRATEGIES = {
    "tenon": ["--strategy=tenon_loops"],
    "threads": ["--strategy=tenon_loops", "--strategy=tenon_parallelize_loops"],
}
ROUNDS = 7
QUICK_SHARE = 4


def build(prefix: Path, folder: Path, nest: Nest, may_alias: bool, with_threads: bool) -> list[Path]:
    source, payload = folder / "kernel.c", folder / "kernel.mlir"
    source.write_text(nest.as_c(may_alias))
    payload.write_text(nest.as_mlir(may_alias))
    commands: dict[str, Command] = {
        name: [*compiler, *C_FLAGS, source, "-o"] for name, compiler in COMPILERS.items()
    }
    for name in STRATEGIES if with_threads else ["tenon"]:
        commands[name] = [prefix / "bin/tenon-run", payload, *STRATEGIES[name], "--emit"]
    for name, command in commands.items():
        measure([*command, folder / f"{name}.so"])
    return [folder / f"{name}.so" for name in commands]


def time_libraries(libraries: list[Path], nest: Nest, rounds: int) -> dict[str, float]:
    cores = harness_driver.cores()[:2]
    places = ",".join(f"{{{core}}}" for core in cores)
    environment = harness_driver.environment(len(cores)) | {"OMP_PROC_BIND": "true", "OMP_PLACES": places}
    del environment["KMP_AFFINITY"]
    # Otherwise a kernel's temporaries would cost page faults in every call.
    environment |= {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(1 << 30)}
    command: Command = [sys.executable, "-P", Path(__file__).with_name("timer.py"), *libraries]
    command += [f"--size={nest.size}", f"--rounds={rounds}", "--ranks"]
    command += [str(array.rank) for array in nest.arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    if done.returncode:
        raise Failure(done.stderr.strip() or f"the calls exited with {done.returncode}")
    return dict(json.loads(done.stdout))


def run(prefix: Path, folder: Path, names: list[str], quick: bool, results: Results) -> None:
    progress = Progress("loops", 2 * len(names))
    for name in names:
        size = KERNELS[name][1] // (QUICK_SHARE if quick else 1)
        nest = record(name, size)
        for may_alias in (False, True):
            title = name + " that may alias" * may_alias
            progress.step(title)
            with_threads = not may_alias and len(harness_driver.cores()) > 1
            try:
                libraries = build(prefix, folder.absolute(), nest, may_alias, with_threads)
                seconds = time_libraries(libraries, nest, 1 if quick else ROUNDS)
            except Failure as failure:
                results["failures"].append(f"{title}: {failure}")
                continue
            race = LoopRace(kernel=name, size=size, may_alias=may_alias, seconds=seconds)
            results.setdefault("loops", []).append(race)
