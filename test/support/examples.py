"""Runs the examples in Markdown pages and in the op descriptions of .td files.

    examples.py PATH...    a folder stands for the .md and .td files in it

The words after a block's opening fence say how it is checked:

    mlir before     a payload, for the scripts that follow
    mlir script     is applied to it. A whole module, or the body of a sequence with `%root` and
                    `!any`; named sequences and PDL patterns in column 0 go beside that sequence
    mlir after      what the script leaves, up to names and layout. Without it, nothing may change
    text error      in place of `after`: the script fails, and prints these lines among others
    mlir            must parse
    sh              must succeed
    python          must succeed, after the page's earlier ones; needs --python, and is skipped without
    console         each `$ command` prints the lines below it; `$ echo $?` shows that one failed
    LANG file=NAME  is saved as NAME, for the commands that follow
    LANG from=PATH  is an excerpt of that file of the repository
    text            is not an example
    LANG unchecked  needs root or a build, as does any `./run` line, so .ci/run has to cover it

In expected output and excerpts, `...` stands for any text, or alone for any lines. A page's commands
share a scratch folder that links to the repository's folders, and $PREFIX is an installation.
"""

import argparse
import difflib
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).absolute().parents[2]
FENCE = re.compile(r"^( *)```(.*)\n((?:.*\n)*?)\1```$", re.M)
DECLARATION = r"^transform\.named_sequence private [^\n]*[^{\n]$"
DEFINITION = r"^(?:transform\.named_sequence|pdl\.pattern|module) .*?^\}$"
BESIDE_MAIN = re.compile(f"{DECLARATION}|{DEFINITION}", re.M | re.S)
# An example whose result is too long to show has its payload and its script in one file.
WHOLE_FILE = re.compile(
    r"(.*func\.func.*)^module attributes.*@__transform_main.*?\{$(.*)^ *transform\.yield", re.M | re.S
)
SEPARATOR = "-- next command --"


class Broken(Exception):
    pass


@dataclass(frozen=True)
class Block:
    line: int
    role: str
    text: str


def read_blocks(page: Path) -> list[Block]:
    text = page.read_text()
    return [
        Block(text.count("\n", 0, found.start()) + 1, found[2].strip(), textwrap.dedent(found[3]))
        for found in FENCE.finditer(text)
    ]


def matches(expected: str, actual: str) -> bool:
    """Whether the lines agree, but for `...` and the amount of white space."""

    def lines(text: str) -> list[str]:
        return [" ".join(line.split()) for line in text.splitlines() if line.strip()]

    pattern = "".join(
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in lines(expected)
    )
    return re.fullmatch(pattern, "".join(line + "\n" for line in lines(actual))) is not None


def as_module(script: str) -> str:
    if "@__transform_main" in script:
        return script
    beside = "\n".join(BESIDE_MAIN.findall(script))
    return (
        f"!any = !transform.any_op\nmodule attributes {{transform.with_named_sequence}} {{\n{beside}\n"
        f"transform.named_sequence @__transform_main(%root: !any) {{\n{BESIDE_MAIN.sub('', script)}"
        "transform.yield\n}\n}\n"
    )


