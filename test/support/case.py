"""Applies a strategy through the plugin in stock mlir-opt, and runs the payload before and after.

// STRATEGY: NAME      the strategy
// EXPECT: LINE        the next line that @main prints
// MUST: change        @kernel differs
// MUST: new-function  the module gains a function
// MUST: lack REGEX    no line of @kernel matches; likewise `more`, `fewer`, and `lift` for less nested
"""

import re
import sys
from pathlib import Path

from execute import execute, tool


def directives(name: str, source: str) -> list[str]:
    prefix = f"// {name}:"
    return [line.removeprefix(prefix).strip() for line in source.splitlines() if line.startswith(prefix)]


def kernel_lines(module: str) -> list[str]:
    lines = module.splitlines()
    start = next(i for i, line in enumerate(lines) if re.match(r"  func\.func (\w+ )?@kernel\(", line))
    return lines[start : lines.index("  }", start)]


def indents(pattern: str, module: str) -> list[int]:
    return [len(line) - len(line.lstrip()) for line in kernel_lines(module) if re.search(pattern, line)]


def is_met(demand: str, before: str, after: str) -> bool:
    match demand.split(" ", 1):
        case ["change"]:
            return kernel_lines(before) != kernel_lines(after)
        case ["new-function"]:
            return before.count("func.func") < after.count("func.func")
        case ["lack", pattern]:
            return not indents(pattern, after)
        case ["more", pattern]:
            return len(indents(pattern, before)) < len(indents(pattern, after))
        case ["fewer", pattern]:
            return len(indents(pattern, before)) > len(indents(pattern, after))
        case ["lift", pattern]:
            return sum(indents(pattern, before)) > sum(indents(pattern, after))
    sys.exit(f"unknown demand: {demand}")


def main() -> None:
    source = Path(sys.argv[-1]).read_text()
    [strategy] = directives("STRATEGY", source)
    before = tool("mlir-opt", text=source)
    after = tool(*sys.argv[1:-1], f"--transform-interpreter=entry-point={strategy}", text=source)
    # -O0 keeps a wrongly hoisted trap, and -O3 acts on a false promise to LLVM.
    for name, payload, levels in (("before", before, ("-O0",)), ("after", after, ("-O0", "-O3"))):
        printed = [line.strip() for line in execute(payload, levels).splitlines()]
        if printed != directives("EXPECT", source):
            sys.exit(f"{payload}\n{name} @{strategy}, the payload printed {printed}")
    for demand in directives("MUST", source):
        if not is_met(demand, before, after):
            sys.exit(f"{after}\nnot met: {demand}")


if __name__ == "__main__":
    main()
