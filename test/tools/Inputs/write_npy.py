"""Writes the .npy files of the tests into a folder, byte by byte as NumPy's format has them."""

import struct
import sys
from pathlib import Path


def npy(
    descr: object,
    shape: tuple[int, ...],
    data: bytes,
    fortran: bool = False,
    version: int = 1,
    header: str = "",
) -> bytes:
    header = header or f"{{'descr': {descr!r}, 'fortran_order': {fortran}, 'shape': {shape}, }}"
    size = struct.Struct("<H" if version == 1 else "<I")
    header += " " * (-(len(header) + 9 + size.size) % 64) + "\n"
    return b"\x93NUMPY" + bytes([version, 0]) + size.pack(len(header)) + header.encode() + data


SIX = struct.pack("<6f", 1, 2, 3, 4, 5, 6)
PLAIN = npy("<f4", (2, 3), SIX)
FILES = {
    "f32": PLAIN,
    "fortran": npy("<f4", (2, 3), struct.pack("<6f", 1, 4, 2, 5, 3, 6), fortran=True),
    "fortran-3d": npy(
        "<i2", (2, 3, 2), struct.pack("<12h", 0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11), fortran=True
    ),
    "big-endian": npy(">f4", (2, 3), struct.pack(">6f", 1, 2, 3, 4, 5, 6)),
    "version-2": npy("<f4", (2, 3), SIX, version=2),
    "python-2": npy("", (), SIX, header='{"shape": (2L, 3L), "fortran_order": False, "descr": "<f4"}'),
    "empty": npy("<f4", (0, 3), b""),
    "f16": npy("<f2", (2,), struct.pack("<2e", 0.5, -65504)),
    "bf16": npy("<V2", (2,), struct.pack("<2H", 0x3FC0, 0xC000)),
    "f64": npy("<f8", (2,), struct.pack("<2d", 0.1, 1e300)),
    "bool": npy("|b1", (3,), bytes([1, 0, 1])),
    "i8": npy("|i1", (2,), struct.pack("<2b", -128, 127)),
    "u8": npy("|u1", (2,), bytes([0, 255])),
    "i64": npy("<i8", (2,), struct.pack("<2q", -(2**63), 2**63 - 1)),
    "complex": npy("<c8", (1,), struct.pack("<2f", 1, -2)),
    "scalar": npy("<i4", (), struct.pack("<i", -7)),
    "cut-in-data": PLAIN[:-5],
    "cut-in-header": PLAIN[:30],
    "no-bytes": b"",
    "too-long": PLAIN + b"\0",
    "archive": b"PK\3\4" + PLAIN,
    "version-9": npy("<f4", (2, 3), SIX, version=9),
    "object": npy("|O", (2, 3), SIX),
    "structured": npy([("a", "<f4")], (2, 3), SIX),
    "negative": npy("<f4", (-2, 3), SIX),
    "huge": npy("<f4", (2**62, 3), SIX),
    "rank-65": npy("<f4", (1,) * 65, SIX[:4]),
    "no-shape": npy("", (), SIX, header="{'descr': '<f4', 'fortran_order': False}"),
}

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name, contents in FILES.items():
    (folder / f"{name}.npy").write_bytes(contents)
(folder / "raw.bin").write_bytes(SIX)
