"""Writes arrays to the files in which the tools take them."""

from __future__ import annotations

import json
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import _arrays
from ._native import Error

_SAFETENSORS_TYPES = {
    "i1": "BOOL",
    "bf16": "BF16",
    "complex<f32>": "C64",
    "f8E4M3FN": "F8_E4M3",
    "f8E5M2": "F8_E5M2",
    "f8E8M0FNU": "F8_E8M0",
    **{f"f{bits}": f"F{bits}" for bits in (16, 32, 64)},
    **{f"{sign}i{bits}": f"{letter}{bits}" for sign, letter in ("sI", "uU") for bits in (8, 16, 32, 64)},
}


def write_safetensors(tensors: Mapping[str, Any], path: Path) -> Path:
    header, arrays, end = {}, [], 0
    for name in sorted(tensors):
        element, array = _arrays.to_stored(tensors[name])
        if element not in _SAFETENSORS_TYPES:
            raise Error(f"the weight '{name}' has elements of type {element}, which weights can't have")
        start, end = end, end + array.nbytes
        header[name] = {
            "dtype": _SAFETENSORS_TYPES[element],
            "shape": array.shape,
            "data_offsets": [start, end],
        }
        arrays.append(array)
    text = json.dumps(header).encode()
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(text)) + text)
        for array in arrays:
            file.write(array.reshape(-1).view(np.uint8).data)
    return path


def spell_input(value: Any, spare: Path) -> str:
    """As `--input` takes it. A string already is."""
    if isinstance(value, str):
        return value
    if isinstance(value, (bool, int, float)):
        return str(value).lower()
    element, array = _arrays.to_stored(value)
    spare.write_bytes(array.reshape(-1).view(np.uint8).data)
    return f"{''.join(f'{size}x' for size in array.shape)}{element}=@{spare}"
