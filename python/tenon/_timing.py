"""Finds what is slow in a model, and the script that makes it fastest."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _files, _tools
from ._model import check_threads
from ._request import Options, Request, Source

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Tuning(NamedTuple):
    script: str
    """The fastest script's text, for `compile`."""
    report: dict[str, Any]
    """The `tune` of `tenon-run --json`, with the `speedup`."""


def _measure(
    request: Request, inputs: Sequence[Any], threads: int | None, flags: list[str], scratch: Path
) -> tuple[Any, str]:
    """Returns the report of `tenon-run`, and its diagnostics."""
    check_threads(threads)
    words = [f"--input={_files.spell_input(value, scratch / f'input{i}')}" for i, value in enumerate(inputs)]
    words += [*request.words, *flags, "--json"] + [f"--threads={threads}"] * bool(threads)
    output = scratch / "output"
    diagnostics = _tools.run("tenon-run", words, output, scratch, request.stdin)
    return json.loads(output.read_bytes()), diagnostics


def profile(
    model: Source, *inputs: Any, seconds: float = 0.5, threads: int | None = None, **options: Unpack[Options]
) -> dict[str, Any]:
    """Times each kernel, and returns the `profile` of `tenon-run --json`.

    An input is an array, a number, or a string for `--input` such as `"8x16"`. Those left out are random.
    """
    with tempfile.TemporaryDirectory() as name:
        request, flags = Request.make(model, options, Path(name)), ["--profile", f"--bench-time={seconds}"]
        report, diagnostics = _measure(request, inputs, threads, flags, Path(name))
    _tools.show(diagnostics)
    return dict(report["profile"])


def tune(
    model: Source,
    *inputs: Any,
    seconds: float = 60,
    trials: int | None = None,
    threads: int | None = None,
    **options: Unpack[Options],
) -> Tuning:
    """Searches the knobs of the script, or else the strategy's choices, on inputs as for `profile`."""
    with tempfile.TemporaryDirectory() as name:
        script = Path(name) / "tuned.mlir"
        flags = [f"--tune={script}", f"--tune-time={seconds}"]
        flags += [f"--tune-trials={trials}"] * (trials is not None)
        report, _ = _measure(Request.make(model, options, Path(name)), inputs, threads, flags, Path(name))
        return Tuning(script.read_text("utf-8"), report["tune"])
