"""From a model to a callable, through the cache."""

from __future__ import annotations

import contextlib
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from . import _cache, _native, _tools
from ._model import Model, check_threads
from ._request import Options, Request, Source

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _load(request: Request, scratch: Path, folder: Path | None) -> tuple[object, str]:
    """Returns the library, and what the compiler said."""
    inputs = request.describe() if folder else None
    entry = _cache.find_entry(folder, inputs) if folder and inputs else None
    if entry and (diagnostics := _cache.read(entry)) is not None:
        # Another process may have just removed it, or a library that it needs may have moved.
        with contextlib.suppress(_native.Error):
            return _native.load(os.fsencode(entry)), diagnostics

    path = scratch / "model.tenon"
    diagnostics = _tools.run("tenon-run", [*request.words, f"--emit={path}"], path, scratch, request.stdin)
    library = _native.load(os.fsencode(path))
    # A file that changed meanwhile would give the entry the wrong key.
    if entry and request.describe() == inputs:
        _cache.write(entry, path, diagnostics)
    return library, diagnostics


def compile(
    model: Source, *, threads: int | None = None, cache: bool = True, **options: Unpack[Options]
) -> Model:
    """Compiles a model for this machine, and returns its function.

    The script applies first, and then the strategies. With neither, the strategy is `tenon_cpu`. A call uses
    `threads` threads, or as many as the process's OpenMP allows. Raises `Error` with the diagnostic.
    """
    check_threads(threads)
    folder = _cache.find_folder() if cache else None
    with tempfile.TemporaryDirectory(prefix=_cache.SCRATCH_PREFIX, dir=folder) as name:
        library, diagnostics = _load(Request.make(model, options, Path(name)), Path(name), folder)
    _tools.show(diagnostics)
    return Model(library, options.get("function"), threads)
