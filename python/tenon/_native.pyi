from typing import Any

from numpy import dtype

_Port = tuple[int, str, tuple[int, ...]]

__version__: str

class Error(Exception): ...

def load(path: bytes, /) -> object: ...
def find(model: object, name: str | None, /) -> tuple[object, str, tuple[_Port, ...], tuple[_Port, ...]]: ...
def call(
    function: object,
    arguments: list[tuple[object, bytes | None]],
    result_types: tuple[dtype[Any], ...],
    threads: int,
    /,
) -> tuple[object, ...]: ...
def write_profile(model: object, path: bytes = ..., /) -> None: ...
