"""Runs the package's own `tenon-run` and `tenon-opt`.

MLIR has no assertions to stop a script that breaks a precondition, so whatever runs a script does so in
another process. That also keeps LLVM out of this one, where another library may have loaded its own.
"""

from __future__ import annotations

import os
import re
import signal
import subprocess
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from ._native import Error

FOLDER = Path(__file__).parent / "bin"
_CANNOT_START = 127


class CompileWarning(UserWarning):
    """The compiler warned, but went on."""


def run(tool: str, words: Sequence[str | Path], output: Path, scratch: Path, stdin: bytes = b"") -> str:
    """Returns the diagnostics of a tool that writes `output`. With `--json`, that is what it prints."""
    try:
        done = subprocess.run([FOLDER / tool, *words], input=stdin, capture_output=True)
    except (OSError, ValueError) as error:
        raise Error(f"cannot run {tool}: {error}") from error
    diagnostics = done.stderr.decode(errors="replace").replace(f"{scratch}{os.sep}", "").strip()
    diagnostics = re.sub(f"^{tool}: ", "", diagnostics, flags=re.MULTILINE)
    # The report follows whatever a script or a model prints.
    printed = done.stdout
    if "--json" in words and (start := (b"\n" + printed).rfind(b"\n{\n")) >= 0:
        output.write_bytes(printed[start:])
        printed = printed[:start]
    print(printed.decode(errors="replace"), end="")
    # Where SIGCHLD is ignored, every status reads as 0.
    if done.returncode == 0 and output.exists():
        return diagnostics
    if done.returncode < 0:
        diagnostics += f"\nerror: {tool} was stopped: {signal.strsignal(-done.returncode)}"
    elif done.returncode == _CANNOT_START:
        diagnostics += "\nerror: Tenon needs MLIR 22; on Debian, install libmlir-22-dev and libomp-22-dev"
    raise Error(diagnostics.strip())


def show(diagnostics: str) -> None:
    """Passes on what a tool said that succeeded, to the caller of the package's function."""
    if "warning: " in diagnostics:
        warnings.warn(diagnostics, CompileWarning, stacklevel=3)
    elif diagnostics:
        print(diagnostics, file=sys.stderr)
