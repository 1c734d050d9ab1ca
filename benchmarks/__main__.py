"""Measures Tenon's networks and kernels against the vendor libraries, and its rewrites against stock passes.

A step that runs in full, with nothing selected or shortened, also updates its own tables in the README and
in docs/benchmarks.md.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from benchmarks import calls, harness_driver, pages, pinning, plot, report, rewrites, scaling, tuning
from benchmarks.kernels import KernelBenchmark
from benchmarks.loops import race as loop_race
from benchmarks.loops.kernels import KERNELS
from benchmarks.models import KINDS, positive
from benchmarks.network import cases, race
from benchmarks.process import Failure
from benchmarks.results import Results
from benchmarks.workloads import CONTENDERS, SIZES, Workload, parse_shape, suite

ROOT = Path(__file__).parent.parent
OUTPUT = ROOT / "dist/bench"
STEPS = ("networks", "compile", "time", "loops", "scaling", "calls", "rewrites", "tuning", "pinning")


def shape(text: str) -> Workload:
    try:
        return parse_shape(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(error) from None


def network(text: str) -> cases.Case:
    try:
        return cases.parse(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(error) from None


def prebuilt(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    if not name.isidentifier() or name in CONTENDERS or not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"'{text}' is not a new contender's name, '=', and a file")
    return name, Path(path)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--prefix", type=Path, default=OUTPUT / "prefix", help="an installed Tenon (default: a new build)")
    add(
        "--quick", action="store_true", help="small networks, fewer workloads and turns, and smaller rewrites"
    )
    add(
        "--network",
        type=network,
        nargs="+",
        help="networks in place of the suite, as NAME[,SIZE=N...][,TYPES][,small][,dynamic][,fast]. "
        "benchmarks/networks.py --help lists the names and their sizes",
    )
    add(
        "--shape",
        type=shape,
        nargs="+",
        help="workloads in place of the suite, as KIND[,SIZE=N...][,dynamic]. "
        f"Kinds: {', '.join(KINDS)}. Sizes: {', '.join(SIZES)}",
    )
    add("--nest", choices=KERNELS, nargs="+", metavar="NAME", help=f"loop kernels, of {', '.join(KERNELS)}")
    add("--contenders", choices=CONTENDERS, nargs="+", metavar="NAME", help=f"of {', '.join(CONTENDERS)}")
    add(
        "--library",
        type=prebuilt,
        nargs="+",
        default=[],
        metavar="NAME=FILE",
        help="more contenders, prebuilt",
    )
    add("--threads", type=positive, nargs="+", help="thread counts (default: 1 and 2)")
    add("--seconds", type=float, help="how long to time each workload on each thread count, at least")
    add("--steps", choices=STEPS, nargs="+", metavar="STEP", help=f"of {', '.join(STEPS)}")
    add("--work", type=Path, help="keep the models and libraries here, so that steps can be run apart")
    add("--output", type=Path, default=OUTPUT, help="for the JSON, tables and plot")
    add("--publish", type=Path, metavar="JSON", help="only update the pages, from an earlier run's results")
    options = parser.parse_args()

    selections = ("quick", "network", "shape", "nest", "contenders", "library", "threads", "seconds")
    options.is_full = not any(getattr(options, name) for name in selections)
    implied = ["networks"] if options.network else []
    if options.shape or options.contenders:
        implied += ["compile", "time"]
    if options.nest:
        implied += ["loops"]
    options.steps = options.steps or implied or STEPS
    if ("compile" in options.steps) != ("time" in options.steps) and not options.work:
        parser.error("compiling and timing apart needs --work")
    if options.library and len(options.shape or []) != 1:
        parser.error("--library needs the one --shape that it was compiled for")
    cores = len(harness_driver.cores())
    options.threads = options.threads or [1, 2][:cores]
    if max(options.threads) > cores:
        parser.error(f"--threads: there are only {report.count(cores, 'core')} to pin threads to")
    return options


def measure(options: argparse.Namespace, folder: Path) -> Results:
    machine = harness_driver.cpu_name()
    results = Results(
        machine=machine, races=[], compilations=[], rewrites=[], networks=[], scaling=[], failures=[]
    )
    if "networks" in options.steps:
        chosen = options.network or cases.suite(small=options.quick)
        seconds = options.seconds or (0.2 if options.quick else 1)
        race.run(chosen, options.prefix, folder, options.threads, seconds, results)
    workloads = options.shape or [workload for workload in suite() if workload.quick or not options.quick]
    kernels = KernelBenchmark(workloads, options.contenders, dict(options.library), folder)
    if "compile" in options.steps:
        harness_driver.build()
        kernels.compile(options.prefix, results)
    if "time" in options.steps:
        seconds = options.seconds or (1 if options.quick else 2)
        kernels.time(harness_driver.build(), options.threads, seconds, results)
    if "loops" in options.steps:
        loop_race.run(options.prefix, folder, options.nest or list(KERNELS), options.quick, results)
    if "scaling" in options.steps:
        scaling.run(options.prefix, folder, results)
    if "calls" in options.steps:
        calls.run(options.prefix, results)
    if "rewrites" in options.steps:
        sizes, patience = ([1000], 2) if options.quick else ([1000, 10000], 5)
        rewrites.run(sizes, options.prefix, folder, patience, results)
    if "tuning" in options.steps:
        seconds = options.seconds or (3 if options.quick else tuning.MINUTE)
        tuning.run(options.prefix, folder, options.threads[0], seconds, results)
    if "pinning" in options.steps:
        pinning.run(options.prefix, folder, options.quick, results)
    return results


def save(results: Results, output: Path) -> None:
    regions = pages.manual_regions(results)
    tables = "".join(f"\n## {name.capitalize()}\n\n{text}\n" for name, text in regions.items())
    (output / "results.json").write_text(json.dumps(results, indent=1) + "\n")
    (output / "results.md").write_text("# Benchmark results\n" + tables)
    if drawing := plot.to_svg(results["races"]):
        (output / "benchmarks.svg").write_text(drawing)
    print(tables, end="")


def run(options: argparse.Namespace) -> list[str]:
    """Returns what went wrong."""
    if not (options.prefix / "lib/libTenon.so").exists():
        raise Failure(f"Tenon is not installed in {options.prefix}")
    with tempfile.TemporaryDirectory(prefix="tenon-bench-") as scratch:
        folder = options.work or Path(scratch)
        for needed in (folder, options.output):
            needed.mkdir(parents=True, exist_ok=True)
        results = measure(options, folder)
    save(results, options.output)
    if options.is_full and not results["failures"]:
        pages.update(results, ROOT)
    return results["failures"]


def main() -> None:
    options = parse_options()
    try:
        if options.publish:
            pages.update(json.loads(options.publish.read_text()), ROOT)
        elif failures := run(options):
            sys.exit("\n".join(f"error: {failure}" for failure in failures))
    except (Failure, OSError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
