"""For the authors of scripts: what one does to a payload, which rewrites apply, and what is slow."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _files, _tools
from ._model import check_threads
from ._request import Options, Request, Source, as_file, as_list, read_source

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _interpret(sequence: str) -> str:
    return f"--transform-interpreter=entry-point={{{sequence.removeprefix('@')}}}"


def _preload(script: Path | bytes, scratch: Path) -> str:
    """The pass can't name standard input, nor a path with a comma. A copy keeps the places of the ops."""
    copy = scratch / "script"
    name, text = (script, b"") if isinstance(script, Path) else ("-", script)
    _tools.run("tenon-opt", [name, "--emit-bytecode", "-o", copy], copy, scratch, text)
    return f"--transform-preload-library=transform-library-paths={{{copy}}}"


def apply(
    payload: Source,
    *,
    script: Source | None = None,
    entry_point: str = "__transform_main",
    strategy: str | Sequence[str] | None = None,
    remarks: bool = False,
) -> str:
    """Returns the payload's text after the script and then the strategies, or by default `tenon_cpu`."""
    strategies = ["tenon_cpu"] if script is None and strategy is None else as_list(strategy)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        output = scratch / "output"
        words: list[str | Path] = [as_file(read_source(payload), scratch / "payload"), "-o", output]
        words += ["--mlir-print-op-on-diagnostic=false"] + ["--remarks-filter-missed=tenon"] * remarks
        if script is not None:
            words += [_preload(read_source(script), scratch), _interpret(entry_point)]
        words += [_interpret(sequence) for sequence in strategies if sequence != "none"]
        _tools.show(_tools.run("tenon-opt", words, output, scratch))
        return output.read_text("utf-8")


def _spell_run(inputs: Sequence[Any], threads: int | None, scratch: Path) -> list[str]:
    check_threads(threads)
    words = [f"--input={_files.spell_input(value, scratch / f'input{i}')}" for i, value in enumerate(inputs)]
    return words + [f"--threads={threads}"] * bool(threads)


def profile(
    model: Source, *inputs: Any, seconds: float = 0.5, threads: int | None = None, **options: Unpack[Options]
) -> dict[str, Any]:
    """Times each kernel, and returns the `profile` of `tenon-run --json`.

    An input is an array, a number, or a string for `--input` such as `"8x16"`. Those left out are random.
    """
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        request, output = Request.make(model, options, scratch), scratch / "output"
        words = [
            *request.words,
            *_spell_run(inputs, threads, scratch),
            "--profile",
            f"--bench-time={seconds}",
        ]
        _tools.show(_tools.run("tenon-run", [*words, "--json"], output, scratch, request.stdin))
        # The report follows whatever the model prints.
        _, brace, report = ("\n" + output.read_text("utf-8")).rpartition("\n{\n")
        return dict(json.loads(brace + report)["profile"])