class Page:
    def __init__(self, folder: Path, prefix: Path) -> None:
        self.folder = folder
        self.payload: str | None = None
        self.program = ""
        self.environment = os.environ | {"PREFIX": str(prefix)}
        for name in ("benchmarks", "docs", "examples", "strategies"):
            (folder / name).symlink_to(ROOT / name)

    def run(self, *command: str, text: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            input=text,
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=240,
        )

    def output(self, *command: str, text: str = "") -> str:
        done = self.run(*command, text=text)
        if done.returncode:
            raise Broken(f"exit status {done.returncode}:\n{done.stdout}")
        return done.stdout

    def normalize(self, payload: str) -> str:
        return self.output("tenon-opt", text=payload)

    def check_script(self, script: str, outcome: Block | None) -> None:
        if self.payload is None:
            raise Broken("no `mlir before` block comes before this script")
        (self.folder / "example-script.mlir").write_text(as_module(script))
        command = ["tenon-opt", "--transform-preload-library=transform-library-paths=example-script.mlir"]
        command += ["--transform-interpreter", "-o", "example-result.mlir"]
        if outcome and outcome.role == "text error":
            done = self.run(*command, text=self.payload)
            lines = "".join(f"...\n...{line.strip()}...\n" for line in outcome.text.splitlines())
            if done.returncode != 1 or not matches(lines + "...", done.stdout):
                raise Broken(f"expected this error, but got exit status {done.returncode}:\n{done.stdout}")
            return
        self.output(*command, text=self.payload)
        actual = self.normalize((self.folder / "example-result.mlir").read_text())
        expected = self.normalize(outcome.text if outcome else self.payload)
        if actual != expected:
            sides = expected.splitlines(), actual.splitlines(), "documented", "actual"
            raise Broken("the result differs:\n" + "\n".join(difflib.unified_diff(*sides, lineterm="")))

    def check_commands(self, text: str) -> None:
        self.output("bash", "-euo", "pipefail", "-c", re.sub(r"^\./run .*", "", text, flags=re.M))

    def check_session(self, text: str) -> None:
        steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.M)
        if not steps:
            raise Broken("a console block needs a `$ command`")
        # The last line gives the next command the status of this one.
        report = f'status=$?; printf "\\n$status {SEPARATOR}\\n"; (exit $status)'
        script = "".join(f"{command}\n{report}\n" for command, _ in steps)
        printed = re.findall(rf"(.*?)\n(\d+) {SEPARATOR}\n", self.run("bash", "-c", script).stdout, re.S)
        if len(printed) != len(steps):
            raise Broken("the shell stopped early")
        following = [command for command, _ in steps[1:]] + [""]
        for (command, expected), (actual, status), after in zip(steps, printed, following, strict=True):
            if not matches(expected, actual) or (status != "0" and after != "echo $?"):
                raise Broken(f"`{command}` exited with {status} and printed:\n{actual}")

    def check(self, block: Block, outcome: Block | None) -> None:
        key, _, value = block.role.partition(" ")[2].partition("=")
        if block.role == "mlir before":
            self.payload = block.text
        elif block.role == "mlir script":
            self.check_script(block.text, outcome)
        elif block.role == "mlir":
            self.normalize(block.text)
        elif block.role == "sh":
            self.check_commands(block.text)
        elif block.role == "python":
            self.program += "\n" * (block.line - self.program.count("\n")) + block.text
        elif block.role == "console":
            self.check_session(block.text)
        elif key == "file":
            (self.folder / Path(value).name).write_text(block.text)
        elif key == "from":
            if not matches(f"...\n{block.text}...", (ROOT / value).read_text()):
                raise Broken(f"this is not an excerpt of {value}")
        elif block.role != "text" and key != "unchecked":
            raise Broken(f"nothing checks a '{block.role}' block here; see examples.py --help")


def check_page(path: Path, prefix: Path, python: bool) -> tuple[int, list[str]]:
    """Returns the number of blocks, and a message for each broken one."""
    blocks, failures = read_blocks(path), []
    with tempfile.TemporaryDirectory() as folder:
        page, queue = Page(Path(folder), prefix), list(blocks)
        while queue:
            block = queue.pop(0)
            has_outcome = (
                block.role == "mlir script" and queue and queue[0].role in ("mlir after", "text error")
            )
            try:
                page.check(block, queue.pop(0) if has_outcome else None)
            except (Broken, OSError) as error:
                failures.append(f"{path}:{block.line}: error: {error}")
        if python and page.program and (done := page.run(sys.executable, text=page.program)).returncode:
            failures.append(f"{path}: error: its Python failed:\n{done.stdout}")
    return len(blocks), failures


def install(built: Path, prefix: Path) -> None:
    links = {
        "bin": built / "tools",
        "lib/libTenon.so": built / "libTenon.so",
        "share/tenon/strategies": ROOT / "strategies",
    }
    for name, target in links.items():
        (prefix / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / name).symlink_to(target.absolute())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--built", type=Path, required=True, help="the folder of libTenon.so and tools/")
    parser.add_argument("--python", action="store_true", help="this interpreter can import tenon")
    parser.add_argument("paths", type=Path, nargs="+")
    args = parser.parse_args()
    pages = [
        page
        for path in args.paths
        for page in (sorted([*path.glob("*.md"), *path.rglob("*.td")]) if path.is_dir() else [path])
    ]
    llvm = Path(os.environ.get("TENON_LLVM_PREFIX", "/usr/lib/llvm-22"))
    os.environ["PATH"] = f"{args.built.absolute() / 'tools'}:{os.environ['PATH']}:{llvm / 'bin'}"
    with tempfile.TemporaryDirectory() as prefix:
        install(args.built, Path(prefix))
        results = [check_page(page, Path(prefix), args.python) for page in pages]
    failures = [failure for _, found in results for failure in found]
    total = sum(count for count, _ in results)
    print(*failures, f"{total} blocks, {len(failures)} broken", sep="\n")
    sys.exit(bool(failures) or total == 0)


if __name__ == "__main__":
    main()
