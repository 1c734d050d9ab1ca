"""Writes a .safetensors file whose tensors count up: write_weights.py FILE NAME=2x3xF32...

The nth tensor holds n, n + 1, and so on, modulo 100. `NAME=2x3xF32@RAW` also saves its bytes as RAW.
"""

import json
import math
import struct
import sys
from pathlib import Path

CODES = {"BOOL": "B", "I8": "b", "U8": "B", "I32": "i", "I64": "q", "F16": "e", "F32": "f", "F64": "d"}


def encode(dtype: str, values: list[int]) -> bytes:
    if dtype == "BF16":
        return b"".join(struct.pack("<f", value)[2:] for value in values)
    if dtype == "C64":
        return b"".join(struct.pack("<ff", value, -value) for value in values)
    return struct.pack(f"<{len(values)}{CODES.get(dtype, 'B')}", *values)


def main() -> None:
    path, *tensors = sys.argv[1:]
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for first, tensor in enumerate(tensors):
        name, _, kind = tensor.rpartition("=")
        kind, _, raw = kind.partition("@")
        *sizes, dtype = kind.split("x")
        shape = [int(size) for size in sizes]
        encoded = encode(dtype, [(first + step) % 100 for step in range(math.prod(shape))])
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [len(data), len(data) + len(encoded)]}
        data += encoded
        if raw:
            Path(raw).write_bytes(encoded)
    text = json.dumps(header).encode()
    Path(path).write_bytes(struct.pack("<Q", len(text)) + text + data)


if __name__ == "__main__":
    main()
