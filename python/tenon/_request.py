"""What the user asks to have compiled: as words for `tenon-run`, and as the key of the cache."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict, Union

from . import _cache, _files
from ._native import Error

FilePath = Union[str, os.PathLike[str]]
Source = Union[FilePath, bytes]
"""A file, MLIR's text, or its bytecode."""

_STRING = re.compile(rb'"((?:[^"\\\n]|\\.)*)"')
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")
_LONGEST_PATH = 4096


class Options(TypedDict, total=False):
    """Each is the option of `tenon-run` of the same name."""

    script: Source | None
    entry_point: str | None
    strategy: str | Sequence[str] | None
    weights: FilePath | Sequence[FilePath] | Mapping[str, Any] | None
    weight_names: Mapping[str, str] | None
    function: str | None
    target_cpu: str | None
    shared_libs: FilePath | Sequence[FilePath] | None
    load_dialect_plugin: FilePath | Sequence[FilePath] | None
    remarks: bool


def check_keys(given: Mapping[str, object], known: type) -> None:
    if unknown := sorted(set(given) - set(known.__annotations__)):
        raise TypeError(f"unknown option '{unknown[0]}'")


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return [value] if isinstance(value, (str, bytes, os.PathLike)) else list(value)


def _to_path(path: FilePath) -> Path:
    """Absolute, so that no tool takes it for an option."""
    return Path(os.fsdecode(path)).absolute()


def as_paths(paths: FilePath | Sequence[FilePath] | None) -> list[Path]:
    return [_to_path(path) for path in as_list(paths)]


def read_source(source: Source) -> Path | bytes:
    """A string is text if it has a line break or a brace, unless a file has that name."""
    if isinstance(source, (bytes, bytearray, memoryview)):
        return bytes(source)
    if isinstance(source, str) and (
        not source or "\n" in source or ("{" in source and not os.path.exists(source))
    ):
        return source.encode(errors="surrogateescape")
    return _to_path(source)


def as_file(source: Path | bytes, spare: Path) -> Path:
    if isinstance(source, Path):
        return source
    spare.write_bytes(source)
    return spare


def _unescape(found: re.Match[bytes]) -> bytes:
    code = found[1]
    return bytes([int(code, 16)]) if len(code) == 2 else {b"n": b"\n", b"t": b"\t"}.get(code, code)


def _find_named_files(text: bytes, folders: list[Path], found: dict[Path, str]) -> None:
    """Hashes each file that a string in a script could name, and what PDLL would include from there."""
    strings = sorted({string for string in _STRING.findall(text) if 0 < len(string) < _LONGEST_PATH})
    names = [os.fsdecode(_ESCAPE.sub(_unescape, string)) for string in strings]
    # A string may be a folder to include from, or the location of an op, beside which files are found.
    nearby = [place for name in names for place in (folders[0] / name, (folders[0] / name).parent)]
    folders = list(dict.fromkeys([*folders, *filter(os.path.isdir, nearby)]))
    for path in filter(os.path.isfile, (folder / name for folder in folders for name in names)):
        if path.resolve() not in found:
            found[path.resolve()] = _cache.hash_file(path)
            if path.suffix in (".pdll", ".td"):
                _find_named_files(path.read_bytes(), [path.parent, *folders], found)


@dataclass(frozen=True)
class Request:
    model: Path
    script: Path | bytes | None
    weights: list[Path]
    plugins: list[Path]
    flags: list[str]

    @staticmethod
    def make(model: Source, options: Options, scratch: Path) -> Request:
        check_keys(options, Options)
        script, weights = options.get("script"), options.get("weights")
        if isinstance(weights, Mapping):
            weights = _files.write_safetensors(weights, scratch / "weights")
        named = {
            "entry-point": options.get("entry_point"),
            "strategy": options.get("strategy"),
            "weight-name": [f"{name}={to}" for name, to in (options.get("weight_names") or {}).items()],
            "function": options.get("function"),
            # The code is to run here, whatever machine the module names.
            "target-cpu": options.get("target_cpu") or "native",
            "shared-libs": [path.resolve() for path in as_paths(options.get("shared_libs"))],
        }
        flags = [f"--{name}={value}" for name, values in named.items() for value in as_list(values)]
        return Request(
            as_file(read_source(model), scratch / "model"),
            None if script is None else read_source(script),
            as_paths(weights),
            as_paths(options.get("load_dialect_plugin")),
            flags + ["--remarks"] * bool(options.get("remarks")),
        )

    @property
    def words(self) -> Iterator[str]:
        yield str(self.model)
        if self.script is not None:
            yield f"--script={self.script if isinstance(self.script, Path) else '-'}"
        yield from (f"--weights={path}" for path in self.weights)
        yield from (f"--load-dialect-plugin={path}" for path in self.plugins)
        yield from self.flags

    @property
    def stdin(self) -> bytes:
        """A script that is read from here finds its files in the working directory."""
        return self.script if isinstance(self.script, bytes) else b""

    def describe(self) -> list[object] | None:
        """All that the compiler will read, or None if that can't be known."""
        try:
            script = self.script.read_bytes() if isinstance(self.script, Path) else self.stdin
            if script.startswith(b"ML\xefR"):
                return None
            folder = self.script.parent if isinstance(self.script, Path) else Path.cwd()
            named: dict[Path, str] = {}
            _find_named_files(script, [folder], named)
            files = [
                list(map(_cache.hash_file, paths)) for paths in ([self.model], self.weights, self.plugins)
            ]
        except OSError as error:
            raise Error(f"cannot read '{error.filename}': {error.strerror}") from error
        return [self.flags, files, self.script is not None and (script, folder, named)]
