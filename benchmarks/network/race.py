"""The network benchmark: compiles every case, then times each against OpenVINO and onnxruntime."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import harness_driver, report
from benchmarks.network.cases import Case
from benchmarks.network.linalg import Tensor
from benchmarks.network.ops import Network
from benchmarks.process import Failure, Progress, measure
from benchmarks.results import TOLERANCE, Contest, NetworkResult, Results, Step, wrong_results

# In i8, a difference in an activation's last bit can round it to the next step.
TOLERANCES = {"bf16": 5e-2, "i8": 5e-2}
ONNXRUNTIME_FORMS = {"i8": ["integer"], "w8": ["default", "expanded"], "w4": ["default", "expanded"]}


def write_source(case: Case, path: Path) -> int:
    """Returns how many bytes of weights it has."""
    net, result = case.build()
    with path.open("w") as file:
        for line in net.linalg.module(result, destination=True):
            print(line, file=file)
    return sum(map(len, net.linalg.blobs))


def library_of(case: Case, folder: Path) -> Path:
    return folder / f"{case.compiled.name.replace('?', 'N')}.so"


def compile_case(case: Case, prefix: Path, folder: Path) -> tuple[Step, int]:
    """What compiling took, and the bytes of weights that went in."""
    library = library_of(case, folder)
    source = library.with_suffix(".mlir")
    weights = write_source(case, source)
    strategy = "tenon_cpu_fast" if case.fast else "tenon_cpu"
    try:
        cost = measure([prefix / "bin/tenon-run", source, f"--strategy={strategy}", f"--emit={library}"])
    finally:
        source.unlink()
    return Step(seconds=cost.seconds, megabytes=cost.megabytes), weights


def compile_all(cases: list[Case], prefix: Path, folder: Path, failures: list[str]) -> list[NetworkResult]:
    progress = Progress("compile", len(cases))
    rows = []
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        distinct = dict.fromkeys(case.compiled for case in cases)
        jobs = {compiled: pool.submit(compile_case, compiled, prefix, folder) for compiled in distinct}
        for case in cases:
            try:
                cost, weights = jobs[case.compiled].result()
                size = library_of(case, folder).stat().st_size
            except (Failure, ValueError) as failure:
                cost, weights, size = Step(outcome="failed"), 0, 0
                failures.append(f"compiling {case.name}: {failure}")
            rows.append(
                NetworkResult(
                    case=case.name, compiling=cost, weight_bytes=weights, library_bytes=size, races=[]
                )
            )
            progress.step(f"{case.name}: {report.cost_cell(cost)}")
    return rows


def describe(net: Network, result: Tensor, library: Path, onnx: Path) -> list[list[object]]:
    """The harness's input."""
    lines: list[list[object]] = [["model", "network", 1]]  # Its work is counted in calls.
    for x in net.linalg.arguments:
        lines.append(
            ["indices", net.index_limits[x], *x.shape] if x in net.index_limits else ["argument", 1, *x.shape]
        )
    lines += [["result", *result.shape], ["reference", harness_driver.quote(onnx.absolute())]]
    entries = [("tenon", "library", "destination", library)]
    entries += [
        ("onnxruntime", "onnxruntime", form, onnx) for form in ONNXRUNTIME_FORMS.get(net.types, ["default"])
    ]
    entries.append(("openvino", "openvino", "bf16" if net.types == "bf16" else "f32", onnx))
    return lines + harness_driver.describe_entries(entries)


def run(
    cases: list[Case], prefix: Path, folder: Path, thread_counts: list[int], seconds: float, results: Results
) -> None:
    program, failures = harness_driver.build(), results["failures"]
    results["networks"] = compile_all(cases, prefix, folder, failures)
    compiled = [
        (case, row) for case, row in zip(cases, results["networks"], strict=True) if row["library_bytes"]
    ]
    progress = Progress("time", len(compiled) * len(thread_counts))
    onnx = folder / "network.onnx"
    for case, row in compiled:
        net, result = case.build()
        onnx.write_bytes(net.to_onnx(result))
        lines = describe(net, result, library_of(case, folder), onnx)
        for threads in thread_counts:
            title = f"{case.name}, {report.count(threads, 'thread')}"
            try:
                timings = harness_driver.race(
                    program, lines, threads, seconds, TOLERANCES.get(case.types, TOLERANCE)
                )
            except Failure as failure:
                failures.append(f"{title}: {failure}")
                progress.step(f"{title}: failed")
                continue
            row["races"].append(Contest(threads=threads, timings=timings))
            failures += wrong_results(title, timings)
            progress.step(f"{title}: {report.summary(row['races'][-1])}")
        onnx.unlink()
