#!/usr/bin/env python3
"""Writes docs/reference/ from the ops' TableGen records."""

import argparse
import json
import os
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).absolute().parent.parent
LLVM = Path(os.environ.get("TENON_LLVM_PREFIX", "/usr/lib/llvm-22"))
COMMAND = "docs/make_reference.py"
NOTICE = f"<!-- Generated from the .td files by `{COMMAND}`. Edit those. -->"
# What every op has; the index describes them once.
COMMON_ARGUMENTS = {"target", "bound", "bound_names", "within", "skip_refused", "warn_refused"}
Record = dict[str, Any]

INTRODUCTION = """\
Every op is written `transform.tenon.NAME`. A rewrite has a twin, `transform.tenon.match.NAME`, that takes
the same options, gives the same refusals, and changes nothing. [The contract](../contract.md) says what
all of them promise.

```text
%results = transform.tenon.NAME %target with (option = %param) {option = value, flag}
    : (target and bound types) -> (result types)
```

An option is given as an attribute, or bound to a param in `with`; one of type *handle* can only be bound.
A script takes any leading part of the results. With no results and no `with`, the type is the target's alone.

| Flag | On | Does |
|---|---|---|
| `within` | every op | Aims at each candidate inside the target, and does not consume the handle. |
| `skip_refused` | rewrites | Rewrites the targets that it can, and reports the others as remarks. |
| `warn_refused` | rewrites | The same, with warnings. |

In the examples, the script is the body of a sequence whose argument `%root` is the module, and `!any` is
`!transform.any_op`."""


class Family:
    """The ops that one folder of transform_ops/ defines."""

    def __init__(self, source: Path) -> None:
        self.name = source.parent.name
        self.title = {"cpu": "CPU"}.get(self.name, self.name.replace("_", " ").capitalize())
        command = [LLVM / "bin/llvm-tblgen", "--dump-json", "-I", ROOT, "-I", LLVM / "include", source]
        self.records = json.loads(
            subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True).stdout
        )
        names = self.records["!instanceof"]["Tenon_Op"]
        ops = {self.records[name]["opName"].removeprefix("tenon."): self.records[name] for name in names}
        # A twin is described with its rewrite.
        self.ops = {
            name: op
            for name, op in sorted(ops.items())
            if not (name.startswith("match.") and name.removeprefix("match.") in ops)
        }

    def follow(self, reference: Record) -> Record:
        record: Record = self.records[reference["def"]]
        return record

    def options(self, op: Record) -> Iterator[list[str]]:
        for reference, name in op["arguments"]["args"]:
            if name not in COMMON_ARGUMENTS:
                argument = self.follow(reference)
                kind = self.follow(argument["constraint"])["summary"]
                yield [f"`{name}`", describe_attribute(kind), argument["summary"]]
        for port in map(self.follow, op["handleOptions"]):
            yield [f"`{port['name']}`", "handle", port["summary"]]

    def section(self, name: str, op: Record) -> Iterator[str]:
        yield f"## `{name}`"
        yield op["summary"] + "."
        yield format_description(op["description"])
        yield from table(["Option", "Type", "Meaning"], self.options(op))
        for title, field in ("Result", "producedPorts"), ("Result of the twin", "factPorts"):
            results = map(self.follow, op.get(field, []))
            rows = ([f"`{port['name']}`", port["kind"].lower(), port["summary"]] for port in results)
            yield from table([title, "Type", "Holds"], rows)
        yield "**Handles.** " + describe_effects(op)

    def page(self) -> str:
        parts = [NOTICE, f"# {self.title} ops", "The [index](README.md) has the syntax and the common flags."]
        parts += self.summary("")
        parts += (part for name, op in self.ops.items() for part in self.section(name, op))
        return "\n\n".join(parts) + "\n"

    def summary(self, page: str) -> Iterator[str]:
        rows = (
            [f"[`{name}`]({page}#{name.replace('.', '')})", op["summary"]] for name, op in self.ops.items()
        )
        return table(["Op", "Does"], rows)


def describe_attribute(summary: str) -> str:
    plain = summary.replace(" attribute", "").replace("64-bit signless ", "").replace("64-bit ", "")
    return "flag" if plain == "unit" else plain


def describe_effects(op: Record) -> str:
    if "consumesTarget" not in op:
        return "It reads its handles and leaves the payload as it is."
    target = "consumes its target, unless `within` is set" if op["consumesTarget"] else "consumes no handle"
    return f"It changes the payload, and {target}."


def format_description(text: str) -> str:
    """Labels the blocks of each example, as Markdown doesn't show the words after a fence."""
    roles = r"^```(?:mlir|text) (before|script|after|error)$"
    return re.sub(
        roles, lambda role: f"{role[1].capitalize()}:\n\n{role[0]}", textwrap.dedent(text).strip(), flags=re.M
    )


def table(header: list[str], rows: Iterable[list[str]]) -> Iterator[str]:
    """Nothing if there are no rows."""
    lines = [
        "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row) + " |"
        for row in [header, *rows]
    ]
    if len(lines) > 1:
        yield "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def find_families() -> list[Path]:
    """A family's file is the one that no other includes."""
    sources = set(ROOT.glob("transform_ops/*/*.td"))
    included = (re.findall(r'^include "(.*)"', source.read_text(), re.M) for source in sources)
    return sorted(sources - {ROOT / name for names in included for name in names})


def generate() -> dict[str, str]:
    families = [Family(source) for source in find_families()]
    index = [NOTICE, "# Op reference", INTRODUCTION]
    for family in families:
        index += [f"## [{family.title}]({family.name}.md)", *family.summary(f"{family.name}.md")]
    return {f"{family.name}.md": family.page() for family in families} | {
        "README.md": "\n\n".join(index) + "\n"
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a page is stale")
    parser.add_argument("--output", type=Path, default=ROOT / "docs/reference", help="another folder")
    options = parser.parse_args()
    try:
        pages = generate()
    except subprocess.CalledProcessError:
        sys.exit("error: TableGen failed")
    present = {path.name: path.read_text() for path in options.output.glob("*.md")}
    stale = sorted(name for name in pages | present if pages.get(name) != present.get(name))
    if options.check and stale:
        sys.exit(f"error: stale in {options.output}: {', '.join(stale)}; run {COMMAND}")
    options.output.mkdir(parents=True, exist_ok=True)
    for name in stale:
        if name in pages:
            (options.output / name).write_text(pages[name])
        elif present[name].startswith(NOTICE):
            (options.output / name).unlink()


if __name__ == "__main__":
    main()
