"""Between Python's values and the arrays that a model takes and returns."""

from __future__ import annotations

import contextlib
import functools
import importlib
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import Error

# NumPy, ml_dtypes and PyTorch agree on these names.
_ELEMENTS = {
    "bool": "i1",
    "bfloat16": "bf16",
    "complex64": "complex<f32>",
    "complex128": "complex<f64>",
    **{f"float{bits}": f"f{bits}" for bits in (16, 32, 64)},
    **{f"int{bits}": f"si{bits}" for bits in (4, 8, 16, 32, 64)},
    **{f"uint{bits}": f"ui{bits}" for bits in (4, 8, 16, 32, 64)},
    **{
        f"float{bits}_{layout}": f"f{bits}{layout.upper()}"
        for bits, layouts in (
            (4, "e2m1fn"),
            (6, "e2m3fn e3m2fn"),
            (8, "e3m4 e4m3 e4m3fn e4m3fnuz e4m3b11fnuz e5m2 e5m2fnuz e8m0fnu"),
        )
        for layout in layouts.split()
    },
}
_NAMES = {element: name for name, element in _ELEMENTS.items()} | {"index": "int64"}
_NAMES |= {f"i{bits}": f"int{bits}" for bits in (4, 8, 16, 32, 64)}
_IN_NUMPY = {np.dtype(code).name for code in "?bBhHiIqQefdFD"}

# Naming a dtype takes longer than a small call.
_spelled: dict[np.dtype[Any], bytes] = {}


@functools.cache
def find_dtype(element: str) -> np.dtype[Any] | None:
    """None for a type that needs ml_dtypes, if that is not installed."""
    name = _NAMES[element]
    if name not in _IN_NUMPY:
        with contextlib.suppress(ImportError, AttributeError):
            scalar: type[np.generic] = getattr(importlib.import_module("ml_dtypes"), name)
            return np.dtype(scalar)
        return None
    return np.dtype(name)


def bits_dtype(element: str) -> np.dtype[Any]:
    """Holds the bits of a type that NumPy lacks."""
    return np.dtype(np.uint16 if element == "bf16" else np.uint8)


def is_torch(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def to_torch(array: NDArray[Any], element: str) -> Any:
    """Shares the array's memory. A type that PyTorch lacks stays as its bits."""
    torch, name = sys.modules["torch"], _NAMES[element]
    if name in _IN_NUMPY:
        return torch.from_numpy(array)
    bits = torch.from_numpy(array.view(np.int16 if element == "bf16" else np.uint8))
    return bits.view(getattr(torch, name, bits.dtype)) if "float" in name else bits


def from_number(number: complex, element: str) -> NDArray[Any]:
    """A Python number as a scalar of the model's type, which must be able to hold it."""
    name, dtype = _NAMES[element], find_dtype(element)
    if "int" in name or name == "bool":
        bits = 1 if name == "bool" else int(name.rpartition("t")[2])
        least = 0 if name.startswith(("u", "b")) else -(1 << bits - 1)
        end = 1 << (bits - 1 if element.startswith("s") else bits)
        if not isinstance(number, int) or not least <= number < end:
            raise Error(f"{number!r} is not a value of {element}")
        unsigned = np.array(number % (1 << bits), f"uint{max(bits, 8)}")
        return unsigned if dtype is None else unsigned.view(dtype)
    if dtype is None:
        raise Error(f"a number for {element} needs the package ml_dtypes")
    if isinstance(number, complex) and dtype.kind != "c":
        raise Error(f"{number!r} is not a value of {element}")
    return np.array(number if isinstance(number, complex) else float(number), dtype)


def export_numpy(array: NDArray[Any]) -> tuple[object, bytes]:
    dtype = array.dtype
    element = _spelled.get(dtype)
    if element is None:
        if not dtype.isnative:
            swapped = array.astype(dtype.newbyteorder("="))
            swapped.flags.writeable = False
            return export_numpy(swapped)
        element = _spelled[dtype] = _ELEMENTS.get(dtype.name, f"({dtype})").encode()
    return array.__array_struct__, element


def export(value: Any, element: str) -> tuple[object, bytes | None]:
    """What `_native.call` takes for an argument whose elements are to be `element`."""
    try:
        if is_torch(value):
            if value.requires_grad:
                raise Error("no gradient flows through a compiled model; pass tensor.detach()")
            # DLPack drops these two marks, and with them a sign.
            if value.is_conj() or value.is_neg():
                raise Error("the tensor is a lazy view; pass tensor.resolve_conj().resolve_neg()")
            return sys.modules["torch"].to_dlpack(value), None
        if isinstance(value, (int, float, complex)):
            return export_numpy(from_number(value, element))
        if isinstance(value, (np.ndarray, np.generic)):
            return export_numpy(np.asarray(value))
        if hasattr(value, "__dlpack__"):
            try:
                return value.__dlpack__(max_version=(1, 0)), None
            except TypeError:
                return value.__dlpack__(), None
    except (BufferError, OverflowError, RuntimeError, ValueError) as error:
        raise Error(str(error)) from error
    raise Error(f"expected an array or a number, but got {type(value).__name__}")


def to_stored(value: Any) -> tuple[str, NDArray[Any]]:
    """For a file: the element type, and the elements or their bits, in little-endian rows."""
    if is_torch(value):
        tensor = value.detach().cpu().resolve_conj().resolve_neg()
        name = str(tensor.dtype).removeprefix("torch.")
        if name not in _IN_NUMPY:
            torch = sys.modules["torch"]
            tensor = tensor.view(torch.int16 if tensor.element_size() == 2 else torch.uint8)
        array = tensor.numpy()
    else:
        is_foreign = hasattr(value, "__dlpack__") and not hasattr(value, "__array__")
        array = np.from_dlpack(value) if is_foreign else np.asarray(value)
        name = array.dtype.name
    if name not in _ELEMENTS:
        raise Error(f"no model takes elements of type {name}")
    native = array.dtype if array.dtype.isnative else array.dtype.newbyteorder("=")
    return _ELEMENTS[name], np.asarray(array, native, order="C")
