"""The tuning benchmark: what `tenon-run --tune` gains, and how near a short search comes to a full one."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.models import to_mlir
from benchmarks.network import cases, race
from benchmarks.process import Failure, Progress
from benchmarks.results import Gain, Results, Shortcut
from benchmarks.workloads import parse_shape

SHAPES = (
    "lora,rows=32",
    "matmul,rows=24,inputs=2048,outputs=2048",
    "mlp,rows=61,inputs=300,outputs=500",
)
NETWORKS = ("basic", "bert")
SEARCHED_SHAPE = "matmul,rows=96,inputs=384,outputs=192"
SCRIPT = Path(__file__).with_name("tuning.mlir")
MINUTE = 60


@dataclass(frozen=True)
class Tool:
    prefix: Path
    folder: Path
    threads: int
    seconds: float

    @property
    def model(self) -> Path:
        return self.folder / "tuning-model.mlir"

    def run(self, *options: str) -> dict[str, Any]:
        command = [str(self.prefix / "bin/tenon-run"), str(self.model), f"--threads={self.threads}", "--json"]
        done = subprocess.run([*command, *options], capture_output=True, text=True)
        if done.returncode:
            raise Failure(f"tenon-run exited with {done.returncode}: {done.stderr[-500:].strip()}")
        return dict(json.loads(done.stdout))

    def tune(self, name: str, *options: str) -> tuple[str, list[dict[str, Any]]]:
        """The option that applies the tuned script, and the trials that were compiled."""
        script = self.folder / f"{name}.mlir"
        searches = self.run(f"--tune={script}", *options)["tune"]["searches"]
        return f"--script={script}", [
            trial for search in searches for trial in search["trials"] if trial["compiled"]
        ]

    def time(self, *contenders: str) -> list[float]:
        """The fastest call of each, in seconds, over runs that owe nothing to the tuner's own race."""
        rounds = [
            [
                self.run(option, "--bench", "--bench-time=0.3")["bench"]["min_ms"] / 1000
                for option in contenders
            ]
            for _ in range(5 if self.seconds >= MINUTE else 1)
        ]
        return [min(times) for times in zip(*rounds, strict=True)]

    def write_model(self, name: str) -> str:
        """Returns its title."""
        if name in NETWORKS:
            race.write_source(cases.parse(name), self.model)
            return name
        workload = parse_shape(name)
        self.model.write_text(to_mlir(workload.model, destination=True))
        return workload.name

    def gain(self, name: str) -> Gain:
        title = self.write_model(name)
        script, trials = self.tune("tuned", f"--tune-time={self.seconds}")
        default, tuned = self.time("--strategy=tenon_cpu", script)
        return Gain(model=title, seconds=self.seconds, trials=len(trials), default=default, tuned=tuned)

    def shortcuts(self) -> list[Shortcut]:
        is_full = self.seconds >= MINUTE
        self.write_model(SEARCHED_SHAPE)
        common = [f"--script={SCRIPT}", f"--tune-time={3600 if is_full else self.seconds}"]
        longest = self.tune("exhaustive", *common)
        found = {"Exhaustive" if is_full else "Exhaustive, but cut short": longest}
        quarter = f"--tune-trials={max(len(longest[1]) // 4, 1)}"
        found["Default"] = self.tune("default", *common, "--tune-trials=1")
        for seed in range(3):
            found[f"A quarter, seed {seed}"] = self.tune(f"quarter{seed}", *common, quarter, f"--seed={seed}")
        times = self.time(*(script for script, _ in found.values()))
        return [
            Shortcut(search=name, trials=len(trials), time=time)
            for (name, (_, trials)), time in zip(found.items(), times, strict=True)
        ]


def run(prefix: Path, folder: Path, threads: int, seconds: float, results: Results) -> None:
    tool = Tool(prefix, folder, threads, seconds)
    progress = Progress("tuning", len(SHAPES + NETWORKS) + 1)
    try:
        results["gains"] = []
        for name in SHAPES + NETWORKS:
            results["gains"].append(gain := tool.gain(name))
            progress.step(f"{gain['model']}: {gain['default'] / gain['tuned']:.2f} times as fast")
        results["shortcuts"] = tool.shortcuts()
        progress.step("searched a script with a poor default")
    except Failure as failure:
        results["failures"].append(f"tuning: {failure}")
