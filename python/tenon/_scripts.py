"""For the authors of scripts: what one does to a payload, and which rewrites would apply."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from . import _tools
from ._native import Error
from ._request import FilePath, Source, as_file, as_list, as_paths, check_keys, read_source

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Steps(TypedDict, total=False):
    """As the options of `compile`."""

    script: Source | None
    entry_point: str | None
    strategy: str | Sequence[str] | None
    load_dialect_plugin: FilePath | Sequence[FilePath] | None
    remarks: bool


def _interpret(sequence: str, options: str = "") -> str:
    return f"--transform-interpreter=entry-point={{{sequence.removeprefix('@')}}} {options}"


def _transform(payload: Source, steps: Steps, *flags: str) -> tuple[str, str]:
    """Returns what `tenon-opt` wrote, and its diagnostics."""
    check_keys(steps, Steps)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        source, output = as_file(read_source(payload), scratch / "payload"), scratch / "output"
        plugins = [f"--load-dialect-plugin={path}" for path in as_paths(steps.get("load_dialect_plugin"))]
        words: list[str | Path] = [source, "-o", output, "--mlir-print-op-on-diagnostic=false", *plugins]
        if (script := steps.get("script")) is not None:
            # The pass can't read standard input, nor a path with a comma. A copy keeps its ops' places.
            given, copy = read_source(script), scratch / "script"
            path, text = (given, b"") if isinstance(given, Path) else ("-", given)
            _tools.run("tenon-opt", [path, *plugins, "--emit-bytecode", "-o", copy], copy, scratch, text)
            entry = (steps.get("entry_point") or "__transform_main").removeprefix("@")
            # The interpreter would prefer the payload's sequence.
            if source.is_file() and f"named_sequence @{entry}(".encode() in source.read_bytes():
                raise Error(f"the payload has a @{entry} of its own; apply that as strategy='{entry}'")
            words += [f"--transform-preload-library=transform-library-paths={{{copy}}}", _interpret(entry)]
        for strategy in as_list(steps.get("strategy")):
            # The checks for stale handles are quadratic, and only a new script needs them.
            options = "disable-expensive-checks" * strategy.lstrip("@").startswith("tenon_")
            words += [_interpret(strategy, options)] * (strategy != "none")
        words += ["--remarks-filter-missed=tenon"] * bool(steps.get("remarks"))
        diagnostics = _tools.run("tenon-opt", [*words, *flags], output, scratch)
        return output.read_text("utf-8"), diagnostics


def apply(payload: Source, **steps: Unpack[Steps]) -> str:
    """Returns the payload's text after the script and then the strategies, or by default `tenon_cpu`."""
    if steps.get("script") is None and steps.get("strategy") is None:
        steps["strategy"] = "tenon_cpu"
    text, diagnostics = _transform(payload, steps)
    _tools.show(diagnostics)
    return text


def advise(payload: Source, **steps: Unpack[Steps]) -> Any:
    """Says which rewrites apply to each op, after any steps, as `tenon-opt --tenon-advise=json` does."""
    text, diagnostics = _transform(payload, steps, "--tenon-advise=json")
    _tools.show(diagnostics)
    return json.loads(text)
