"""A compiled model, and its calls."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from . import _arrays, _native
from ._native import Error

_KINDS: tuple[Literal["scalar", "tensor", "memref"], ...] = ("scalar", "tensor", "memref")
_MAX_THREADS = 1024


@dataclass(frozen=True)
class Port:
    """An argument or a result, as the model declares it."""

    kind: Literal["scalar", "tensor", "memref"]
    element: str
    """As MLIR spells it, such as `f32`."""
    shape: tuple[int | None, ...]
    """None is a dynamic size."""

    def __str__(self) -> str:
        sizes = "".join(f"{'?' if size is None else size}x" for size in self.shape)
        return self.element if self.kind == "scalar" else f"{self.kind}<{sizes}{self.element}>"


def _read_ports(ports: tuple[tuple[int, str, tuple[int, ...]], ...]) -> tuple[Port, ...]:
    return tuple(
        Port(_KINDS[kind], element, tuple(None if size < 0 else size for size in sizes))
        for kind, element, sizes in ports
    )


def check_threads(threads: int | None) -> None:
    if threads is not None and not (isinstance(threads, int) and 1 <= threads <= _MAX_THREADS):
        raise Error(f"threads must be None, or between 1 and {_MAX_THREADS}, not {threads!r}")


def _ask_pytorch_for_threads() -> int:
    """0 leaves it to OpenMP, which doesn't know PyTorch's limit on a thread that PyTorch has not run on."""
    ask = getattr(sys.modules.get("torch"), "get_num_threads", None)
    return min(int(ask()), _MAX_THREADS) if ask else 0


class Model:
    """A compiled function, from `compile` or `load`. Any number of threads may call it at once."""

    name: str
    arguments: tuple[Port, ...]
    results: tuple[Port, ...]

    def __init__(self, library: object, function: str | None, threads: int | None) -> None:
        check_threads(threads)
        self._library, self._threads = library, threads
        wanted = function.removeprefix("@") if function else None
        self._function, self.name, arguments, results = _native.find(library, wanted)
        self.arguments, self.results = _read_ports(arguments), _read_ports(results)
        dtypes = [_arrays.find_dtype(port.element) for port in self.results]
        self._dtypes = tuple(
            _arrays.bits_dtype(port.element) if dtype is None else dtype
            for port, dtype in zip(self.results, dtypes)
        )

    def __repr__(self) -> str:
        arguments, results = (", ".join(map(str, ports)) for ports in (self.arguments, self.results))
        return f"<tenon.Model @{self.name}({arguments}) -> ({results})>"

    def function(self, name: str) -> Model:
        """Another public function of the same module. The two share its globals."""
        return Model(self._library, name, self._threads)

    def write_profile(self, path: str | os.PathLike[str] | None = None) -> None:
        """Adds what `count_values` has counted since the last write to `path`, or to the script's file."""
        if path is None:
            _native.write_profile(self._library)
        else:
            _native.write_profile(self._library, os.fsencode(path))

    def __call__(self, *arguments: Any) -> Any:
        """Returns None, the one result, or a tuple: PyTorch tensors if any argument is one, else NumPy's."""
        if len(arguments) != len(self.arguments):
            raise Error(f"@{self.name} takes {len(self.arguments)} argument(s), but got {len(arguments)}")
        exported: list[tuple[object, bytes | None]] = []
        wants_torch = False
        for value in arguments:
            if type(value) is np.ndarray:
                exported.append(_arrays.export_numpy(value))
                continue
            wants_torch = wants_torch or _arrays.is_torch(value)
            try:
                exported.append(_arrays.export(value, self.arguments[len(exported)].element))
            except Error as error:
                raise Error(f"argument {len(exported)} of @{self.name}: {error}") from error.__cause__

        threads = self._threads or _ask_pytorch_for_threads()
        owners = _native.call(self._function, exported, self._dtypes, threads)
        results = []
        for owner, port in zip(owners, self.results):
            array = np.asarray(owner)
            if wants_torch:
                results.append(_arrays.to_torch(array, port.element))
            else:
                results.append(array[()] if port.kind == "scalar" else array)
        return results[0] if len(results) == 1 else tuple(results) or None


def load(path: str | os.PathLike[str], *, function: str | None = None, threads: int | None = None) -> Model:
    """Loads what `tenon-run --emit FILE.tenon` wrote. It needs no MLIR."""
    return Model(_native.load(os.fsencode(path)), function, threads)
