"""Keeps compiled models on disk.

An entry is one file: the library, the compiler's diagnostics, and a trailer. It is written elsewhere and
renamed into place, so writers need no lock, and a reader trusts only one whose checksum is right.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import re
import shutil
import struct
import time
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from . import _tools
from ._native import Error

SCRATCH_PREFIX = "compiling-"
_ENTRY = re.compile(r"[0-9a-f]{64}\.tenon")
_LENGTH, _CHECKSUM = struct.Struct("<Q"), struct.Struct("<I")
_DEFAULT_MEGABYTES = 4096
_ABANDONED_SECONDS = 24 * 3600
_CPU_FIELDS = (b"vendor", b"cpu family", b"model", b"flags", b"cache size", b"CPU ", b"Features", b"isa")


def find_folder() -> Path | None:
    """None if there is none that can be written."""
    shared = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    folder = Path(os.path.expanduser(os.environ.get("TENON_CACHE_DIR") or f"{shared}/tenon/models"))
    with contextlib.suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.absolute() if folder.is_dir() and os.access(folder, os.W_OK) else None


def _read_pieces(path: Path, size: int | None = None) -> Iterator[bytes]:
    with path.open("rb") as file:
        while piece := file.read(1 << 20 if size is None else min(1 << 20, size - file.tell())):
            yield piece


def hash_file(path: Path) -> str:
    digest = hashlib.sha256()
    for piece in _read_pieces(path):
        digest.update(piece)
    return digest.hexdigest()


@functools.cache
def _describe_compiler() -> str:
    """Its own bytes stand for its version, and this machine's processor for its target."""
    lines = Path("/proc/cpuinfo").read_bytes().splitlines()
    processor = sorted({line for line in lines if line.startswith(_CPU_FIELDS)})
    return repr((processor, hash_file(_tools.FOLDER / "tenon-run")))


def find_entry(folder: Path, inputs: Iterable[object]) -> Path:
    key = repr((_describe_compiler(), *inputs))
    return folder / f"{hashlib.sha256(key.encode()).hexdigest()}.tenon"


def _compute_checksum(path: Path, size: int) -> bytes:
    checksum = 0
    for piece in _read_pieces(path, size):
        checksum = zlib.crc32(piece, checksum)
    return _CHECKSUM.pack(checksum)


def read(entry: Path) -> str | None:
    """Returns the diagnostics of an entry that is there and sound."""
    with contextlib.suppress(OSError), entry.open("rb") as file:
        checked = file.seek(-_CHECKSUM.size, os.SEEK_END)
        if file.read() != _compute_checksum(entry, checked):
            return None
        end = file.seek(checked - _LENGTH.size)
        (length,) = _LENGTH.unpack(file.read(_LENGTH.size))
        file.seek(end - length)
        os.utime(entry)
        return file.read(length).decode()
    return None


def write(entry: Path, library: Path, diagnostics: str) -> None:
    """Takes a library in the same folder's file system. A full disk only leaves the entry out."""
    try:
        limit = float(os.environ.get("TENON_CACHE_MEGABYTES") or _DEFAULT_MEGABYTES) * 2**20
    except ValueError as error:
        raise Error(f"TENON_CACHE_MEGABYTES must be a number: {error}") from None
    text = diagnostics.encode()
    with contextlib.suppress(OSError):
        with library.open("ab") as file:
            file.write(text + _LENGTH.pack(len(text)))
            file.flush()
            file.write(_compute_checksum(library, file.tell()))
        library.replace(entry)
        _trim(entry, limit)


def _trim(newest: Path, limit: float) -> None:
    """Removes the entries that were used longest ago, and what killed writers left."""
    entries = []
    for path in newest.parent.iterdir():
        with contextlib.suppress(OSError):
            status = path.stat()
            if _ENTRY.fullmatch(path.name):
                entries.append((status.st_mtime_ns, status.st_size, path))
            elif path.name.startswith(SCRATCH_PREFIX) and time.time() - status.st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(path)
    total = 0
    for _, size, path in sorted(entries, reverse=True):
        total += size
        if total > limit and path != newest:
            path.unlink(missing_ok=True)
