"""Compiles a model of spellings.py, and fails if its constants grow or a buffer is larger than they are."""

import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def count_bytes(shape, bits):
    return math.prod(int(size) for size in shape.split("x")[:-1]) * max(1, int(bits) // 8)


model = sys.stdin.read()
stored = int(model.split()[1])
with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "compiled.mlir")
    target = ["--target-triple=x86_64-linux-gnu", "--target-cpu=haswell"]
    subprocess.run(["tenon-run", "-", *target, "--emit", path], input=model, text=True, check=True)
    compiled = path.read_text()
TYPE = r"memref<((?:\d+x)*)[a-z]+(\d+)"
constants = sum(
    count_bytes(*found) for found in re.findall(r"memref\.global .*constant .*?" + TYPE, compiled)
)
if not 0.9 * stored <= constants <= 1.2 * stored:
    sys.exit(f"{stored} bytes of constants became {constants}")
largest = max(count_bytes(*found) for found in re.findall(TYPE, compiled))
if largest > stored:
    sys.exit(f"a buffer has {largest} bytes, and the weights {stored}")
