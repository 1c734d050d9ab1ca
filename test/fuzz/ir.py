"""Reads and joins programs in MLIR's generic form, where each op starts a line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

VALUE = re.compile(r"%\w+(?:#\d+)?")
OP_START = re.compile(r'\s*(?:(%\w+)(?::\d+)? = )?"([\w.]+)"\(([^)]*)\)')
ALIAS = re.compile(r"^(#\w+) = (.*)$", re.M)
MODULE = re.compile(r'^  "builtin.module"\(\) \(\{\n(.*?)^  \}\) \{(.*?)\}', re.M | re.S)
BLOB = re.compile(r'^ +(\w+): ("0x\w*")', re.M)


@dataclass(frozen=True)
class Program:
    """The contents of a module, and the resources that they name."""

    body: str
    blobs: tuple[tuple[str, str], ...] = ()


@dataclass(eq=False)
class Op:
    name: str
    result: str | None
    operands: list[str]
    first_line: int
    last_line: int
    # The op's own lines, without those of the ops in it.
    text: str
    parent: "Op | None"
    # Which of the parent's blocks holds it.
    block: int
    children: list["Op"] = field(default_factory=list)
    # The op that defines each operand, and those that use a result.
    sources: list["Op | None"] = field(default_factory=list)
    users: list["Op"] = field(default_factory=list)
    # In the order of `transform.structured.match`.
    position: int = -1

    def walk(self) -> Iterator["Op"]:
        for child in self.children:
            yield from child.walk()
        yield self

    def ancestors(self) -> Iterator["Op"]:
        op = self.parent
        while op:
            yield op
            op = op.parent

    def following(self) -> list["Op"]:
        siblings = self.parent.children if self.parent else []
        return [op for op in siblings if op.block == self.block and op.position > self.position]

    def result_type(self) -> str:
        return self.text.rsplit(" -> ", 1)[-1]

    def is_terminator(self) -> bool:
        return bool(re.search(r"\.(yield|return|condition|reduce|br|cond_br|switch|in_parallel)$", self.name))


@lru_cache(maxsize=256)
def parse(program: Program) -> list[Op]:
    """Every op, each after the ops in it."""
    ops: list[Op] = []
    open_ops: list[Op] = []
    for number, line in enumerate(program.body.splitlines()):
        parent = open_ops[-1] if open_ops else None
        if start := OP_START.match(line):
            block = parent.text.count("\n") if parent else 0
            op = Op(start[2], start[1], VALUE.findall(start[3]), number, number, line, parent, block)
            if parent:
                parent.children.append(op)
            open_ops.append(op)
        elif parent:
            parent.text += "\n" + line
            parent.last_line = number
        if open_ops and not line.endswith("{") and not line.lstrip().startswith("^"):
            ops.append(open_ops.pop())
            ops[-1].position = len(ops) - 1
    definers = {op.result: op for op in ops}
    for op in ops:
        op.sources = [definers.get(operand.partition("#")[0]) for operand in op.operands]
        for source in filter(None, op.sources):
            source.users.append(op)
    return ops


def resource_section(programs: Sequence[Program]) -> str:
    blobs = dict(blob for program in programs for blob in program.blobs)
    entries = ", ".join(f"{name}: {data}" for name, data in blobs.items())
    return f"{{-# dialect_resources: {{ builtin: {{ {entries} }} }} #-}}\n" if blobs else ""


def join(programs: Sequence[Program]) -> str:
    """One file with a nested module for each program."""
    modules = "".join(f"module attributes {{fuzz.program}} {{\n{program.body}}}\n" for program in programs)
    return f"module {{\n{modules}}}\n{resource_section(programs)}"


def renumber(body: str) -> str:
    """The printer numbers values across the file, so a program's names depend on its neighbours."""
    names: dict[str, str] = {}
    return re.sub(
        r'("[^"]*")|%\w+', lambda found: found[1] or names.setdefault(found[0], f"%{len(names)}"), body
    )


def number_distinct(body: str) -> str:
    """The printer counts distinct attributes through the whole batch."""
    numbers: dict[str, int] = {}
    return re.sub(
        r"distinct\[\d+\]", lambda old: f"distinct[{numbers.setdefault(old[0], len(numbers))}]", body
    )


def split(printed: str) -> list[tuple[Program, str]]:
    """Undoes `join`. Each program comes with the attributes of its module."""
    aliases = dict(ALIAS.findall(printed))
    blobs = dict(BLOB.findall(printed.partition("{-#")[2]))
    programs = []
    for body, attributes in MODULE.findall(printed):
        inlined = re.sub(r"#(?:map|set)\d*\b", lambda alias: aliases[alias[0]], body)
        used = tuple((name, blobs[name]) for name in re.findall(r"dense_resource<(\w+)>", body))
        programs.append((Program(renumber(number_distinct(inlined)), used), attributes))
    return programs
