"""Aims every op of the .td files at what it does not expect, and gives it options that it cannot take."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

HERE = Path(__file__).absolute().parent
sys.path += [str(HERE.parent / "support"), str(HERE.parent.parent / "docs")]

from aim.choice import AIMS  # noqa: E402
from aim.patterns import PATTERNS  # noqa: E402
from ir import Program, parse  # noqa: E402
from make_reference import ROOT, Family  # noqa: E402
from process import Problem, each  # noqa: E402
from steps import Outcome, Step, apply, normalize  # noqa: E402

# Values for the options that have no default, so that an op gets as far as its target.
REQUIRED = {
    "tiles": "[2, 2, 2]",
    "register_tile": "[2, 4, 2]",
    "constants": "[1]",
    "size": "2",
    "layout": "[0, 2, 0]",
    "callee": "@callee",
    "file": PATTERNS,
    "files": '["absent.safetensors"]',
    "constraint": '"TenonIsContraction"',
}
# These only prepare bufferization and lowering, which the random programs get from stock passes.
NOT_FUZZED = {
    "bufferize",
    "plan_buffers",
    "check_arguments",
    "record_equal_sizes",
    "protect_arguments",
    "copy_strided_views",
    "release_handles",
    "flatten_alloca_scope",
    "store_as_bytes",
    "free_library_name",
    "expand_complex",
    "lower_to_loops",
    "lower_vectors",
    "expand_arithmetic",
    "lower_to_branches",
    "convert_to_llvm",
    "lower_to_openmp",
    "approximate_math",
    "lower_elementwise",
    "lower_quant_cast",
    "lower_softmax",
    "lower_tosa",
    "use_storage_types",
    # It gives a program its meaning, so there is no result to keep. Its reader has a libFuzzer target.
    "bind_weights",
    # Only a tuned kernel has several passes over a tile, so pipeline.py tries these.
    "prefetch_tile",
    "prefetch_copies",
    # These change the rounding, so only pipeline.py tries them.
    "factor_sum",
    "fold_scale_and_shift",
    "widen_sum",
    "winograd",
}


@dataclass(frozen=True)
class Case:
    what: str
    step: Step
    # None if either outcome is right.
    succeeds: bool | None = None


def cases(name: str, options: dict[str, str], is_rewrite: bool, payload: Program) -> Iterator[Case]:
    def with_defaults(*more: str, but: str = "") -> Step:
        given = [
            f"{option} = {REQUIRED[option]}" for option in options if option in REQUIRED and option != but
        ]
        return Step(name, options=", ".join([*given, *more]))

    ops = parse(payload)
    loop = next(op.position for op in ops if op.name == "affine.for")
    yield Case("all in the module", with_defaults("within", *["skip_refused"] * is_rewrite))
    yield Case("an empty handle", replace(with_defaults(), targets=()), succeeds=True)
    yield Case("one op twice", replace(with_defaults(), targets=(loop, loop)), False if is_rewrite else None)
    for op in ops:
        yield Case(f"{op.name} at {op.position}", replace(with_defaults(), targets=(op.position,)))
    for option, kind in options.items():
        step = replace(with_defaults(but=option), targets=(loop,))
        if kind == "handle":
            for at in (0, loop, loop + 1, len(ops)):
                yield Case(f"{option} bound to op {at}", replace(step, handles=((option, at),)))
            continue
        is_typed = not kind.startswith("any")
        wrong = replace(step, params=((option, ("affine_set<() : (0 == 0)>",)),))
        yield Case(f"{option} of a wrong type", wrong, False if is_typed else None)
        # A list may be spread over a param.
        is_list = "array" in kind
        for count in (0, 3):
            miscounted = replace(step, params=((option, ("1",) * count),))
            yield Case(f"{option} with {count} entries", miscounted, None if is_list else False)


def find_problem(case: Case, outcome: Outcome | Problem, payload: Program, is_rewrite: bool) -> str:
    if isinstance(outcome, Problem):
        return f"{outcome.kind}\n{outcome.detail}"
    if case.succeeds not in (None, outcome.applied):
        return "was accepted" if outcome.applied else "was refused"
    if is_rewrite and case.step.may_refuse() and outcome.matched != outcome.applied:
        return "the matcher and the applier disagree"
    may_change = is_rewrite and outcome.applied and case.step.targets != ()
    return "" if may_change or outcome.program == payload else "changed the payload"


def check(name: str, options: dict[str, str], payload: Program) -> Iterator[str]:
    is_rewrite = not name.startswith("match.")
    if is_rewrite and name not in NOT_FUZZED and not any(aim.name == name for aim in AIMS):
        yield f"{name}: the fuzzer has no aim for it"
    chosen = list(cases(name, options, is_rewrite, payload))
    work = [(payload, case.step) for case in chosen]
    outcomes = each(
        lambda part: apply(part, is_rewrite), work, "crashed, failed definitely or made invalid IR"
    )
    for case, outcome in zip(chosen, outcomes, strict=True):
        if problem := find_problem(case, outcome, payload, is_rewrite):
            yield f"{name}, {case.what}: {problem}"


def main() -> int:
    [payload] = normalize([Program((HERE / "Inputs" / "oddities.mlir").read_text())])
    problems: list[str] = []
    count = 0
    sources = sorted(ROOT.glob("transform_ops/*/*Ops.td"))
    for family in (Family(source) for source in sources if "interfaces/Rewrite.td" in source.read_text()):
        for name, op in family.ops.items():
            if not sys.argv[1:] or name in sys.argv[1:]:
                problems += check(name, {row[0].strip("`"): row[1] for row in family.options(op)}, payload)
                count += 1
    print(*problems, f"{count} ops, {len(problems)} problems", sep="\n")
    return 1 if problems or not count else 0


if __name__ == "__main__":
    sys.exit(main())
