"""The kernel benchmark: compiles every model, then times each against the peers."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from benchmarks import harness_driver, report
from benchmarks.libraries import Library
from benchmarks.process import Failure, Progress
from benchmarks.results import Compilation, Race, Results, Step, wrong_results
from benchmarks.workloads import PEERS, TENON_VARIANTS, Workload, describe


@dataclass(frozen=True)
class KernelBenchmark:
    workloads: list[Workload]
    contenders: list[str] | None
    """None for each workload's own."""
    prebuilt: dict[str, Path]
    folder: Path

    def contenders_of(self, workload: Workload) -> list[str]:
        return self.contenders or ["tenon", *workload.variants, *PEERS, "peak"]

    def libraries_of(self, workload: Workload) -> list[Library]:
        names = (name for name in self.contenders_of(workload) if name in ("tenon", *TENON_VARIANTS))
        return [Library(workload.compiled_model, name, self.folder) for name in names]

    def compile(self, prefix: Path, results: Results) -> None:
        libraries = dict.fromkeys(library for w in self.workloads for library in self.libraries_of(w))
        progress = Progress("compile", len(libraries))
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            jobs = {library: pool.submit(library.compile, prefix) for library in libraries}
            for library, job in jobs.items():
                model = describe(library.model)
                try:
                    cost = Step(seconds=job.result().seconds, megabytes=job.result().megabytes)
                except Failure as failure:
                    cost = Step(outcome="failed")
                    results["failures"].append(f"compiling {model} ({library.contender}): {failure}")
                results["compilations"].append(
                    Compilation(model=model, contender=library.contender, cost=cost)
                )
                progress.step(f"{model} ({library.contender}): {report.cost_cell(cost)}")

    def entries_of(self, workload: Workload, results: Results) -> list[harness_driver.Entry]:
        entries = [(name, "library", "destination", path) for name, path in self.prebuilt.items()]
        for library in self.libraries_of(workload):
            if library.path.exists():
                entries.append((library.contender, "library", library.form, library.path))
            else:
                results["failures"].append(f"{workload.name}: {library.path} has not been compiled")
        return entries

    def time(self, program: Path, thread_counts: list[int], seconds: float, results: Results) -> None:
        progress = Progress("time", len(self.workloads) * len(thread_counts))
        for workload in self.workloads:
            model, entries = workload.model, self.entries_of(workload, results)
            peers = [name for name in self.contenders_of(workload) if name in (*PEERS, "peak")]
            for threads in thread_counts:
                title = f"{workload.name}, {report.count(threads, 'thread')}"
                try:
                    timings = harness_driver.time_model(program, model, entries, peers, threads, seconds)
                except Failure as failure:
                    results["failures"].append(f"{title}: {failure}")
                    progress.step(f"{title}: failed")
                    continue
                race = Race(
                    workload=workload.name,
                    group=workload.group,
                    rows=int(model.rows),
                    rank=model.rank,
                    threads=threads,
                    timings=timings,
                )
                results["races"].append(race)
                results["failures"] += wrong_results(title, timings)
                progress.step(f"{title}: {report.summary(race)}")
