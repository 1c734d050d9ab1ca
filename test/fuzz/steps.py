"""Applies one step to each program of a batch, in one run of tenon-opt."""

import tempfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ir import Program, join, parse, split
from process import capped

ANY = "!any"
ANY_PARAM = "!transform.any_param"
ANY_VALUE = "!transform.any_value"


@dataclass(frozen=True)
class Step:
    """A rewrite or a strategy. Ops are named by their positions."""

    name: str
    # None stands for the module.
    targets: tuple[int, ...] | None = None
    options: str = ""
    handles: tuple[tuple[str, int], ...] = ()
    params: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # Aims at this result of the target, not at the op.
    result: int | None = None
    # Aims at each op of this name that the matcher accepts, as a `foreach_match` action.
    action_on: str = ""

    def is_strategy(self) -> bool:
        return self.name.startswith("tenon_")

    def tag(self) -> str:
        return f"step{zlib.crc32(repr(self).encode())}"

    def may_refuse(self) -> bool:
        return not self.is_strategy() and not self.action_on and "skip_refused" not in self.options


@dataclass(frozen=True)
class Outcome:
    program: Program
    matched: bool
    applied: bool


def split_handle(parts: str, whole: str, count: int) -> str:
    return f"{parts}:{count} = transform.split_handle {whole} : ({ANY}) -> ({', '.join([ANY] * count)})"


def define_param(name: str, entries: Sequence[str]) -> list[str]:
    if not entries:
        return [
            f"%no_values = transform.get_result %absent[0] : ({ANY}) -> {ANY_VALUE}",
            f"%{name}_param = transform.get_type %no_values : ({ANY_VALUE}) -> {ANY_PARAM}",
        ]
    lines = [
        f"%{name}_{at} = transform.param.constant {entry} -> {ANY_PARAM}" for at, entry in enumerate(entries)
    ]
    merged = ", ".join(f"%{name}_{at}" for at in range(len(entries)))
    return [*lines, f"%{name}_param = transform.merge_handles {merged} : {ANY_PARAM}"]


def invocation(step: Step, op_count: int, prefix: str = "") -> str:
    """The transform ops that apply `step` to `%root`."""
    if step.is_strategy():
        return f"transform.include @{step.name} failures(propagate) (%root) : ({ANY}) -> ()"
    if step.action_on:
        return (
            f'%functions = transform.structured.match ops{{["func.func"]}} in %root : ({ANY}) -> {ANY}\n'
            f"transform.foreach_match in %functions @{step.tag()}_fits -> @{step.tag()}_act"
            f" : ({ANY}) -> {ANY}"
        )
    lines, target, types = [], "%root", [ANY] * (1 + len(step.handles))
    if step.targets == () or step.params:
        lines.append(
            f"%absent = transform.structured.match attributes {{fuzz.absent}} in %root : ({ANY}) -> {ANY}"
        )
    if step.targets == ():
        target = "%absent"
    elif step.targets:
        target = "%target"
        lines += [
            f"%all = transform.structured.match in %root : ({ANY}) -> {ANY}",
            split_handle("%op", "%all", op_count + 1),
            f"%target = transform.merge_handles {', '.join(f'%op#{at}' for at in step.targets)} : {ANY}",
        ]
    if step.result is not None:
        lines.append(f"%value = transform.get_result %target[{step.result}] : ({ANY}) -> {ANY_VALUE}")
        target, types[0] = "%value", ANY_VALUE
    for name, entries in step.params:
        lines += define_param(name, entries)
        types.append(ANY_PARAM)
    bound = ", ".join(
        [f"{name} = %op#{at}" for name, at in step.handles]
        + [f"{name} = %{name}_param" for name, _ in step.params]
    )
    op = f"transform.tenon.{prefix}{step.name} {target} with ({bound}) {{{step.options}}}"
    return "\n".join([*lines, f"{op} : ({', '.join(types)}) -> ()"])


def sequence(name: str, body: str) -> str:
    head = f"transform.named_sequence @{name}(%root: {ANY} {{transform.readonly}})"
    return f"{head} {{\n{body}\ntransform.yield\n}}\n"


def action(step: Step) -> str:
    """The two sequences of its `foreach_match`."""
    call = f"{step.name} %op {{{step.options}}} : {ANY}"
    return f"""transform.named_sequence @{step.tag()}_fits(%op: {ANY} {{transform.readonly}}) -> {ANY} {{
        transform.match.operation_name %op ["{step.action_on}"] : {ANY}
        transform.tenon.match.{call}
        transform.yield %op : {ANY}
    }}
    transform.named_sequence @{step.tag()}_act(%op: {ANY} {{transform.consumed}}) {{
        transform.tenon.{call}
        transform.yield
    }}
    """


def library(steps: Sequence[Step], sequences: str) -> str:
    strategies = sorted({step.name for step in steps if step.is_strategy()})
    declarations = "".join(
        f"transform.named_sequence private @{name}({ANY} {{transform.readonly}})\n" for name in strategies
    )
    sequences += "".join(action(step) for step in dict.fromkeys(steps) if step.action_on)
    header = f"{ANY} = !transform.any_op\nmodule attributes {{transform.with_named_sequence}}"
    return f"{header} {{\n{declarations}{sequences}}}\n"


def standalone_script(program: Program, step: Step) -> str:
    return library([step], sequence("__transform_main", invocation(step, len(parse(program)))))


def batch_script(work: Sequence[tuple[Program, Step]], asks_matcher: bool) -> str:
    """Each program's module gets an attribute for each of the two ops that succeeded."""
    sequences, calls = [], []
    for number, (program, step) in enumerate(work):
        op_count = len(parse(program))
        twins = {"matched": "match."} if asks_matcher and step.may_refuse() else {}
        for mark, prefix in (twins | {"applied": ""}).items():
            body = f'{invocation(step, op_count, prefix)}\ntransform.annotate %root "fuzz.{mark}" : {ANY}'
            sequences.append(sequence(f"{mark}{number}", body))
            calls.append(
                f"transform.include @{mark}{number} failures(propagate) (%program#{number}) : ({ANY}) -> ()"
            )
    main = [
        f"%programs = transform.structured.match attributes {{fuzz.program}} in %root : ({ANY}) -> {ANY}",
        split_handle("%program", "%programs", len(work)),
        f"transform.sequence %root : {ANY} failures(suppress) {{\n^bb0(%unused: {ANY}):",
        *calls,
        "}",
    ]
    return library([step for _, step in work], "".join(sequences) + sequence("fuzz", "\n".join(main)))


def print_generic(programs: Sequence[Program], *flags: str) -> list[tuple[Program, str]]:
    command = [
        "tenon-opt",
        "--mlir-disable-threading",
        "--allow-unregistered-dialect",
        "--mlir-print-op-generic",
        *flags,
    ]
    return split(capped(*command, text=join(programs), seconds=2 + len(programs) // 10))


def normalize(programs: Sequence[Program]) -> list[Program]:
    return [program for program, _ in print_generic(programs)]


def apply(work: Sequence[tuple[Program, Step]], asks_matcher: bool = True) -> list[Outcome]:
    """Raises ToolError on a crash, a definite failure or IR that does not verify."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "script.mlir"
        script.write_text(batch_script(work, asks_matcher))
        printed = print_generic(
            [program for program, _ in work],
            f"--transform-preload-library=transform-library-paths={script}",
            "--transform-interpreter=entry-point=fuzz",
        )
    return [Outcome(program, "fuzz.matched" in marks, "fuzz.applied" in marks) for program, marks in printed]
