"""Shows that the fuzzer can fail: switches off one legality check at a time, in a copy of the source."""

import argparse
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

FUZZER = Path(__file__).absolute().parent
ROOT = FUZZER.parent.parent
MAX_PROGRAMS = 1000


@dataclass(frozen=True)
class Mutant:
    name: str
    file: str
    check: str
    replacement: str
    theme: str
    step: str


def never(name: str, file: str, condition: str, theme: str, step: str) -> Mutant:
    return Mutant(name, file, condition, f"({condition} && false)", theme, step)


def ignored(name: str, file: str, call: str, theme: str, step: str) -> Mutant:
    """For a check of the form `if (auto found = call)`."""
    return Mutant(name, file, call, f"{call}; false", theme, step)


MUTANTS = [
    Mutant(
        "padding-value",
        "transform_ops/layout/InitChain.cpp",
        "return !pads ||",
        "(void)pads;\n  return true ||",
        "layout",
        "lower_packs",
    ),
    Mutant(
        "stack-escape",
        "transform_ops/specialize/StackEscape.cpp",
        "if (!allocation)",
        "if (true)",
        "specialize",
        "outline",
    ),
    Mutant(
        "separate-storage",
        "transform_ops/specialize/SplitOnDisjoint.cpp",
        "return mapping;",
        "auto promise = memref::DistinctObjectsOp::create(rewriter, guard.getLoc(), plan.tested);\n"
        "mapping.map(plan.tested, promise.getResults());\nreturn mapping;",
        "overlaps",
        "split_on_disjoint",
    ),
    never(
        "zero-divisor",
        "analysis/safety/Speculation.cpp",
        "!isNever(divisor, APInt::getZero(width))",
        "branches",
        "hoist",
    ),
    ignored(
        "loop-clobbers",
        "transform_ops/control_flow/Lift.cpp",
        "*clobber = findClobber(frame, op, reads)",
        "invariants",
        "hoist_invariants",
    ),
    Mutant(
        "arguments-alias",
        "analysis/memory/Aliasing.cpp",
        "return !a.global || !b.global;",
        "return false;",
        "forwarding",
        "forward_stores",
    ),
    ignored(
        "vector-dependence",
        "transform_ops/loops/vectorize/Vectorize.cpp",
        "dependences.findBrokenBy(loops, Turn::Op)",
        "overlaps",
        "vectorize",
    ),
    ignored(
        "parallel-dependence",
        "transform_ops/loops/parallel/Parallelize.cpp",
        "findShared(plan, effects, dependences)",
        "overlaps",
        "parallelize",
    ),
    Mutant(
        "private-buffer",
        "transform_ops/loops/parallel/Coverage.cpp",
        "return !mayEscape(scenario, ways, budget);",
        "return !mayEscape(scenario, ways, budget) || true;",
        "scratch",
        "parallelize",
    ),
    ignored(
        "promoted-element",
        "transform_ops/loops/promotion/PromoteReduction.cpp",
        "element, witnesses, loop, accesses, effects, dependences)",
        "updates",
        "promote_reduction",
    ),
    Mutant(
        "slice-dependence",
        "transform_ops/loops/fusion/SliceLegality.cpp",
        "  if (!found)\n    return std::nullopt;\n  isOverlap",
        "  if (true)\n    return std::nullopt;\n  isOverlap",
        "fusion",
        "fuse",
    ),
    Mutant(
        "short-shift",
        "transform_ops/loops/fusion/Shift.cpp",
        "least = legal;",
        "least = legal - 1;",
        "sweeps",
        "fuse",
    ),
    never(
        "stale-ring",
        "transform_ops/loops/fusion/ShrinkBuffers.cpp",
        "!startsAfresh(buffer, loop, algebra)",
        "rings",
        "shrink_buffers",
    ),
    Mutant(
        "absorb-empty",
        "transform_ops/loops/fusion/AbsorbNeighbors.cpp",
        "plan.span.upper.push_back(second);",
        "",
        "borders",
        "absorb_neighbors",
    ),
    Mutant(
        "tile-order",
        "transform_ops/loops/reorder/Reorder.cpp",
        "if (size > 0)\n",
        "if (size > 0 && false)\n",
        "orders",
        "tile",
    ),
    Mutant(
        "interchange-order",
        "analysis/dependence/Order.cpp",
        "if (!first || !second)",
        "if (true)",
        "orders",
        "interchange",
    ),
    Mutant(
        "skew-step",
        "transform_ops/loops/reorder/Skew.cpp",
        "level.getIndex() - shift",
        "level.getIndex()",
        "orders",
        "skew",
    ),
    never(
        "distribute-cycle",
        "transform_ops/loops/reorder/Distribute.cpp",
        "from->second != to->second",
        "statements",
        "distribute",
    ),
    Mutant(
        "expanded-but-read",
        "transform_ops/loops/expansion/ExpandBuffers.cpp",
        "!buffer || buffer->isReadLater",
        "!buffer",
        "scratch",
        "expand_buffers",
    ),
    Mutant(
        "peel-edges",
        "transform_ops/loops/reorder/Peel.cpp",
        "Forms(edges.begin(), falling)",
        "Forms()",
        "orders",
        "peel",
    ),
    Mutant(
        "isolated-iteration",
        "transform_ops/loops/reorder/Isolate.cpp",
        "{{offset - group}, 0}",
        "{{offset}, 0}",
        "meetings",
        "isolate",
    ),
    Mutant(
        "copied-too-early",
        "transform_ops/loops/reorder/CopyTile.cpp",
        "Moment first{0}",
        "Moment first{1}",
        "products",
        "copy_tile",
    ),
    never(
        "effects-cross",
        "transform_ops/patterns/CallPlan.cpp",
        "!isMemoryEffectFree(next)",
        "patterns",
        "replace_with_call",
    ),
]


def hunt(mutant: Mutant, copy: Path, build: str, tools: Path) -> str | None:
    """The first fault that the fuzzer finds in the mutant."""
    source = (copy / mutant.file).read_text()
    if source.count(mutant.check) != 1:
        sys.exit(f"{mutant.file} must hold this exactly once: {mutant.check}")
    (copy / mutant.file).write_text(source.replace(mutant.check, mutant.replacement))
    subprocess.run(shlex.split(build), cwd=copy, check=True, stdout=sys.stderr)
    (copy / mutant.file).write_text(source)
    options = ["--count", str(MAX_PROGRAMS), "--themes", mutant.theme, "--steps", mutant.step, "--stop"]
    command = [sys.executable, str(FUZZER), "--tools", str(copy / tools), *options]
    report = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout
    return next((line for line in report.splitlines() if f": {mutant.step}: " in line), None)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [mutant.name for mutant in MUTANTS]
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="the mutants to try (all)")
    parser.add_argument("--build", default="./run bazel --batch build //tools", help="builds the copy")
    parser.add_argument(
        "--tools", type=Path, default=Path("bazel-bin/tools"), help="where that puts tenon-opt"
    )
    args = parser.parse_args()
    survivors = 0
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "mutant"
        shutil.copytree(ROOT, copy, symlinks=True, ignore=shutil.ignore_patterns("bazel-*"))
        for mutant in (mutant for mutant in MUTANTS if mutant.name in args.only):
            fault = hunt(mutant, copy, args.build, args.tools)
            print(f"{mutant.name}: {fault or f'survived {MAX_PROGRAMS} programs'}", flush=True)
            survivors += fault is None
    return 1 if survivors else 0


if __name__ == "__main__":
    sys.exit(main())
