"""Compiles MLIR models with Tenon, and calls them on NumPy arrays and PyTorch tensors."""

import os

from ._compile import compile
from ._model import Model, Port, load
from ._native import Error, __version__
from ._request import Options
from ._scripts import advise, apply
from ._timing import Tuning, profile, tune
from ._tools import CompileWarning

__all__ = [
    "CompileWarning",
    "Error",
    "Model",
    "Options",
    "Port",
    "Tuning",
    "__version__",
    "advise",
    "apply",
    "compile",
    "load",
    "profile",
    "tune",
]

# A model joins the OpenMP that the process has, or else loads LLVM's. Without this, a library that later
# brings its own copy of that one would end the process.
os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")
