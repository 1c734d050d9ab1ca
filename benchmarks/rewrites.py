"""The rewrite benchmark: what each strategy takes, beside parsing and beside the nearest stock pass."""

import filecmp
from pathlib import Path

from benchmarks import payloads, report
from benchmarks.process import LLVM, Command, Crash, Failure, Progress, Timeout, measure, stock_opt
from benchmarks.results import Results, Rewrite, Step

STOCK_SCRIPTS = Path(__file__).parent / "stock.mlir"

# For each kind of payload: Tenon's strategy, and the stock pass, or sequence in stock.mlir, nearest to it.
RIVALS = {
    "pin": ("tenon_pin_annotated", ""),
    "pin-wide": ("tenon_pin_annotated", ""),
    "hoist": ("tenon_hoist", "--loop-invariant-code-motion"),
    "hoist-deep": ("tenon_hoist", "--loop-invariant-code-motion"),
    "outline": ("tenon_outline_annotated", "loop.outline"),
    "pack": ("tenon_lower_packs", "structured.lower_pack"),
    "forward": ("tenon_forward_stores", "--affine-scalrep"),
    "fuse": ("tenon_fuse_loops", "--affine-loop-fusion"),
    "patterns": ("__transform_main", ""),
}
# The kinds whose sequence is not a shipped strategy.
SCRIPTS = {"patterns": Path(__file__).parent.parent / "examples/relu_matmul/with_pdll.mlir"}


def stock_command(name: str) -> Command:
    if name.startswith("--"):
        return [LLVM / "bin/mlir-opt", name]
    return [
        LLVM / "bin/mlir-opt",
        f"--transform-preload-library=transform-library-paths={{{STOCK_SCRIPTS}}}",
        f"--transform-interpreter=entry-point={name}",
    ]


def best_of(command: Command, timeout: float) -> Step:
    """The fastest of three runs, or of fewer once they have taken a second."""
    costs = [measure(command, timeout)]
    while len(costs) < 3 and sum(cost.seconds for cost in costs) < 1:
        costs.append(measure(command, timeout))
    best = min(costs, key=lambda cost: cost.seconds)
    return Step(seconds=best.seconds, megabytes=best.megabytes)


def measure_kind(
    kind: str, units: int, prefix: Path, folder: Path, patience: float, failures: list[str]
) -> dict[str, Step]:
    strategy, stock = RIVALS[kind]
    payload = folder / "payload.mlir"
    payload.write_text(payloads.KINDS[kind](units))
    commands = {"parse": stock_opt(prefix), "tenon": stock_opt(prefix, strategy, library=SCRIPTS.get(kind))}
    if stock:
        commands["stock"] = stock_command(stock)

    steps: dict[str, Step] = {}
    for name, command in commands.items():
        timeout = patience if name == "stock" else 60
        output = folder / f"{name}.mlir"
        try:
            steps[name] = best_of([*command, payload, "-o", output], timeout)
            if name == "tenon" and filecmp.cmp(output, folder / "parse.mlir", shallow=False):
                raise Failure(f"@{strategy} changed nothing")
        except Failure as failure:
            outcome = {Timeout: f"over {timeout:g} s", Crash: "crashes"}.get(type(failure))
            steps[name] = Step(outcome=outcome or "failed")
            # That stock MLIR is slow or crashes is a finding, not a fault of the run.
            if name == "tenon" or not outcome:
                failures.append(f"{kind} at {units} ({name}): {failure}")
            if name == "parse":
                break
    return steps


def run(sizes: list[int], prefix: Path, folder: Path, patience: float, results: Results) -> None:
    """`patience` is how many seconds a stock pass gets."""
    progress = Progress("rewrite", len(RIVALS) * len(sizes))
    for kind, (_, stock) in RIVALS.items():
        for units in sizes:
            steps = measure_kind(kind, units, prefix, folder, patience, results["failures"])
            results["rewrites"].append(Rewrite(kind=kind, units=units, stock_name=stock, steps=steps))
            cells = (f"{name} {report.cost_cell(step)}" for name, step in steps.items())
            progress.step(f"{kind} at {units}: {'; '.join(cells)}")
