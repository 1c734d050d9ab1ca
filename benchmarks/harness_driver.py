"""Builds the program in harness/, and has it time one workload."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.models import Model
from benchmarks.onnx_export import to_onnx
from benchmarks.process import CACHE, LLVM, OPENMP, Command, Failure, measure
from benchmarks.results import TOLERANCE, Timing, is_correct
from benchmarks.workloads import argument_shapes, flops, result_shape

PEER_PREFIX = CACHE / "bench-env"
SOURCES = Path(__file__).parent / "harness"
Entry = tuple[str, str, str, Path]  # The contender, its engine, the form, and the file that it loads.


def build() -> Path:
    """Compiles the harness, unless these sources have been compiled for these peers and this CPU."""
    libraries = PEER_PREFIX / "lib"
    openvino = sorted(libraries.glob("libopenvino_c.so*"))
    if not openvino:
        raise Failure(f"the peers are not in {PEER_PREFIX}: `./run bench` installs them")
    command: Command = [
        LLVM / "bin/clang++",
        "-std=c++17",
        "-O3",
        "-march=native",
        "-Wall",
        "-Werror",
        *OPENMP,
    ]
    command += [
        "-isystem",
        PEER_PREFIX / "include",
        "-isystem",
        PEER_PREFIX / "include/onnxruntime/core/session",
    ]
    command += [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lonnxruntime", "-lopenblas", openvino[0]]
    inputs = [command, cpu_name(), sorted(path.read_bytes() for path in SOURCES.iterdir())]
    program = PEER_PREFIX / f"harness-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]}"
    if not program.exists():
        measure([command[0], *sorted(SOURCES.glob("*.cpp")), *command[1:], "-o", program])
    return program


def cpu_name() -> str:
    lines = Path("/proc/cpuinfo").read_text().split("\n\n")[0].splitlines()
    info = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    details = ", ".join(f"{key} {info[key]}" for key in ("cpu family", "model", "CPU part") if key in info)
    return f"{info.get('model name', os.uname().machine)} ({details})"


def cores() -> list[int]:
    """One CPU of each core that this process may use."""
    topology = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    by_core = {Path(topology.format(cpu)).read_text(): cpu for cpu in sorted(os.sched_getaffinity(0))}
    return list(by_core.values())


def quote(text: str | Path) -> str:
    return '"' + str(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def peer_entries(model: Model, weights: list[bytes], peer: str, folder: Path) -> Iterator[Entry]:
    """Every form in which a peer might be fastest."""
    if peer == "peak":
        yield peer, peer, "registers", folder
    elif peer == "openblas":
        yield peer, peer, "exported", folder
        if weights:
            yield peer, peer, "transposed", folder
        # OpenBLAS 0.3.34 crashes on a batch of products small enough for its small-matrix kernels.
        if model.kind == "scores" and int(model.rows) * model.inputs * model.outputs > 100**3:
            yield peer, peer, "batched", folder
    else:
        for form in ("matmul", "gemm") if weights else ("matmul",):
            path = folder / f"{form}.onnx"
            if not path.exists():
                path.write_bytes(to_onnx(model, weights, form))
            yield peer, peer, form, path


def describe_entries(entries: list[Entry]) -> list[list[object]]:
    return [
        ["entry", quote(name), engine, form, quote(path.absolute())] for name, engine, form, path in entries
    ]


def describe(model: Model, libraries: list[Entry], peers: list[str], folder: Path) -> Iterator[list[object]]:
    """The harness's input, line by line. The files that it names are written to `folder`."""
    yield ["model", model.kind, flops(model)]
    for name, shape in argument_shapes(model).items():
        # With these bounds, every term of the model counts in the check of its result.
        depth = {"x": 1, "alpha": 1, "b": model.rank}.get(name, model.inputs)
        yield ["argument", depth**-0.5, *shape]
    weights = model.weights()
    for index, shape in enumerate(model.constants()):
        (folder / f"w{index}").write_bytes(weights[index])
        yield ["constant", quote(folder / f"w{index}"), *shape]
    yield ["result", *result_shape(model)]
    entries = libraries + [entry for peer in peers for entry in peer_entries(model, weights, peer, folder)]
    yield from describe_entries(entries)


def environment(threads: int) -> dict[str, str]:
    tuning = ("OMP_", "KMP_", "GOMP_", "OPENBLAS_", "GOTO", "DNNL_", "ONEDNN_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(tuning)}
    counts = {"OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": str(threads)}
    # Idle workers spin for 5 ms, or 2^24 cycles: enough to span the gaps within a turn.
    spinning = {"KMP_BLOCKTIME": "5", "OPENBLAS_THREAD_TIMEOUT": "24"}
    return inherited | counts | spinning | {"KMP_AFFINITY": "disabled"}


def best_forms(output: str, tolerance: float = TOLERANCE) -> dict[str, Timing]:
    """Each contender's fastest form; or a wrong one, so that no wrong result goes unreported."""
    forms: dict[str, list[Timing]] = {}
    for line in output.splitlines():
        contender, form, version, work, error, *turns = line.split("\t")
        forms.setdefault(contender, []).append(
            Timing(
                form=form,
                version=version,
                flops=float(work),
                error=min(float(error), 1),
                tolerance=tolerance,
                turns=list(map(float, turns)),
            )
        )
    return {
        contender: min(timings, key=lambda timing: (is_correct(timing), min(timing["turns"])))
        for contender, timings in sorted(forms.items())
    }


def race(
    program: Path, workload: list[list[object]], threads: int, seconds: float, tolerance: float
) -> dict[str, Timing]:
    minimum_rounds = 3
    lines = [*workload, ["cpus", *cores()[:threads]], ["duration", seconds, minimum_rounds]]
    text = "".join(" ".join(map(str, line)) + "\n" for line in lines)
    done = subprocess.run([program], input=text, capture_output=True, text=True, env=environment(threads))
    if done.returncode:
        raise Failure(f"the harness exited with {done.returncode}: {done.stderr.strip()}")
    return best_forms(done.stdout, tolerance)


def time_model(
    program: Path, model: Model, libraries: list[Entry], peers: list[str], threads: int, seconds: float
) -> dict[str, Timing]:
    with tempfile.TemporaryDirectory(prefix="tenon-bench-") as folder:
        return race(
            program, list(describe(model, libraries, peers, Path(folder))), threads, seconds, TOLERANCE
        )
